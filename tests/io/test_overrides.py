"""--dpi, --fps and --bits 1."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

import clvision
from tests.support.command import save
from tests.support.images import assert_same, noise, ramps


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "bmp", "jp2", "webp"])
def test_dpi_is_the_outputs_whatever_the_steps(cli, extension):
    Image.fromarray(ramps()).save("a.jpg", dpi=(72, 72))
    for steps in ("copy", "resize --scale 50% --strip"):
        cli(f"{steps} a.jpg b.{extension} --dpi 300")
        with Image.open(f"b.{extension}") as result:
            found = result.info.get("dpi") or (result.getexif()[282], result.getexif()[283])
            assert np.allclose(np.float64(found), 300, atol=0.02)


def test_dpi_replaces_a_calibration_with_a_notice(cli):
    pixels = np.zeros((4, 4), "uint8")
    tifffile.imwrite("a.tif", pixels, imagej=True, resolution=(2, 2), metadata={"unit": "um"})
    assert "calibrated" in cli("copy a.tif b.tif --dpi 300").err
    assert Image.open("b.tif").info["dpi"] == (300, 300)
    assert "unit=um" not in tifffile.TiffFile("b.tif").pages[0].description


def test_a_format_with_no_resolution_says_so(cli):
    save("a.png", ramps())
    assert "no place for the resolution" in cli("copy a.png b.tga --dpi 300").err


@pytest.mark.parametrize("extension", ["gif", "webp", "png"])
def test_fps_sets_the_pace_and_a_stack_repeats(cli, rng, extension):
    save("a.npy", noise(rng, 30 * 4, 4).reshape(30, 4, 4, 1))
    cli(f"copy a.npy b.{extension} --fps 30")
    with Image.open(f"b.{extension}") as result:
        times = [
            frame.load() and frame.info["duration"] for frame in ImageSequence.Iterator(result)
        ]
        assert len(times) == 30 and sum(times) == pytest.approx(1000) and result.info["loop"] == 0


@pytest.mark.parametrize("extension", ["png", "tif", "bmp", "pbm"])
def test_one_bit(cli, rng, extension):
    pixels = save("a.png", noise(rng, 21, 37))
    cli(f"threshold --value 99 a.png b.{extension} --bits 1")
    assert_same(np.asarray(Image.open(f"b.{extension}")) > 0, pixels > 99)
    assert Image.open(f"b.{extension}").mode == "1"
    assert "threshold" in cli(f"copy a.png c.{extension} --bits 1", 1).err
    assert not Path(f"c.{extension}").exists()


def test_one_bit_in_bands_and_from_deep_colour(cli, rng):
    pixels = save("a.tif", noise(rng, 1500, 1100))
    for name in ("b.tif", "b.png"):
        cli(f"threshold --value 99 a.tif {name} --bits 1 --max-memory 1M")
        assert Image.open(name).mode == "1"
        assert_same(np.asarray(Image.open(name)) > 0, pixels > 99)
    assert tifffile.TiffFile("b.tif").pages[0].compression == 4
    deep = np.dstack([(pixels[:9, :9] > 99) * np.uint16(65535)] * 3)
    image = clvision.decode(clvision.encode(deep, "png", bits=1))
    assert_same(image, (pixels[:9, :9] > 99) * np.uint8(255))


@pytest.mark.parametrize(
    "words", ["--dpi 0", "--dpi nan", "--fps 1/0", "--fps -1", "--bits 8", "--bits 1", "--fps 5"]
)
def test_bad_or_useless_values(cli, words):
    save("a.png", ramps())
    option, value = words.split()
    assert option in cli(f"copy a.png b.jpg {words}", 2).err
    with pytest.raises(clvision.UsageError, match=option[2:]):
        clvision.encode(ramps(), "jpg", **{option[2:]: value})


def test_resume_knows_them(cli):
    save("in/a.png", np.zeros((4, 4), "uint8"))
    for words in ("", "--dpi 9", "--fps 9", "--bits 1"):
        assert "1 done" in cli(f"copy in -o out --resume {words}").err
