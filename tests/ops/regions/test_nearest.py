import numpy as np
import pytest
from scipy import ndimage
from skimage.segmentation import expand_labels

import clvision
from tests.ops.regions.shapes import disks, masks, painted
from tests.ops.variants import only_exhaustive
from tests.support.devices import covering
from tests.support.images import assert_same, noise


def squares(mask):
    nearest = ndimage.distance_transform_edt(mask, return_distances=False, return_indices=True)
    return ((nearest - np.indices(mask.shape)) ** 2).sum(axis=0)


def far_reaching(rng):
    """Masks whose nearest background is many words and bands away."""
    yield rng.random((300, 700)) > 0.0001
    yield disks(401, 401, (200, 200, 199))
    yield ~np.eye(200, 500, 100, dtype=bool)
    corner = np.ones((130, 4500), bool)
    corner[-1, -1] = False
    yield corner


def test_distances_equal_scipys(rng, either_schedule, long_gpu_build):
    for mask in (*masks(rng), *far_reaching(rng)):
        if not mask.all():
            exact = squares(mask)
            assert_same(clvision.distance(mask), np.sqrt(exact.astype("float32")))
            assert_same(clvision.distance(~mask, invert=True, squared=True), exact.astype("uint32"))


def test_pixels_that_are_not_square_are_as_scipys_sampling(rng, either_schedule, long_gpu_build):
    for mask in (*masks(rng), *far_reaching(rng)):
        for spacing in ((2, 0.5), (3e-9, 3.001e-9)):
            image = clvision.Image(mask, spacing=spacing, unit="m")
            expected = ndimage.distance_transform_edt(mask, sampling=spacing)
            found = clvision.distance(image, units=True)
            np.testing.assert_allclose(found, np.inf if mask.all() else expected, rtol=1e-6)


def test_no_background_is_infinitely_far():
    solid = np.ones((30, 70), "uint8")
    assert_same(clvision.distance(solid), np.full(solid.shape, np.inf, "float32"))
    assert_same(clvision.distance(solid, squared=True), np.full(solid.shape, 2**32 - 1, "uint32"))


def test_squares_beyond_32_bits():
    mask = np.ones((3, 70000), bool)
    mask[1, 5] = False
    y, x = np.indices(mask.shape)
    exact = (x - 5) ** 2 + (y - 1) ** 2
    assert_same(clvision.distance(mask), np.sqrt(exact.astype("float32")))
    assert_same(clvision.distance(mask, squared=True), exact.clip(0, 2**32 - 1).astype("uint32"))


@only_exhaustive
def test_any_value_but_zero_is_object(rng):
    mask = rng.random((30, 99)) < 0.95
    assert_same(clvision.distance(painted(rng, mask, "float32")), clvision.distance(mask))


@pytest.mark.parametrize("distance", [0, 1, 1.5, 13**0.5, 6, 45, 10**6])
def test_labels_expand_as_in_scikit_image(rng, either_schedule, long_gpu_build, distance):
    for mask in (*masks(rng), rng.random((150, 400)) < 0.0005):
        labels = noise(rng, *mask.shape) * mask
        expected = expand_labels(labels, distance) if labels.any() else labels
        assert_same(clvision.expand_labels(labels, distance=distance), expected)


@pytest.mark.parametrize(("dtype", "channels"), covering(["uint32", "uint8"], [3, 1]))
def test_whole_pixels_expand(rng, dtype, channels):
    palette = np.diag([9, np.iinfo(dtype).max, 1]).astype(dtype)
    palette = np.vstack([np.zeros(3, dtype), palette])
    palette = palette if channels == 3 else palette.max(axis=1)
    classes = rng.integers(1, 4, (50, 77)) * (rng.random((50, 77)) < 0.02)
    grown = clvision.expand_labels(palette[classes], distance=4)
    assert_same(grown, palette[expand_labels(classes, 4)])
