import cv2
import numpy as np
import pytest

import clvision
from tests.ops.features.pictures import khronos, local_maxima, texture
from tests.support.images import SIZES, assert_same, needs_public_data, noise

RING = [(0, -3), (1, -3), (2, -2), (3, -1), (3, 0), (3, 1), (2, 2), (1, 3)]
RING += [(-dx, -dy) for dx, dy in RING]


def by_definition(image, threshold, suppress):
    height, width = image.shape
    if min(height, width) < 7:
        return []
    wide = image.astype("int64")
    ring = [wide[3 + dy : height - 3 + dy, 3 + dx : width - 3 + dx] for dx, dy in RING]
    change = np.array(ring * 2) - wide[3:-3, 3:-3]
    arcs = [(sign * change[n : n + 9]).min(axis=0) for n in range(16) for sign in (1, -1)]
    margin = np.pad(np.max(arcs, axis=0), 3)
    margin[margin <= threshold] = 0
    y, x = np.nonzero((margin > 0) & (local_maxima(margin) | (not suppress)))
    return list(zip(x.tolist(), y.tolist(), (margin[y, x] - 1).tolist(), strict=True))


def listed(table):
    return table[["x", "y", "strength"]].tolist()


def opencv(image, threshold, suppress):
    points = cv2.FastFeatureDetector_create(threshold, suppress).detect(image)
    return [(int(p.pt[0]), int(p.pt[1]), int(p.response)) for p in points]


@pytest.mark.parametrize(("dtype", "threshold"), [("uint8", 20), ("uint8", 0), ("int16", 9000)])
def test_corners_and_strengths_follow_the_definition(rng, dtype, threshold):
    for size in (*SIZES, (7, 7), (40, 35), (37, 200)):
        image = noise(rng, *size, dtype=dtype)
        for suppress in (False, True):
            table = clvision.fast(image, threshold=threshold, no_nms=not suppress)
            assert listed(table) == by_definition(image, threshold, suppress), (size, suppress)


def test_it_agrees_with_opencv_which_drops_ties(rng):
    image = (texture(rng, 120, 170, 1.2) // 8 * 8).astype("uint8")
    every = clvision.fast(image, threshold=15, no_nms=True)
    assert every[["x", "y"]].tolist() == [point[:2] for point in opencv(image, 15, False)]
    assert set(listed(clvision.fast(image, threshold=15))) > set(opencv(image, 15, True)) != set()


def test_max_keeps_the_strongest_with_ties_in_raster_order_and_reports_the_total():
    image = np.zeros((40, 40), "uint8")
    image[5:35:6, 5:35:6] = 100
    image[29, 11] = 200
    with pytest.warns(clvision.ClvisionWarning, match="found 25 corners and kept the 3 strongest"):
        table = clvision.fast(image, max=3)
    assert table.tolist() == [
        (x, y, strength, 0, 0, 1, 0) for x, y, strength in ((5, 5, 99), (11, 5, 99), (11, 29, 199))
    ]


def test_a_threshold_beyond_the_type_finds_nothing(rng):
    assert len(clvision.fast(noise(rng, 30, 30), threshold=256 + 20)) == 0


def test_a_region_is_searched_alone_and_keeps_the_images_coordinates(rng):
    image = noise(rng, 90, 70)
    expected = [(x + 9, y + 5, s) for x, y, s in by_definition(image[5:80, 9:50], 20, True)]
    for budget in (None, "6K"):
        assert listed(clvision.fast(image, roi="41x75+9+5", max_memory=budget)) == expected


def test_draw_puts_a_cross_on_each_corner():
    image = np.zeros((20, 30), "uint8")
    image[8, 12] = 90
    expected = np.zeros((20, 30, 3), "uint8")
    expected[8, 9:16, 1] = expected[5:12, 12, 1] = 224
    assert_same(clvision.fast(image, draw=True).image, expected)


@needs_public_data
@pytest.mark.parametrize(
    ("name", "threshold", "counts"),
    [
        ("lena", 10, (9895, 2756)),
        ("lena", 80, (38, 17)),
        ("optflow_00", 10, (1871, 295)),
        ("optflow_00", 80, (87, 30)),
    ],
)
def test_counts_on_the_khronos_inputs(name, threshold, counts):
    image = khronos(f"{name}.bmp")
    every, peaks = (clvision.fast(image, threshold=threshold, no_nms=no) for no in (True, False))
    assert (len(every), len(peaks)) == counts
    assert every[["x", "y"]].tolist() == [point[:2] for point in opencv(image, threshold, False)]
    assert set(listed(peaks)) >= set(opencv(image, threshold, True))
