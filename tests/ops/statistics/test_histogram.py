from fractions import Fraction

import numpy as np
import pytest

import clvision
from tests.support.images import SIZES, assert_same, noise


def expected(image, bins, offset, span):
    planes = np.atleast_3d(image).transpose(2, 0, 1).reshape(np.atleast_3d(image).shape[2], -1)
    places = (planes.astype("int64") - offset) * bins // span
    return np.concatenate([np.bincount(p[(p >= 0) & (p < bins)], minlength=bins) for p in places])


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "uint32"])
def test_whole_numbers_by_the_definition(rng, dtype):
    lowest, count = np.iinfo(dtype).min, 1 << np.iinfo(dtype).bits
    for index, size in enumerate((*SIZES, (300, 701))):
        image = noise(rng, *size, index % 4 + 1, dtype)
        assert_same(clvision.histogram(image)["count"], expected(image, 256, lowest, count))
        for bins, offset, span in (
            (1, lowest, count),
            (7, 10, count // 3),
            (1000, -count, 3 * count + 1),
            (65536, lowest, count),
        ):
            table = clvision.histogram(image, bins=bins, offset=offset, range=span)
            assert_same(table["count"], expected(image, bins, offset, span), (size, bins))


def test_rows_say_where_each_bin_begins():
    table = clvision.histogram(np.arange(20, dtype="uint8")[None], bins=3, offset=5, range=10)
    assert table.tolist() == [(0, 0, 5, 4), (0, 1, 9, 3), (0, 2, 12, 3)]


def test_floats_at_the_edges():
    edges = np.float32([0, 0.1, 0.3, 0.7, 0.9, 1])
    values = np.concatenate([edges, np.nextafter(edges, 2), np.nextafter(edges, -2)])
    inside = [min(int(Fraction(v) * 10), 9) for v in values.tolist() if 0 <= v <= 1]
    image = np.float32([[*values, np.nan, -np.nan, np.inf, -np.inf]])
    assert_same(clvision.histogram(image, bins=10, range=1)["count"], np.bincount(inside))
    assert clvision.histogram(np.float32([[-0.0]]))["count"][0] == 1


def test_floats_as_numpy(rng):
    image = noise(rng, 400, 131, 1, "float32")
    table = clvision.histogram(image, bins=37, offset=-700.5, range=1500, max_memory="450K")
    assert_same(table["count"], np.histogram(image.astype("float64"), 37, (-700.5, 799.5))[0])


def test_values_beyond_the_default_range_get_a_notice():
    with pytest.warns(UserWarning, match="--offset and --range"):
        assert clvision.histogram(np.float32([[0.5, 7]]))["count"].sum() == 1


@pytest.mark.parametrize(
    ("options", "message"), [({"offset": 300}, "add --range"), ({"range": 2.5}, "integers")]
)
def test_ranges_that_make_no_sense(options, message):
    with pytest.raises(clvision.ImageError, match=message):
        clvision.histogram(np.zeros((2, 2), "uint8"), **options)


def test_plot():
    plot = clvision.histogram(np.uint8([[3, 3, 3, 3, 200]]), draw=True).image
    heights = np.zeros(512, "int64")
    heights[6:8], heights[400:402] = 256, 64
    assert_same((plot[..., 0] < 255).sum(axis=0), heights)
    assert plot[-1, 400, 0] < plot[0, 400, 0]


def test_the_bins_of_a_mean_reach_the_white_of_its_frames(rng):
    frames = rng.integers(0, 256, (2, 9, 40, 1), dtype="uint8")
    counts = clvision.Pipeline().project().histogram()(frames)["count"]
    assert_same(counts, np.histogram(frames.mean(0), 256, (0, 255))[0])
