import math

import numpy as np
import pytest

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise


def rounded_length(x, y):
    return (math.isqrt(4 * (int(x) ** 2 + int(y) ** 2)) + 1) // 2


@pytest.mark.parametrize("dtype", ["int16", "int32", *exhaustive("uint8")])
def test_lengths_are_correctly_rounded(rng, dtype):
    bits = 8 * np.dtype(dtype).itemsize
    x, y = (noise(rng, 90, 131, 1, dtype) >> rng.integers(0, bits, (90, 1), dtype) for _ in "xy")
    # The root of k⁴ + k² is as near to a half as any can be.
    y[0] = np.linspace(0, math.isqrt(np.iinfo(dtype).max), 131)
    x[0], x[1, :2], y[1, :2] = y[0] ** 2, np.iinfo(dtype).min, (0, np.iinfo(dtype).min)
    expected = np.vectorize(rounded_length)(x, y).clip(0, np.iinfo(dtype).max)
    assert_same(clvision.magnitude(x, y), expected.astype(dtype))


def test_l1(rng):
    x, y = noise(rng, 9, 70, 1, "int16"), noise(rng, 9, 70, 1, "int16")
    expected = (abs(x.astype(int)) + abs(y.astype(int))).clip(0, 32767).astype("int16")
    assert_same(clvision.magnitude(x, y, norm="l1"), expected)


def test_floats_neither_overflow_nor_vanish():
    scales = np.array([[1e-30, 1e-12, 0, 1, 1e25, 5e37, np.inf, np.nan]], "float32")
    np.testing.assert_allclose(clvision.magnitude(3 * scales, -4 * scales), 5 * scales, 3e-7)


@pytest.fixture
def gradients():
    y, x = np.mgrid[-60:61, -60:61].astype("int16")
    return x, y, np.degrees(np.arctan2(y, x, dtype="float64"))


def test_phase_in_256ths(gradients):
    x, y, degrees = gradients
    assert_same(clvision.phase(x, y), (np.floor(degrees * 256 / 360 + 0.5) % 256).astype("uint8"))


def test_unsigned_phase(gradients):
    x, y, degrees = gradients
    degrees = np.where(degrees < 0, degrees + 180, degrees).round(9)
    assert_same(clvision.phase(x, y, unsigned=True), np.floor(degrees + 0.5).astype("uint8"))
    assert_same(clvision.phase(x, y, unsigned=True, rounding="truncate"), degrees.astype("uint8"))


def test_phase_in_degrees(gradients):
    x, y, degrees = gradients
    np.testing.assert_allclose(clvision.phase(x, y, to="f32"), degrees % 360, 0, 1e-4)
