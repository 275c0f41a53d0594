import math
from fractions import Fraction

import numpy as np
import pytest

import clvision
from tests.support.devices import EXHAUSTIVE
from tests.support.images import SIZES, TYPES, noise


def check(table, image):
    """Against Python's exact fractions."""
    planes = np.atleast_3d(image).reshape(-1, len(table)).T.tolist()
    for channel, (row, plane) in enumerate(zip(table, planes, strict=True)):
        values = [Fraction(value) for value in plane]
        mean = sum(values) / len(values)
        variance = sum((value - mean) ** 2 for value in values) / len(values)
        assert (row["channel"], row["min"], row["max"]) == (channel, min(plane), max(plane))
        assert row["sum"].item() == (float if image.dtype.kind == "f" else int)(sum(values))
        assert row["mean"] == float(mean)
        assert row["stddev"] == pytest.approx(math.sqrt(variance), rel=1e-15)


@pytest.mark.parametrize("dtype", TYPES if EXHAUSTIVE else ["uint8", "int16", "uint32", "float32"])
def test_sums_are_exact(rng, dtype):
    for size in SIZES:
        for channels in (1, 2, 3, 4):
            image = noise(rng, *size, channels, dtype)
            check(clvision.stats(image), image)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((4200, 4200), "uint8"),
        ((70000, 1, 4), "uint8"),
        ((3, 70001, 4), "uint16"),
        ((900, 901), "uint32"),
    ],
)
def test_the_highest_value_overflows_nothing(shape, dtype):
    top = np.iinfo(dtype).max
    for row in clvision.stats(np.full(shape, top, dtype)):
        assert (row["sum"].item(), row["mean"], row["stddev"]) == (
            top * shape[0] * shape[1],
            top,
            0,
        )


@pytest.mark.parametrize("scale", [1e-42, 1e-30, 1, 1e30])
def test_a_small_spread_on_a_large_float_does_not_cancel(rng, scale):
    image = ((1e6 + rng.normal(size=(9, 70))) * scale).astype("float32")
    check(clvision.stats(image), image)


def test_float_sums_do_not_depend_on_tiling(rng):
    image = (rng.normal(size=(200, 90)) * 10.0 ** rng.uniform(-20, 20, (200, 90))).astype("float32")
    whole = clvision.stats(image)
    assert whole.tobytes() == clvision.stats(image, max_memory="20K").tobytes()
    assert whole["sum"][0] == pytest.approx(math.fsum(image.ravel().tolist()), rel=1e-11)


def test_nan_and_infinity():
    nan, inf = np.nan, np.inf
    image = np.array([[[1, nan, inf, inf], [nan, nan, 2, -inf], [3, nan, 2, 0]]], "float32")
    np.testing.assert_array_equal(
        clvision.stats(image)[["min", "max", "mean", "stddev", "sum"]].tolist(),
        [
            (1, 3, 2, 1, 4),
            (nan, nan, nan, nan, 0),
            (2, inf, inf, nan, inf),
            (-inf, inf, *[nan] * 3),
        ],
    )


def test_alpha_counts_and_a_region_limits(rng):
    image = noise(rng, 20, 70, 4)
    check(clvision.stats(clvision.Image(image, alpha=True), roi="35x5+30+3"), image[3:8, 30:65])


def test_only_the_valid_region_is_seen():
    image = clvision.Image(np.full((9, 40), 7, "uint8"))
    [row] = clvision.stats(clvision.dilate(image, border="undefined"))
    assert (row["min"], row["sum"]) == (7, 7 * 7 * 38)
    [row] = clvision.stats(
        clvision.dilate(clvision.Image(np.ones((2, 2), "uint8")), border="undefined")
    )
    assert row["sum"] == 0 and np.isnan(row["mean"])
