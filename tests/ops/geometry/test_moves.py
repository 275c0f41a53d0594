"""The steps that only move pixels: crop, pad, flip, transpose and right angles."""

import numpy as np
import pytest

import clvision
from tests.support.devices import EXHAUSTIVE, covering
from tests.support.images import BORDERS, SIZES, assert_same, noise, padded

EVERY_LAYOUT = covering(("uint8", "int16", "float32"), (1, 3, 4))
LAYOUTS = EVERY_LAYOUT if EXHAUSTIVE else [("uint8", 3), ("float32", 1)]


def test_crop_keeps_the_region(rng):
    image = noise(rng, 30, 50, 3)
    assert_same(clvision.crop(image, region="20x9+7+21"), image[21:, 7:27])
    assert_same(clvision.crop(image, region=(49, 0, 1, 30)), image[:, 49:])


def test_crop_valid_drops_the_undefined_frame(rng):
    image = noise(rng, 30, 50)
    chain = clvision.Pipeline.parse("dilate --border undefined then crop --valid")
    assert_same(chain(image), clvision.dilate(image)[1:-1, 1:-1])
    assert_same(chain(image, max_memory="1K"), clvision.dilate(image)[1:-1, 1:-1])
    assert_same(clvision.crop(image, valid=True), image)
    with pytest.raises(clvision.ImageError, match="left nothing"):
        chain(image[:2])


def test_crop_names_what_is_wrong(rng):
    with pytest.raises(clvision.ImageError, match="does not lie inside the 50x30 image"):
        clvision.crop(noise(rng, 30, 50), region="20x10+31+0")
    with pytest.raises(clvision.UsageError, match="needs --region"):
        clvision.crop(noise(rng, 3, 5))


@pytest.mark.parametrize(("dtype", "channels"), LAYOUTS)
def test_pad_follows_each_border(rng, dtype, channels):
    value = {"uint8": 200, "int16": -7, "float32": -0.25}[dtype]
    for size in SIZES:
        image = noise(rng, *size, channels, dtype)
        for border in BORDERS:
            options = {"border_value": value} if border == "constant" else {"border": border}
            expected = padded(image, (2, 19), (37, 5), border, value)
            assert_same(clvision.pad(image, by=(2, 5, 19, 37), **options), expected, (size, border))


@pytest.mark.parametrize("border", BORDERS)
def test_pad_in_bands(rng, border):
    image = noise(rng, 40, 20)
    for by in (7, 95):
        result = clvision.pad(image, by=(by, 1), border=border, max_memory="2K")
        assert_same(result, padded(image, by, 1, border))


def test_pad_takes_a_value_for_each_channel(rng):
    result = clvision.pad(noise(rng, 3, 5, 3), by=40, border_value=(1, 2, 3))
    assert (result[:40] == (1, 2, 3)).all() and (result[:, -40:] == (1, 2, 3)).all()


@pytest.mark.parametrize(("dtype", "channels"), LAYOUTS)
def test_flip_transpose_and_right_angles(rng, dtype, channels):
    for size in (*SIZES, (16, 16), (70, 131), (150, 65)):
        image = noise(rng, *size, channels, dtype)
        assert_same(clvision.flip(image), image[:, ::-1], size)
        assert_same(clvision.flip(image, axis="y"), image[::-1], size)
        assert_same(clvision.transpose(image), image.swapaxes(0, 1), size)
        for angle in (0, 90, 180, 270, -90, 450):
            assert_same(clvision.rotate(image, angle=angle), np.rot90(image, -angle // 90), angle)
