"""Pictures for tests: seeded noise, the project's samples, and the public files."""

from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "sample_images"
PUBLIC = ROOT.parent / "shared" / "data"

TYPES = ("uint8", "uint16", "int16", "uint32", "int32", "float32")
FILTER_TYPES = ("uint8", "uint16", "int16", "float32")
BORDERS = ("replicate", "constant", "reflect", "reflect101", "wrap")
# (height, width): one pixel, smaller than a window, and either side of each vector's length.
SIZES = ((1, 1), (2, 3), (7, 1), (5, 15), (3, 16), (9, 17), (4, 32), (6, 33), (13, 67), (11, 131))

_PAD_MODES = {"replicate": "edge", "reflect": "symmetric", "reflect101": "reflect", "wrap": "wrap"}

needs_public_data = pytest.mark.skipif(not PUBLIC.is_dir(), reason=f"no test data in {PUBLIC}")


def noise(rng, height, width, channels=1, dtype="uint8"):
    """Over the type's whole range; floats over -1000..1000. One channel is (H, W)."""
    shape = (height, width) if channels == 1 else (height, width, channels)
    if np.dtype(dtype).kind == "f":
        return rng.uniform(-1000, 1000, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def padded(image, rows, columns, border, value=0):
    """`image` with `rows` and `columns` (one number, or before and after) under a border rule."""
    sides = [np.broadcast_to(rows, 2), np.broadcast_to(columns, 2), (0, 0)][: image.ndim]
    if border != "constant":
        return np.pad(image, sides, _PAD_MODES[border])
    result = np.pad(image, sides)
    result[np.pad(np.zeros(image.shape[:2], bool), sides[:2], constant_values=True)] = value
    return result


def assert_same(actual, expected, context=""):
    """Equal in shape, type and every value; NaN equals NaN."""
    np.testing.assert_array_equal(np.asarray(actual), expected, err_msg=str(context), strict=True)


def ramps(height=48, width=64):
    """A smooth colour picture with no symmetry, for lossy formats and for turns."""
    y, x = np.mgrid[:height, :width]
    return np.dstack([x * 255 // width, y * 255 // height, 200 - x - y]).astype("uint8")


def assert_near(actual, expected, levels):
    assert np.shape(actual) == np.shape(expected)
    assert np.abs(np.asarray(actual, "float64") - expected).max() <= levels
