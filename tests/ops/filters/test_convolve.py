import numpy as np
import pytest
from scipy import ndimage

import clvision
from clvision.ops.common.weights import Weights
from tests.ops.filters.oracle import assert_near, bordered_noise, correlated, divided
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise

SIZES = ((1, 1), (2, 3), (9, 17), (14, 150))
RAMP = np.arange(12, dtype="uint8").reshape(3, 4) * 20


def scattered(width, height, most):
    return np.random.default_rng(width).integers(-most // 2, most, (height, width))


def product(width, height, most):
    return scattered(1, height, most) @ scattered(width, 1, most)


# Each row takes another kernel, type of sum or way of dividing.
@pytest.mark.parametrize(
    ("dtype", "channels", "matrix", "divisor", "to"),
    [
        ("uint8", 3, scattered(3, 3, 9), 7, "int16"),
        ("int16", 2, scattered(12, 9, 90), 1001, "int16"),
        ("uint8", 1, abs(product(9, 4, 4)), 40, "uint8"),
        *exhaustive(
            ("uint8", 1, scattered(6, 7, 900), 8, "int16"),
            ("uint16", 1, scattered(9, 2, 30000), 3, "int32"),
            ("int16", 3, product(7, 11, 300), 77777, "int16"),
            ("uint8", 1, product(201, 3, 20), 900, "int16"),
        ),
    ],
)
def test_whole_numbers_are_exact(rng, dtype, channels, matrix, divisor, to):
    for image, options, border in bordered_noise(rng, dtype, channels, SIZES):
        sums = correlated(image, matrix, *border)
        for rounding in ("nearest", "truncate"):
            actual = clvision.convolve(
                image, matrix=matrix, divisor=divisor, to=to, rounding=rounding, **options
            )
            assert_same(actual, divided(sums, divisor, to, rounding), (image.shape, options))


@pytest.mark.parametrize(
    ("dtype", "matrix"),
    [("uint8", product(5, 9, 50) / np.pi), ("float32", scattered(3, 3, 50) / np.pi)],
)
def test_float_weights(rng, dtype, matrix):
    for image, options, border in bordered_noise(rng, dtype, 1, SIZES):
        exact = correlated(image, matrix, *border) / matrix.sum()
        assert_near(clvision.convolve(image, matrix=matrix, **options), exact, dtype, 2e-3)


def test_flip_is_scipys_convolution(rng):
    image, matrix = noise(rng, 20, 30, 1, "float32"), scattered(10, 4, 9)
    exact = ndimage.convolve(image.astype("float64"), matrix, mode="nearest")
    assert_near(
        clvision.convolve(image, matrix=matrix, divisor=1, flip=True), exact, "float32", 0.1
    )


def test_a_weight_of_zero_hides_nan():
    image = np.zeros((5, 5), "float32")
    expected = image.copy()
    image[2, 2] = expected[2, 1] = expected[2, 3] = np.nan
    assert_same(clvision.convolve(image, matrix="-1,0,1"), expected)


@pytest.mark.parametrize(
    ("row", "divisor", "matrix", "expected"),
    [
        ((1, 2, 1), None, [1, 2, 1], 4),
        ((-1, 0, 1), None, [-1, 0, 1], 1),
        ((-1, -2, -1), None, [1, 2, 1], 4),
        ((0.3333, 0.3333, 0.3333), None, [1, 1, 1], 3),
        ((0.1, 0.2, -0.3), None, [1, 2, -3], 10),
        ((1, 2), 0.4, [5, 10, 0], 2),
        ((0, 0, 0), None, [0, 0, 0], 1),
        ((1 / 3, 1 / 7, -10 / 21), None, [1 / 3, 1 / 7, -10 / 21], 1),
    ],
)
def test_the_divisor(row, divisor, matrix, expected):
    weights = Weights.of((row,), divisor)
    assert (weights.matrix.tolist(), weights.divisor) == ([matrix], expected)


def test_products_are_found():
    for matrix in (product(9, 5, 40), product(9, 5, 40) / np.pi):
        weights = Weights.of(matrix.tolist(), 1)
        across, down = weights.factors
        np.testing.assert_allclose(np.outer(down, across), matrix)
        matrix[2, 3] += 1
        assert Weights.of(matrix.tolist(), 1).factors is None


def test_a_matrix_of_zeros_gives_zeros():
    assert_same(clvision.convolve(RAMP, matrix=np.zeros((9, 9))), np.zeros_like(RAMP))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"matrix": "1,2,1/2,4"}, "row 2 has 2 numbers"),
        ({"matrix": "1,2", "divisor": 0}, "cannot be 0"),
        ({"matrix": "1e30", "divisor": 1e-30}, "too large"),
        ({}, "needs --matrix"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(clvision.UsageError, match=message):
        clvision.convolve(RAMP, **options)
