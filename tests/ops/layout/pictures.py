"""Pictures whose alpha has every kind of value, and their values as fractions of white."""

import itertools

import numpy as np
import pytest

import clvision
from tests.support.devices import EXHAUSTIVE
from tests.support.images import TYPES


def each_form(*usual, channels=(1, 2, 3, 4)):
    """Runs a test for these types and channel counts; with CLVISION_TEST_ALL, for all."""
    forms = list(itertools.product(TYPES, channels)) if EXHAUSTIVE else usual
    return pytest.mark.parametrize(("dtype", "channels"), forms)


def white_of(dtype):
    return 1.0 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max


def picture(rng, height, width, channels=4, dtype="uint8"):
    """(H, W, C), from 0 to white. Alpha is often 0, and often opaque."""
    values = rng.random((height, width, channels))
    if channels % 2 == 0:
        values[..., -1] = (values[..., -1] * 1.6 - 0.3).clip(0, 1)
    values = values * white_of(dtype)
    return (values if np.dtype(dtype).kind == "f" else values.round()).astype(dtype)


def image_of(pixels):
    return clvision.Image(pixels, alpha=pixels.shape[-1] % 2 == 0)


def fractions(image):
    """As float64 RGBA from 0 to 1."""
    pixels = np.atleast_3d(np.asarray(image))
    values, channels = pixels / np.float64(white_of(pixels.dtype)), pixels.shape[2]
    alpha = values[..., -1] if channels % 2 == 0 else np.ones(values.shape[:2])
    return np.dstack([values[..., [0, 1, 2] if channels > 2 else [0, 0, 0]], alpha])


def assert_rounded(image, expected, context=""):
    """`image` is the RGBA fractions `expected`, as near as its type or f32 can be."""
    dtype = np.asarray(image).dtype
    step = 0 if dtype.kind == "f" else 0.5 / white_of(dtype)
    np.testing.assert_allclose(fractions(image), expected, 0, step + 1e-6, err_msg=str(context))
