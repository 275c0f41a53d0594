"""Metadata and depth on the way out, and what a format cannot hold."""

import os
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

import clvision
from clvision.io.formats import tiff_write
from tests.support.command import files_under, load, save
from tests.support.images import SAMPLES, assert_same, noise

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture
def photo(here, rng):
    exif = Image.Exif()
    exif[271] = "A camera"
    exif.get_ifd(34665).update({36867: "2020:01:02 03:04:05", 40962: 40, 40963: 24})
    padded = (len(PROFILE) + 150_000).to_bytes(4) + PROFILE[4:] + bytes(150_000)
    Image.fromarray(noise(rng, 24, 40, 3)).save(
        "a.jpg", icc_profile=padded, dpi=(200, 100), exif=exif
    )
    return padded


@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp"])
def test_profile_resolution_and_exif_cross_formats(cli, photo, extension):
    cli(f"dilate a.jpg b.{extension}")
    cli(f"copy b.{extension} c.jpg")
    for name in (f"b.{extension}", "c.jpg"):
        with Image.open(name) as result:
            assert result.info["icc_profile"] == photo
            assert result.getexif()[271] == "A camera"
            assert result.getexif().get_ifd(34665)[36867] == "2020:01:02 03:04:05"
            assert extension == "webp" or np.allclose(
                np.float64(result.info["dpi"]), (200, 100), atol=0.01
            )
    cli(f"dilate --strip a.jpg b.{extension}")
    assert not Image.open(f"b.{extension}").info.get("icc_profile")


def test_metadata_follows_the_steps(cli, photo):
    cli("transpose then resize --scale 50% then gray a.jpg b.jpg")
    with Image.open("b.jpg") as result:
        assert result.info["dpi"] == (50, 100) and "icc_profile" not in result.info
        assert [result.getexif().get_ifd(34665)[tag] for tag in (40962, 40963)] == [12, 20]


@pytest.mark.skipif(
    not (shutil.which("exiftool") and shutil.which("pngcheck")), reason="no exiftool or pngcheck"
)
def test_checkers_find_no_fault(cli, rng):
    Image.fromarray(noise(rng, 700, 600, 3)).save("a.png", icc_profile=PROFILE, dpi=(200, 200))
    for extension in ("png", "jpg", "tif"):
        cli(f"copy a.png b.{extension}")
        verdict = subprocess.check_output(
            ["exiftool", "-validate", "-warning", "-a", "-s3", f"b.{extension}"]
        )
        assert verdict == b"OK\n"
    subprocess.run(["pngcheck", "-q", "b.png"], check=True)


@pytest.mark.parametrize("style", ["imagej", "ome"])
def test_a_stacks_axes_and_pixel_size(cli, rng, style):
    stack = noise(rng, 24, 8, 1, "uint16").reshape(3, 2, 4, 8)
    facts = {"axes": "ZCYX", "unit": "um", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}
    tifffile.imwrite("a.tif", stack, resolution=(4, 4), metadata=facts, **{style: True})
    cli("resize --scale 2 --interpolation nearest a.tif b.tif")
    with tifffile.TiffFile("b.tif") as file:
        assert (file.series[0].axes, file.series[0].kind) == ("ZCYX", style)
        assert_same(file.asarray(), stack.repeat(2, 2).repeat(2, 3))
    assert clvision.read("b.tif").metadata.pixel_size[:2] == (0.125, 0.125)


def test_ten_bit_counts(cli, here):
    (here / "a.pgm").write_bytes(b"P5\n3 1\n1023\n" + np.array([0, 512, 1023], ">u2").tobytes())
    cli("invert a.pgm b.tif")
    cli("invert b.tif c.pgm")
    assert load("b.tif").tolist() == [[1023, 511, 0]]
    assert (here / "c.pgm").read_bytes() == (here / "a.pgm").read_bytes()
    assert "scaled" in cli("copy a.pgm d.png").err and load("d.png").tolist() == [[0, 32800, 65535]]


def test_what_costs_something_gets_a_notice(cli):
    save("deep.png", np.full((8, 8), 100 * 257, "uint16"))
    assert "scaled" in cli("copy deep.png a.jpg").err and (load("a.jpg") == 100).all()
    save("clear.png", np.full((8, 8, 2), (0, 51), "uint8"))
    assert "over white" in cli("copy clear.png a.jpg").err and (load("a.jpg") == 204).all()
    assert not cli("copy --quiet clear.png a.jpg").err


def test_what_a_format_cannot_hold_is_refused(cli):
    save("a.npy", np.uint32([[65535, 2]]))
    cli("copy a.npy fits.png")
    assert_same(load("fits.png"), np.uint16([[65535, 2]]))
    for pixels in (
        np.uint32([[65536]]),
        np.int16([[1]]),
        np.float32([[0.5]]),
    ):
        save("a.npy", pixels)
        assert ".tif" in cli("copy a.npy b.png", 1).err
    save("a.npy", np.zeros((2, 1, 1, 1), "uint8"))
    assert ".tif" in cli("copy a.npy b.bmp", 1).err
    assert files_under(".") == ["a.npy", "fits.png"]


def test_labels_stay_labels_in_tiff(cli):
    save("a.png", np.uint8([[255, 0, 255]]))
    cli("label a.png labels.tif")
    cli("resize --size 9x1 labels.tif wide.tif")
    assert load("wide.tif").tolist() == [[1, 1, 1, 0, 0, 0, 2, 2, 2]]


@pytest.mark.parametrize("extension", ["png", "tif"])
def test_masks_and_fax_pages_stay_small(cli, extension):
    ink = np.asarray(Image.open(SAMPLES / "page.png")) > 70
    Image.fromarray(ink).save(
        f"fax.{extension}", **{"compression": "group4"} if extension == "tif" else {}
    )
    save("mask.npy", ink.astype("uint8") * 255)
    for source, most in ((f"fax.{extension}", 1.3), ("mask.npy", 2.5)):
        cli(f"copy {source} b.{extension}")
        assert_same(Image.open(f"b.{extension}").convert("L"), ink.astype("uint8") * 255)
        assert os.path.getsize(f"b.{extension}") < most * os.path.getsize(f"fax.{extension}")


def test_a_file_past_the_classic_limit_is_bigtiff(here, rng, monkeypatch):
    monkeypatch.setattr(tiff_write, "_CLASSIC_LIMIT", 1000)
    stack = noise(rng, 60, 30).reshape(2, 30, 30, 1)
    clvision.write("a.tif", stack)
    with tifffile.TiffFile("a.tif") as file:
        assert file.is_bigtiff
        assert_same(file.asarray(), stack[..., 0])


def test_gif_tells_of_transparent_entries_that_it_cannot_keep(cli):
    image = Image.fromarray(np.uint8([[0, 1, 2]]))
    image.putpalette(bytes(range(9)))
    for alphas, is_told in ((b"\0\xff\xff", False), (b"\0\0\xff", True), (b"\x80", True)):
        image.save("in.png", transparency=alphas)
        assert ("one transparent entry" in cli("copy --indexed in.png out.gif").err) == is_told
