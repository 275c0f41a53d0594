"""Files as other programs write them."""

import json
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import clvision
from tests.support.command import COMMAND, environment, files_under, load
from tests.support.images import PUBLIC, assert_same, needs_public_data, noise

CHECKER = PUBLIC.parent / "check_formats.py"


@needs_public_data
@pytest.mark.skipif(not CHECKER.exists(), reason="the public data's checker is absent")
@pytest.mark.slow
def test_the_public_collection(here):
    """Its checker runs the command once a file, which a warm worker makes quick."""
    settings = environment(CLVISION_WORKER="auto", XDG_RUNTIME_DIR=here, PYTHONDONTWRITEBYTECODE=1)
    checker = [sys.executable, CHECKER, "--command", " ".join(COMMAND)]
    ran = subprocess.run(checker, env=settings, capture_output=True, text=True)
    subprocess.run([*COMMAND, "worker", "stop"], env=settings, capture_output=True)
    assert ran.returncode == 0, ran.stdout


@pytest.mark.parametrize(
    "options",
    [
        {"byteorder": ">"},
        {"bigtiff": True, "rowsperstrip": 7},
        {"planarconfig": "separate", "compression": "lzw", "rowsperstrip": 16},
        {"tile": (16, 32), "compression": "zstd", "predictor": True},
        {"tile": (32, 16), "planarconfig": "separate", "compression": "packbits"},
    ],
)
def test_tiff_layouts_whole_and_in_bands(cli, rng, options):
    pixels = noise(rng, 75, 50, 3, "uint16")
    stored = pixels.transpose(2, 0, 1) if "planarconfig" in options else pixels
    tifffile.imwrite("a.tif", stored, photometric="rgb", **options)
    assert_same(clvision.read("a.tif"), pixels)
    for name in ("b.tif", "b.png", "b.npy"):
        cli(f"erode --border wrap --max-memory 9K a.tif {name}")
        assert_same(load(name), clvision.erode(pixels, border="wrap"))


def test_tiff_colour_models(here, rng):
    grey = noise(rng, 5, 6)
    tifffile.imwrite("a.tif", grey, photometric="miniswhite")
    assert_same(clvision.read("a.tif"), ~grey)
    colours = noise(rng, 3, 256)
    tifffile.imwrite("a.tif", grey, colormap=colours.astype("uint16") * 257)
    assert_same(clvision.read("a.tif"), colours.T[grey])
    tifffile.imwrite(
        "a.tif", np.uint8([[[50, 20, 0, 51]]]), photometric="rgb", extrasamples=["assocalpha"]
    )
    assert np.asarray(clvision.read("a.tif")).tolist() == [[[250, 100, 0, 51]]]
    tifffile.imwrite("a.tif", np.int8([[-5, 7]]))
    assert_same(clvision.read("a.tif"), np.int16([[-5, 7]]))
    tifffile.imwrite("a.tif", np.zeros((4, 4, 6), "uint8"), planarconfig="contig")
    assert len(clvision.read("a.tif").frames) == 6


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_cmyk_without_a_profile_is_shown_as_printed(here, extension):
    Image.new("CMYK", (8, 8), (255, 0, 128, 51)).save(
        f"a.{extension}", quality=100 if extension == "jpg" else None
    )
    with pytest.warns(clvision.ClvisionWarning, match="no profile.*typical press"):
        image = clvision.read(f"a.{extension}")
    # What `vips icc_transform --embedded` gives.
    assert not image.alpha and abs(np.asarray(image)[0, 0] - np.array([0, 128, 124])).max() <= 1


def test_pages_are_frames_and_a_missing_page_is_an_error(here, rng):
    pages = noise(rng, 15, 6).reshape(3, 5, 6)
    with tifffile.TiffWriter("a.tif") as file:
        for page in pages:
            file.write(page, contiguous=False, metadata=None)
    assert_same(clvision.read("a.tif"), pages[..., None])
    with tifffile.TiffFile("a.tif") as file:
        last = file.pages[2].offset
    (here / "a.tif").write_bytes((here / "a.tif").read_bytes()[:last])
    with pytest.raises(clvision.FileError, match="cut short"):
        clvision.read("a.tif")


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(9))
def test_orientation_is_applied_once(here, rng, extension, orientation):
    exif, name = Image.Exif(), f"a.{extension}"
    exif[274] = orientation
    Image.fromarray(noise(rng, 16, 24, 3)).save(
        name, exif=exif, **{"lossless": True} if extension == "webp" else {}
    )
    stored = Image.fromarray(np.array(clvision.read(name, orient=False)))
    stored.getexif()[274] = orientation
    want = np.asarray(ImageOps.exif_transpose(stored))
    for orient in (True, False):
        clvision.write("b.png", clvision.read(name, orient=orient))
        assert_same(ImageOps.exif_transpose(Image.open("b.png")), want)


@pytest.mark.parametrize("extension", ["png", "gif", "tif", "bmp"])
def test_palettes_expand_or_stay(cli, rng, extension):
    indices, palette = noise(rng, 9, 12) % 4, noise(rng, 4, 3)
    picture = Image.fromarray(indices)
    picture.putpalette(palette.tobytes())
    picture.save(f"a.{extension}", optimize=False)
    assert_same(clvision.read(f"a.{extension}"), palette[indices])
    cli(f"dilate --indexed a.{extension} b.{extension}")
    grown = Image.open(f"b.{extension}")
    assert_same(grown, clvision.dilate(indices))
    assert grown.getpalette()[:12] == palette.ravel().tolist()
    assert "invent" in cli(f"gaussian --indexed a.{extension} c.png", 1).err


def test_a_colour_key_becomes_alpha(here):
    Image.fromarray(np.uint8([[1, 2]])).save("a.png", transparency=2)
    image = clvision.read("a.png")
    assert image.alpha and np.asarray(image).tolist() == [[[1, 255], [2, 0]]]


@pytest.mark.parametrize("extension", ["gif", "png", "webp"])
def test_animations_keep_frames_and_timing(cli, rng, extension):
    frames = np.repeat(noise(rng, 12, 10, 3)[None] // 128 * 255, 3, axis=0)
    frames[1, 2:5, 3:6], frames[2, 7:, :4] = 0, 255
    first, *rest = map(Image.fromarray, frames)
    first.save(
        f"a.{extension}",
        save_all=True,
        append_images=rest,
        duration=[30, 500, 70],
        loop=3,
        lossless=True,
    )
    assert_same(np.asarray(clvision.read(f"a.{extension}"))[..., :3], frames)
    for name in ("b.gif", "b.webp"):
        cli(f"invert a.{extension} {name}")
        # GIF counts the plays after the first, and the others count them all.
        loop = 3 + (extension == "gif") - (name == "b.gif")
        with Image.open(name) as result:
            for number, duration in enumerate((30, 500, 70)):
                result.seek(number)
                assert_same(result.convert("RGB"), ~frames[number])
                assert (result.info["duration"], result.info.get("loop", loop)) == (duration, loop)
    assert "--split" in cli(f"invert a.{extension} b.jpg", 1).err


def test_plain_text_pnm(here):
    (here / "a").write_bytes(b"P2 # a comment\n3 1\n15\n0 5 # more\n15")
    assert np.asarray(clvision.read("a")).tolist() == [[0, 85, 255]]
    (here / "a").write_bytes(b"P1\n3 1\n010")
    assert np.asarray(clvision.read("a")).tolist() == [[255, 0, 255]]


def png_claiming(width, height, data=b"\0" * 99):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(data, 1)) + chunk(b"IEND", b"")
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"<html>", "not an image"),
        (png_claiming(70000, 70000), "--max-pixels"),
        (png_claiming(50000, 50000), "too little data"),
        (png_claiming(20, 20), "PNG"),
        (b"P6 50000 50000 255\n123", "cut short"),
        (b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\xff\xff\xff\xff\0\2\0;", "--max-pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_the_old_output_stays(cli, here, content, message):
    (here / "bad.png").write_bytes(content)
    (here / "out.png").write_bytes(b"old")
    ran = cli("dilate bad.png out.png", 1)
    assert "bad.png" in ran.err and message in ran.err and len(ran.err.splitlines()) == 1
    assert files_under(".") == ["bad.png", "out.png"] and (here / "out.png").read_bytes() == b"old"


def test_no_librarys_own_pixel_guard_gets_in_the_way(here, monkeypatch):
    (here / "a.png").write_bytes(png_claiming(14000, 14000, bytes(14001 * 14000)))
    assert np.asarray(clvision.read("a.png")).shape == (14000, 14000)
    Image.new("RGB", (30, 30)).save("a.webp")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert np.asarray(clvision.read("a.webp")).shape == (30, 30, 3) and Image.MAX_IMAGE_PIXELS == 10


def test_paths_are_only_paths_and_nothing_is_unpickled(cli):
    for name in ("imageio:chelsea.png", "<screen>", "file:///a.png"):
        assert "no such file" in cli(["copy", name, "out.png"], 1).err
    np.save("a.npy", np.array([[{}]], object))
    assert "not pixels" in cli("copy a.npy out.png", 1).err


def test_info_needs_only_the_header(cli, here, rng):
    data = bytearray(imagecodecs.jpeg8_encode(noise(rng, 40, 50, 3)))
    data[-900:-2] = b"\xff\xd0" * 449
    (here / "a.jpg").write_bytes(data)
    cli("copy a.jpg b.png", 1)
    record = json.loads(cli("info --json a.jpg").out)
    assert [record[key] for key in ("width", "height", "channels", "type", "frames")] == [
        50,
        40,
        3,
        "u8",
        1,
    ]


@pytest.mark.parametrize("filter", ["sub", "up", "avg", "paeth", "all"])
def test_large_pngs_under_each_filter_whole_and_damaged(here, rng, filter):
    for channels, dtype in ((1, "uint8"), (2, "uint8"), (3, "uint8"), (4, "uint8"), (3, "uint16")):
        pixels = noise(rng, 301, 251, channels, dtype)
        data = imagecodecs.png_encode(pixels, filter=imagecodecs.PNG.FILTER[filter.upper()])
        (here / "a.png").write_bytes(data)
        assert_same(clvision.read("a.png"), pixels)
    for place in (len(data) // 2, len(data) - 14, len(data) - 18):
        (here / "a.png").write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
        with pytest.raises(clvision.FileError, match="checksum"):
            clvision.read("a.png")


def test_a_large_png_with_rows_missing_or_a_wrong_stream_checksum(here):
    (here / "a.png").write_bytes(png_claiming(400, 400, bytes(401 * 399)))
    with pytest.raises(clvision.FileError):
        clvision.read("a.png")
    data = bytearray(png_claiming(400, 400, bytes(401 * 400)))
    data[-17] ^= 1
    data[-16:-12] = zlib.crc32(data[37:-16]).to_bytes(4)
    (here / "a.png").write_bytes(data)
    with pytest.raises(clvision.FileError):
        clvision.read("a.png")
