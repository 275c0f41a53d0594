"""Geometry in volumes, and how the spacing follows it."""

import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.volumes.support import SHAPE, calibrated, noise, same

pytestmark = pytest.mark.usefixtures("either_schedule")
NUMPY_MODES = {"replicate": "edge", "reflect": "symmetric", "reflect101": "reflect"}


def test_crop(rng):
    volume = noise(rng)
    same(clvision.crop(volume, region="30x5x4+7+2+3", volume=True), volume[3:7, 2:7, 7:37])
    same(clvision.crop(volume, region=(7, 2, 3, 30, 5, 4), volume=True), volume[3:7, 2:7, 7:37])
    same(clvision.crop(volume, region="30x5+7+2", volume=True), volume[:, 2:7, 7:37])
    same(clvision.crop(volume, size=5, volume=True), volume[2:7, 8:13, 35:40])
    for region in ("30x5x4+7+2+6", "30x20x4+7+2+3"):
        with pytest.raises(clvision.ImageError, match="does not lie inside"):
            clvision.crop(volume, region=region, volume=True)


@pytest.mark.parametrize("border", ["constant", "wrap", *NUMPY_MODES])
def test_pad(rng, border):
    volume, mode = noise(rng, shape=(3, 4, 5)), NUMPY_MODES.get(border, border)
    same(clvision.pad(volume, by=2, border=border, volume=True), np.pad(volume, 2, mode))
    padded = clvision.pad(volume, by="1,2,3,4,5,8", border=border, volume=True)
    same(padded, np.pad(volume, [(5, 8), (1, 3), (4, 2)], mode))
    padded = clvision.pad(volume, size="5x6x7", border=border, volume=True)
    same(padded, np.pad(volume, [(2, 2), (1, 1), (0, 0)], mode))


@pytest.mark.parametrize(("axis", "axes"), [("x", 2), ("y", 1), ("z", 0), ("both", (1, 2))])
def test_flip(rng, axis, axes):
    volume = noise(rng)
    same(clvision.flip(volume, axis=axis, volume=True), np.flip(volume, axes))


def test_shrinking_takes_the_mean(rng):
    volume = noise(rng, shape=(9, 20, 72))
    mean = volume.reshape(3, 3, 10, 2, 18, 4).mean(axis=(1, 3, 5))
    assert abs(clvision.resize(volume, size="18x10x3", volume=True) - mean).max() < 0.51


@pytest.mark.parametrize(("interpolation", "order"), [("nearest", 0), ("bilinear", 1)])
def test_enlarging(rng, interpolation, order):
    volume = noise(rng, "float32")
    expected = ndimage.zoom(volume, 3, order=order, mode="nearest", grid_mode=True)
    larger = clvision.resize(volume, scale=3, interpolation=interpolation, volume=True)
    np.testing.assert_allclose(larger, expected, atol=1e-3)


def test_spacing_follows(rng):
    image = calibrated(noise(rng))
    cubes = clvision.resize(image, size="100%x200%x800%", volume=True)
    assert (cubes.shape, cubes.spacing) == ((72, 42, 75), (0.25, 0.25, 0.25))
    assert clvision.resize(image, size="25x7", volume=True).spacing == (2, 1.5, 0.75)
    assert clvision.crop(image, size="5x2x4um", volume=True).shape == (2, 4, 20)


def test_a_formula_counts_rows_within_a_slice():
    rows = clvision.expr(np.zeros(SHAPE, "uint8"), "y + height", volume=True)
    same(rows, (np.indices(SHAPE)[1] + SHAPE[1]).astype("uint8"))
