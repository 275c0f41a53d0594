"""Volumes to test on, as (depth, height, width)."""

import numpy as np
from scipy import ndimage

import clvision

SCIPY_MODES = {
    "replicate": "nearest",
    "constant": "constant",
    "reflect": "reflect",
    "reflect101": "mirror",
    "wrap": "wrap",
}
SHAPE = (9, 21, 75)


def noise(rng, dtype="uint16", shape=SHAPE):
    if dtype == "float32":
        return rng.normal(0, 100, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def blobs(rng, shape=SHAPE, share=0.3, sigma=1.0):
    smooth = ndimage.gaussian_filter(rng.random(shape), sigma)
    return np.where(smooth > np.quantile(smooth, 1 - share), 255, 0).astype("uint8")


def balls(shape, *placed, spacing=(1, 1, 1)):
    """A mask of (z, y, x, radius), with the radius in the unit of `spacing`."""
    places = np.indices(shape).T
    inside = [r >= np.linalg.norm((places - at) * spacing, axis=-1).T for *at, r in placed]
    return np.any(inside, axis=0).astype("uint8") * 255


def calibrated(volume, spacing=(2.0, 0.5, 0.25), **more):
    return clvision.Image(volume, axes="zyx", spacing=spacing, unit="um", **more)


def same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)
