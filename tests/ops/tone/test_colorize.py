import numpy as np
import pytest

import clvision
from tests.axes.stacks import ramp, save_imagej
from tests.support.images import assert_near, assert_same, noise


def test_channels_are_added_in_their_luts_and_ranges(here, rng):
    pixels = rng.integers(0, 1200, (2, 2, 9, 37), "uint16")
    luts = [ramp(0, 255, 255), rng.integers(0, 256, (3, 256), "uint8")]
    save_imagej("in.tif", pixels, "ZCYX", LUTs=luts, Ranges=(0, 255, 100, 865))
    levels = pixels[:, 0].clip(0, 255), (pixels[:, 1].clip(100, 865) - 99) // 3
    expected = sum(lut.T[level].astype(int) for lut, level in zip(luts, levels, strict=True))
    picture = clvision.colorize(clvision.read("in.tif"))
    assert picture.axes == "zyxc"
    assert_same(picture, expected.clip(0, 255).astype("uint8"))


def test_colours_and_ranges_can_be_given(rng):
    pixels = noise(rng, 9, 37, 2)
    expected = np.dstack([pixels[..., 0], pixels[..., 1], pixels[..., 0]])
    assert_same(clvision.colorize(pixels, colors="magenta,lime"), expected)
    doubled = clvision.colorize(pixels, colors=["magenta", "lime"], range=(0, 127.5))
    assert_same(doubled, (expected.astype(int) * 2).clip(0, 255).astype("uint8"))
    with pytest.raises(clvision.ImageError, match="1 colour, and the image has 2"):
        clvision.colorize(pixels, colors="red")
    with pytest.raises(clvision.ImageError, match="takes one channel"):
        clvision.colorize(pixels, colormap="viridis")


def test_a_colormap_spans_the_values_that_are_there():
    picture = clvision.colorize(np.float32([[-3, 2, 7]]), colormap="viridis")
    assert_near(picture[0], [(68, 1, 84), (33, 145, 140), (253, 231, 37)], 1)


def test_each_label_has_a_colour_of_its_own():
    labels = clvision.Image(np.arange(70000, dtype="uint32").reshape(70, -1), labels=True)
    colours = np.asarray(clvision.colorize(labels)).reshape(-1, 3)
    assert not colours[0].any() and colours[1:].min() >= 64
    assert len(np.unique(colours, axis=0)) == 70000
