import cv2
import numpy as np
import pytest

import clvision
from tests.ops.filters.oracle import assert_near, bordered_noise, divided, separably
from tests.ops.variants import exhaustive
from tests.support.images import SIZES, assert_same, noise

LARGE = ((2, 2), (7, 1), (1, 6), (8, 9), (31, 31), (150, 41))


def check(rng, dtype, channels, windows, sizes=SIZES):
    for image, options, border in bordered_noise(rng, dtype, channels, sizes):
        for width, height in windows:
            sums = separably(image, [1] * width, [1] * height, *border)
            context = image.shape, options, width, height
            for rounding in ("nearest", "truncate"):
                actual = clvision.box(image, size=(width, height), rounding=rounding, **options)
                if dtype == "float32":
                    assert_near(actual, sums / (width * height), dtype, 1e-3, context)
                else:
                    assert_same(actual, divided(sums, width * height, dtype, rounding), context)


@pytest.mark.parametrize(
    ("dtype", "channels", "size"),
    [("uint8", 1, (3, 3)), ("float32", 4, (3, 3)), *exhaustive(("int16", 3, (5, 3)))],
)
def test_small_windows(rng, dtype, channels, size):
    check(rng, dtype, channels, [size])


@pytest.mark.parametrize(
    ("dtype", "channels", "sizes"),
    [
        ("uint8", 3, LARGE[1:]),
        ("uint16", 2, [(201, 190)]),
        ("float32", 3, LARGE),
        *exhaustive(("int16", 1, LARGE[4:])),
    ],
)
def test_large_windows(rng, dtype, channels, sizes):
    check(rng, dtype, channels, sizes, ((1, 1), (2, 3), (9, 17), (70, 67)))


def test_equals_opencv_on_long_rows(rng):
    image = noise(rng, 140, 2300, 3)
    expected = cv2.blur(image, (31, 31), borderType=cv2.BORDER_REPLICATE)
    assert_same(clvision.box(image, radius=15), expected)


@pytest.mark.parametrize("size", [3, 8, 31, 77])
def test_flat_floats_stay_flat(rng, size):
    for value in rng.uniform(-1e4, 1e4, 20):
        image = np.full((20, 30, 4), value, "float32")
        assert_same(clvision.box(image, size=size), image)


@pytest.mark.parametrize("size", [3, 8, 9])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_stays_within_the_window(size, value):
    image = np.ones((40, 40, 4), "float32")
    expected = image.copy()
    image[20, 17] = value
    before, after = (size - 1) // 2, size // 2 + 1
    expected[20 - before : 20 + after, 17 - before : 17 + after] = value
    assert_same(clvision.box(image, size=size), expected)


def test_hidden_colour_does_not_bleed():
    image = np.zeros((5, 8, 4), "uint8")
    image[:, :4], image[:, 4:] = (200, 10, 30, 255), (0, 255, 0, 0)
    result = np.asarray(clvision.box(clvision.Image(image, alpha=True)))
    assert result[2, 2:6].tolist() == [[200, 10, 30, a] for a in (255, 170, 85)] + [[0] * 4]
