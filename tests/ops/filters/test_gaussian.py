import math

import cv2
import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.ops.filters.oracle import assert_near, bordered_noise, divided, separably
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise

BINOMIAL = {1: [1], 3: [1, 2, 1], 5: [1, 4, 6, 4, 1]}
SCIPY_MODES = {"replicate": "nearest", "reflect101": "mirror"}
FEW_SIZES = ((1, 1), (2, 3), (9, 17), (70, 67))


def by_scipy(image, sigma, border="replicate", value=0):
    shifted = image.astype("float64") - np.reshape(value, -1 if image.ndim == 3 else ())
    mode, radius = SCIPY_MODES.get(border, border), math.ceil(3 * sigma)
    blurred = ndimage.gaussian_filter(shifted, sigma, mode=mode, radius=radius, axes=(0, 1))
    return blurred + np.reshape(value, -1 if image.ndim == 3 else ())


@pytest.mark.parametrize(
    ("dtype", "channels", "size"),
    [("uint8", 1, (3, 3)), ("uint8", 3, (5, 5)), ("int16", 1, (1, 5))],
)
def test_binomial_weights_are_exact(rng, dtype, channels, size):
    across, down = (BINOMIAL[side] for side in size)
    for image, options, border in bordered_noise(rng, dtype, channels):
        sums = separably(image, across, down, *border)
        for rounding in ("nearest", "truncate"):
            actual = clvision.gaussian(image, size=size, rounding=rounding, **options)
            assert_same(actual, divided(sums, sum(across) * sum(down), dtype, rounding), options)


@pytest.mark.parametrize("size", [(7, 7), (9, 3), (11, 11), (31, 5), (3, 251)])
def test_sizes_mean_what_they_do_in_opencv(rng, size):
    image = noise(rng, 50, 70)
    exact = cv2.GaussianBlur(image.astype("float64"), size, 0, borderType=cv2.BORDER_REPLICATE)
    assert_near(clvision.gaussian(image, size=size), exact, "uint8", 0.15 * (max(size) > 9))


@pytest.mark.parametrize(
    ("dtype", "channels", "error"), [("uint8", 3, 0.02), ("uint16", 1, 0.05), ("float32", 3, 1e-3)]
)
def test_sigma_equals_scipy(rng, dtype, channels, error):
    for image, options, border in bordered_noise(rng, dtype, channels, (*FEW_SIZES, (30, 600))):
        for sigma in (0.3, 2, 32):
            actual = clvision.gaussian(image, sigma=sigma, **options)
            # Up to a radius of 18, bytes are blurred in 16 bits, whose stated error is larger.
            stated = 0.15 if dtype == "uint8" and sigma <= 6 else error
            assert_near(actual, by_scipy(image, sigma, *border), dtype, stated, (sigma, options))


@pytest.mark.parametrize("sigma", [32.1, 57, 400])
def test_a_very_wide_blur_is_within_its_stated_error(rng, sigma):
    for image, options, border in bordered_noise(rng, "float32", 1, FEW_SIZES):
        actual = clvision.gaussian(image, sigma=sigma, **options)
        assert_near(actual, by_scipy(image, sigma, *border), "float32", 1, options)
    steps = np.kron(rng.integers(0, 2, (4, 3, 3)), np.full((101, 113, 1), 255)).astype("uint8")
    assert_near(clvision.gaussian(steps, sigma=sigma), by_scipy(steps, sigma), "uint8", 0.13)


@pytest.mark.parametrize("dtype", ["uint8", "float32", *exhaustive("uint16")])
@pytest.mark.parametrize("sigma", [1e-30, 2, 32, 50])
def test_a_flat_image_stays_flat(rng, dtype, sigma):
    for value in noise(rng, 1, 12, 1, dtype).flat:
        image = np.full((9, 20), value)
        assert_same(clvision.gaussian(image, sigma=sigma, rounding="truncate"), image)


@pytest.mark.parametrize("border", ["reflect", "wrap"])
def test_tiling_keeps_the_coarse_grid(rng, border):
    image = noise(rng, 3000, 200, 1, "float32")
    whole = clvision.gaussian(image, sigma=33, border=border)
    assert_same(clvision.gaussian(image, sigma=33, border=border, max_memory="3M"), whole)


def test_infinity_stays_within_the_window():
    image = np.zeros((30, 30), "float32")
    expected = image.copy()
    image[15, 12] = expected[9:22, 6:19] = np.inf
    assert_same(clvision.gaussian(image, sigma=2), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 5, "sigma": 2}, "--size or --sigma, not both"),
        ({"size": 4}, "not odd"),
        ({"sigma": 0}, "must be above 0"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(clvision.UsageError, match=message):
        clvision.gaussian(np.zeros((3, 3), "uint8"), **options)
