import cv2
import numpy as np
import pytest

import clvision
from tests.ops.filters.oracle import assert_near, bordered_noise, correlated
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise


def matrix(size, x, y):
    """OpenCV's weights; it calls Scharr's size -1, and central differences size 1."""
    across, down = cv2.getDerivKernels(x, y, size)
    return np.outer(down, across).astype(int)


@pytest.mark.parametrize(
    ("step", "options", "size", "dtype", "channels", "result"),
    [
        ("sobel", {"axis": "x"}, 3, "uint8", 1, "int16"),
        ("sobel", {"axis": "y"}, 3, "uint8", 1, "int16"),
        ("sobel", {"size": 7, "axis": "x"}, 7, "uint8", 1, "int32"),
        ("scharr", {"axis": "y"}, -1, "uint8", 3, "int16"),
        *exhaustive(("derivative", {"axis": "x"}, 1, "int16", 1, "int32")),
    ],
)
def test_signed_derivatives(rng, step, options, size, dtype, channels, result):
    weights = matrix(size, *((1, 0) if options["axis"] == "x" else (0, 1)))
    for image, more, border in bordered_noise(rng, dtype, channels):
        expected = correlated(image, weights, *border).astype(result)
        assert_same(getattr(clvision, step)(image, **options, **more), expected, more)


@pytest.mark.parametrize(
    ("step", "options", "size", "dtype", "channels"),
    [
        ("sobel", {}, 3, "uint8", 1),
        ("sobel", {"size": 5}, 5, "uint16", 1),
        ("derivative", {}, 1, "float32", 2),
    ],
)
def test_magnitudes(rng, step, options, size, dtype, channels):
    for image, more, border in bordered_noise(rng, dtype, channels):
        image //= 1 if size == 1 else size**2 // 2  # so that not all are clamped
        gx, gy = (correlated(image, matrix(size, *axis), *border) for axis in ((1, 0), (0, 1)))
        actual = getattr(clvision, step)(image, **options, **more)
        assert_near(actual, np.hypot(gx, gy), dtype, 1e-3 * (dtype == "float32"), more)


@pytest.mark.parametrize(
    ("size", "result"), [(1, "int16"), (5, "int16"), *exhaustive((3, "int16"), (7, "int32"))]
)
def test_laplacian_equals_opencv(rng, size, result):
    image = noise(rng, 21, 70) // 128 * 255
    expected = cv2.Laplacian(image, cv2.CV_64F, ksize=size, borderType=cv2.BORDER_REPLICATE)
    assert_same(clvision.laplacian(image, size=size), expected.astype(result))
