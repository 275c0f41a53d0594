"""Files and streams that once gave a wrong picture with no word."""

import io
import os
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

import clvision
from clvision.io import open_image
from tests.support.command import load, process, save, started
from tests.support.images import assert_same, noise


def test_a_tiff_without_its_last_bytes_is_never_another_picture(here, rng):
    image = noise(rng, 9, 12, 3, "uint16")
    clvision.write("whole.tif", image)
    data = (here / "whole.tif").read_bytes()
    for length in range(image.nbytes, len(data)):
        (here / "cut.tif").write_bytes(data[:length])
        with pytest.raises(clvision.FileError, match=r"cut\.tif"):
            clvision.read("cut.tif")


@pytest.mark.parametrize(("dtype", "channels"), [("float32", 1), ("uint16", 1), ("uint8", 3)])
def test_a_tiff_that_does_not_say_what_its_values_are(cli, here, rng, dtype, channels):
    image = save("in.tif", noise(rng, 4, 5, channels, dtype))
    data = (here / "in.tif").read_bytes()
    (here / "in.tif").write_bytes(
        data.replace(struct.pack("<HHI", 262, 3, 1), struct.pack("<HHI", 263, 3, 1))
    )
    assert "no PhotometricInterpretation" in cli("copy in.tif out.npy").err
    assert_same(load("out.npy"), image)


@pytest.mark.parametrize("kind", ["dng", "nef", "cr3", "raf"])
def test_camera_raw_is_refused_by_name(cli, here, rng, kind):
    with tifffile.TiffWriter("shot") as file:
        version = [(50706, "B", 4, (1, 4, 0, 0))] * (kind == "dng")
        file.write(
            noise(rng, 12, 16, 3), subfiletype=1, subifds=1, extratags=version, metadata=None
        )
        file.write(np.zeros((48, 64), "uint16"), photometric=32803, metadata=None)
    if header := {"cr3": b"\0\0\0\x18ftypcrx ", "raf": b"FUJIFILMCCD-RAW "}.get(kind):
        (here / "shot").write_bytes(header + bytes(99))
    assert "camera raw" in cli("copy shot out.png", 1).err


def test_a_thumbnail_before_the_picture_is_not_the_picture(here, rng):
    image = noise(rng, 48, 64)
    with tifffile.TiffWriter("in.tif") as file:
        file.write(image[::4, ::4], subfiletype=1, metadata=None)
        file.write(image, metadata=None)
    assert_same(clvision.read("in.tif"), image)


def jpeg(pixels, format="jpeg", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def test_jpegs_back_to_back_are_frames(cli, here, rng):
    marked = {"comment": b"\xff\xd9\xff\xd8\xff", "progressive": True}
    pictures = [jpeg(noise(rng, 300, 400, 3), **options) for options in ({}, marked, {})]
    expected = np.array([imagecodecs.jpeg8_decode(picture) for picture in pictures])
    (here / "clip.jpg").write_bytes(stream := b"".join(pictures))
    piped, named = (
        process("copy --strip - piped.npy", stream),
        cli("copy --strip clip.jpg named.npy"),
    )
    assert piped.err == named.err == ""
    assert_same(load("piped.npy"), expected)
    assert_same(load("named.npy"), expected)
    assert "cut short" in process("copy - cut.npy", stream[:-9], 1).err


def test_a_live_stream_of_jpegs_is_not_waited_for(rng):
    with started("stats -") as child:
        child.stdin.write(jpeg(noise(rng, 8, 8)))
        child.stdin.flush()
        assert child.stdout.readline().startswith(b"file") and child.stdout.readline()


def test_what_a_camera_appends_is_no_frame(cli, here, rng):
    second = [Image.fromarray(noise(rng, 8, 8, 3))]
    pair = jpeg(noise(rng, 8, 8, 3), "mpo", save_all=True, append_images=second)
    ran = process("stats -", pair * 2)
    assert {row["frame"] for row in ran.rows} == {"0", "1"} and "left out" in ran.err
    (here / "preview.jpg").write_bytes(jpeg(noise(rng, 16, 16)) + jpeg(noise(rng, 8, 8)))
    assert "another size follows" in cli("copy preview.jpg out.png").err


@pytest.mark.parametrize("format", ["gif", "webp"])
@pytest.mark.parametrize("order", ["AABBA", "AAA", "sAs", "AsB", "skB", "ss"])
def test_every_frame_of_an_animation_is_kept_as_it_is(here, format, order):
    pictures = {name: np.zeros((15, 17, 4), "uint8") for name in "ABks"}
    pictures["s"][4:9, 4:9] = 255, 0, 0, 255
    pictures["k"][..., 3] = pictures["A"][..., 3] = pictures["B"][..., 3] = 255
    pictures["A"][:, 8:, 2] = pictures["B"][:, 8:, 2] = pictures["B"][5:8, 3:6, 1] = 200
    frames = np.array([pictures[name] for name in order])
    clvision.write(f"out.{format}", clvision.Image(frames, alpha=True))
    with Image.open(f"out.{format}") as file:
        shown = np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(file)])
    assert_same(shown * (shown[..., 3:] > 0), frames)
    again = np.asarray(clvision.read(f"out.{format}"))
    assert_same(again * (frames[..., 3:] > 0), frames[..., : again.shape[3]])


@pytest.mark.parametrize(
    ("size", "channels", "dtype"),
    [((1_000_001, 2), 1, "uint8"), ((2, 1_000_001), 3, "uint16"), ((2, 1_000_001), 2, "uint8")],
)
def test_a_png_with_a_very_long_side_is_read_back(here, rng, size, channels, dtype):
    image = noise(rng, *size, channels, dtype)
    clvision.write("long.png", image, compression=3)
    assert_same(clvision.read("long.png"), image)


def test_a_file_that_is_rewritten_between_two_bands(here):
    save("in.npy", np.zeros((400, 1000), "uint8"))
    os.utime("in.npy", (0, 0))
    with open_image("in.npy") as file:
        frame = next(file.frames)
        frame.rows(0, 200)
        save("in.npy", np.ones((400, 1000), "uint8"))
        with pytest.raises(clvision.FileError, match="changed while it was being read"):
            frame.rows(200, 400)


def test_an_assumed_yuv_matrix_is_told(cli, here):
    (here / "frame").write_bytes(bytes(6))
    assert "taken as BT.709" in cli("copy --raw 2x2:nv12 frame out.png").err
    assert "taken as BT.709" in cli("copy --format raw:nv12:full out.png again").err
    assert cli("copy --raw 2x2:nv12:bt709 --format raw:nv12:bt601 frame again").err == ""
