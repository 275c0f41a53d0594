import cv2
import numpy as np
import pytest

import clvision
from tests.ops.filters.oracle import assert_near, bordered_noise
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise, padded


def by_definition(image, radius, sigma_space, sigma_color, border, value):
    large = np.atleast_3d(padded(image, radius, radius, border, value)).astype("float64")
    centre, sums, total = np.atleast_3d(image), 0, 0
    for y, x in np.ndindex(2 * radius + 1, 2 * radius + 1):
        if (square := (y - radius) ** 2 + (x - radius) ** 2) <= radius**2:
            other = large[y : y + image.shape[0], x : x + image.shape[1]]
            distance = abs(other - centre).sum(axis=2, keepdims=True)
            weight = np.exp(-square / (2 * sigma_space**2) - distance**2 / (2 * sigma_color**2))
            sums, total = sums + weight * other, total + weight
    return (sums / total).reshape(image.shape)


@pytest.mark.parametrize(
    ("dtype", "channels", "sigma"),
    [("uint8", 3, 90), ("float32", 1, 300), *exhaustive(("uint16", 2, 20000))],
)
def test_equals_its_definition(rng, dtype, channels, sigma):
    for image, options, border in bordered_noise(rng, dtype, channels):
        actual = clvision.bilateral(image, sigma_color=sigma, **options)
        assert_near(actual, by_definition(image, 3, 2, sigma, *border), dtype, sigma * 1e-5)


def test_equals_opencv(rng):
    image = noise(rng, 40, 50, 3)
    expected = cv2.bilateralFilter(image, 9, 75, 5)
    actual = clvision.bilateral(image, size=9, sigma_color=75, sigma_space=5, border="reflect101")
    assert abs(actual.astype(int) - expected).max() <= 1
    assert (actual != expected).mean() < 0.01


def test_steps_and_what_is_not_finite_are_kept():
    image = np.full((9, 20), 0.3, "float32")
    image[:, 10:], image[2, 2], image[7, 7] = 1e30, np.nan, -np.inf
    assert_same(clvision.bilateral(image), image)
