import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import filters

import clvision
from tests.support.command import load, save
from tests.support.images import SAMPLES, assert_same, noise


def mask(test):
    return np.where(test, 255, 0).astype("uint8")


def test_a_range_of_colours_equals_opencv(rng):
    pixels = noise(rng, 30, 70, 3)
    expected = cv2.inRange(pixels, (17, 0, 68), (255, 153, 204))
    assert_same(clvision.threshold(pixels, value="17,0,68", upper=(255, 153, 204)), expected)
    deep = pixels.astype("uint16") * 257
    assert_same(clvision.threshold(deep, value="#104", upper="#f9c", invert=True), ~expected)
    assert_same(
        clvision.threshold(pixels, value=(9, 99, 50.5)), mask((pixels > (9, 99, 50.5)).all(2))
    )
    grey = pixels[..., 0]
    assert_same(clvision.threshold(grey, value=(17, 0, 68), upper=153), cv2.inRange(grey, 68, 153))


def test_ranges_that_make_no_sense(rng):
    for options, cause in (
        ({"value": (1, 9, 1), "upper": (5, 5, 5)}, "is below --value 1,9,1 in a channel"),
        ({"value": "red", "upper": 255}, "both colours, or both numbers"),
        ({"value": (1, 2)}, "has 2 numbers but the image has 3"),
        ({"auto": "li", "otsu": True}, "not both"),
    ):
        with pytest.raises(clvision.Error, match=cause):
            clvision.threshold(noise(rng, 3, 3, 3), **options)


@pytest.mark.parametrize("method", ["otsu", "li", "triangle", "yen"])
def test_automatic_levels_are_scikit_images(method):
    for name in ("cells.png", "page.png", "frame16.png"):
        image = Image.open(SAMPLES / name)
        pixels = np.array(image if name == "frame16.png" else image.convert("L"))
        for each in (pixels, ~pixels, (pixels / np.float32(pixels.max()))):
            expected = mask(each > getattr(filters, f"threshold_{method}")(each))
            assert_same(clvision.threshold(each, auto=method), expected, (name, each.dtype))
    assert not clvision.threshold(np.full((4, 4), 7, "uint8"), auto=method).any()


def test_transparent_ink_gets_a_notice(cli):
    ink = np.zeros((8, 8, 4), "uint8")
    ink[2:5, 2:5, 3] = 255
    save("ink.png", ink)
    assert "put `flatten` before it" in cli("threshold --value 128 ink.png out.png").err
    assert not load("out.png").any()
    assert not cli("flatten then threshold --value 128 ink.png out.png").err
    assert not cli("threshold --value 0,0,0,255 --upper 255 ink.png alpha.png").err
    assert_same(load("alpha.png"), ~load("out.png"))
    save("opaque.png", ~ink | 255)
    assert not cli("threshold --otsu opaque.png out.png").err
