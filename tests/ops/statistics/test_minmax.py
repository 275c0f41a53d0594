import numpy as np
import pytest

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import SIZES


def expected(image, most, left=0, top=0):
    rows = []
    for channel, plane in enumerate(np.atleast_3d(image).transpose(2, 0, 1)):
        for name, value in (("min", np.nanmin(plane)), ("max", np.nanmax(plane))):
            places = np.argwhere(plane == value)
            rows += [
                (channel, name, value, len(places), x + left, y + top) for y, x in places[:most]
            ]
    return rows


@pytest.mark.parametrize("dtype", ["uint8", "float32", *exhaustive("int16")])
def test_values_counts_and_locations(rng, dtype):
    for index, size in enumerate((*SIZES, (2, 33000))):
        channels = index % 4 + 1
        image = rng.integers(-3 * (dtype != "uint8"), 9, (*size, channels)).astype(dtype)
        for most in (1, 5, 10**6):
            assert clvision.minmax(image, locations=most).tolist() == expected(image, most)


def test_across_tiles_and_in_a_region(rng):
    image = rng.integers(5, 200, (300, 200), "uint8")
    image[[120, 121, 290], [150, 30, 40]] = 255
    table = clvision.minmax(image, locations=20, roi="170x280+20+15", max_memory="20K")
    assert table.tolist() == expected(image[15:295, 20:190], 20, 20, 15)


def test_nan_is_passed_over():
    image = np.float32([[np.nan, -0.0, np.inf, 0.0]])
    assert clvision.minmax(image, locations=9).tolist() == expected(image, 9)
    assert len(clvision.minmax(np.full((3, 3), np.nan, "float32"))) == 0


def test_drawing_marks_both():
    image = np.full((30, 40), 100, "uint8")
    image[8, 9], image[20, 30] = 0, 255
    picture = clvision.minmax(image, draw=True).image
    assert (picture[8, 9].argmax(), picture[20, 30].argmax()) == (2, 0)
    assert picture[0, 0].tolist() == [100] * 3
