import numpy as np
import pytest

import clvision
from tests.support.images import SIZES, assert_same, noise


def test_channels_by_number_and_letter(rng):
    for size in SIZES:
        image = noise(rng, *size, 3)
        assert_same(clvision.channel(image, pick=1), image[..., 1])
        for pick in ("bgr", "B,G,R", "2,1,0", [2, "g", 0]):
            assert_same(clvision.channel(image, pick=pick), image[..., ::-1])


def test_alpha_stays_alpha_only_when_last(rng):
    pixels = noise(rng, 5, 37, 2, "float32")
    image = clvision.Image(pixels, alpha=True)
    spread = clvision.channel(image, pick="rgba")
    assert spread.alpha
    assert_same(spread, pixels[..., [0, 0, 0, 1]])
    swapped = clvision.channel(image, pick="a,0")
    assert not swapped.alpha
    assert_same(swapped, pixels[..., ::-1])


def test_merge(rng):
    for size in SIZES:
        planes = [noise(rng, *size) for _ in range(3)]
        assert_same(clvision.merge(*planes), np.dstack(planes))


def test_a_fourth_channel_is_alpha_unless_told_otherwise(rng):
    rgb, fourth = clvision.Image(noise(rng, 5, 37, 3, "uint16")), noise(rng, 5, 37, 1, "uint16")
    assert clvision.merge(rgb, fourth).alpha
    data = clvision.merge(rgb, fourth, last="data")
    assert not data.alpha
    assert_same(data, np.dstack([rgb, fourth]))


def test_refusals(rng):
    grey, rgb = noise(rng, 2, 2), noise(rng, 2, 2, 3)
    for attempt, message in [
        (lambda: clvision.channel(rgb, pick=3), "no channel 3; it has 3"),
        (lambda: clvision.channel(rgb, pick="a"), "no alpha"),
        (lambda: clvision.channel(rgb, pick="red"), "no channel red"),
        (lambda: clvision.channel(rgb, pick="rgbgr"), "at most 4 channels of a picture, not 5"),
        (lambda: clvision.merge(rgb, rgb), r"3 \+ 3 channels"),
        (lambda: clvision.merge(grey, grey.astype("uint16")), "one type"),
        (lambda: clvision.merge(grey, grey, grey, last="alpha"), "two or four channels"),
    ]:
        with pytest.raises(clvision.Error, match=message):
            attempt()
