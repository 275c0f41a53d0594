import numpy as np
import pytest
from scipy import ndimage
from skimage import segmentation

import clvision
from tests.ops.regions.shapes import spiral
from tests.support.command import load, save


def scattered(rng, shape, count):
    markers = np.zeros(shape, "int32")
    markers.flat[rng.choice(markers.size, count, replace=False)] = rng.permutation(count) + 2
    return markers


def test_it_equals_scikit_image_where_no_two_values_are_equal(rng, either_schedule):
    for shape, sigma in (((1, 70), 0), ((70, 1), 0), ((33, 65), 0), ((150, 201), 3)):
        order = ndimage.gaussian_filter(rng.normal(size=shape), sigma).ravel().argsort()
        image = (order.argsort().reshape(shape) - 500).astype("float32")
        markers = scattered(rng, shape, 12)
        for invert in (False, True):
            found = clvision.watershed(image, markers=markers, invert=invert)
            expected = segmentation.watershed(-image if invert else image, markers)
            np.testing.assert_array_equal(found, expected)


def test_level_ground_goes_to_the_nearest_marker(rng):
    markers = scattered(rng, (90, 130), 9)
    found = clvision.watershed(np.full(markers.shape, 7, "float32"), markers=markers)
    y, x = np.indices(markers.shape)
    places = np.array([(0, 0), (0, 0), *(np.argwhere(markers == n)[0] for n in range(2, 11))])
    steps = abs(y - places[found, 0]) + abs(x - places[found, 1])
    np.testing.assert_array_equal(steps, ndimage.distance_transform_cdt(markers == 0, "taxicab"))


def test_water_follows_a_long_valley_before_it_crosses_nan():
    valley = spiral(101)
    markers = np.zeros(valley.shape, "int32")
    markers[0, 0], markers[49, 50] = 2, 3
    image = np.where(valley, np.float32(0), np.float32("nan"))
    assert valley[0, 0] and not valley[49, 50]
    assert (clvision.watershed(image, markers=markers)[valley] == 2).all()
    assert not clvision.watershed(image, markers=markers * 0).any()


def test_markers_on_the_command_line(cli, rng):
    image = rng.permutation(1200).reshape(30, 40).astype("float32")
    markers = scattered(rng, image.shape, 5)
    save("in.tif", image)
    save("markers.tif", markers)
    cli("watershed --markers markers.tif in.tif out.tif")
    np.testing.assert_array_equal(load("out.tif"), segmentation.watershed(image, markers))
    assert "not both" in cli("watershed --markers markers.tif --depth 2 in.tif o.tif", 2).err
    cli("watershed --markers markers.tif --with markers.tif in.tif o.tif", 2)
    with pytest.raises(clvision.ImageError, match="integers as markers"):
        clvision.watershed(image, markers=image)
