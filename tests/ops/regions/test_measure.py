import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.ops.regions.shapes import as_bytes, disks, masks
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise

SHAPE = ("label", "area", "x", "y", "left", "top", "width", "height")
INTENSITY = ("min", "max", "mean", "stddev", "sum")


def shapes(labels):
    rows = []
    for label in np.unique(labels[labels > 0]):
        y, x = np.nonzero(labels == label)
        box = x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1
        rows.append((label, len(x), x.mean(), y.mean(), *box))
    return rows


def test_a_mask_is_labelled_and_measured(rng, either_schedule, long_gpu_build):
    for mask in masks(rng):
        table = clvision.measure(mask)
        assert table.dtype.names == SHAPE
        assert table.tolist() == shapes(ndimage.label(mask, np.ones((3, 3)))[0])


@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        ("uint16", [0, 1, 2, 700]),
        ("uint32", [0, 5, 2**31, 2**32 - 1]),
        *exhaustive(("int16", [-3, 0, 4, 32767])),
    ],
)
def test_labels_may_touch_have_gaps_and_lie_in_pieces(rng, dtype, names):
    labels = rng.choice(np.array(names, dtype), (45, 101))
    assert clvision.measure(labels).tolist() == shapes(labels)


def test_many_scattered_labels(rng):
    labels = noise(rng, 40, 70, dtype="uint32")
    assert clvision.measure(labels).tolist() == shapes(labels)


def test_what_counts_as_a_mask():
    def count(value, dtype, **options):
        return len(clvision.measure(np.array([[value, 0, value]], dtype), **options))

    assert count(1, "uint8") == count(255, "uint16") == count(65535, "uint16") == 2
    assert count(1, "uint16") == count(1, "uint32") == count(255, "uint8", objects="labels") == 1
    assert count(7, "uint16", objects="mask") == 2
    assert count(255, "uint8", invert=True) == 1
    assert len(clvision.measure(np.eye(3, dtype=bool), connectivity=4)) == 3
    with pytest.raises(clvision.ImageError, match="--connectivity has no use with labels"):
        count(7, "uint16", connectivity=4)


def test_a_million_objects():
    mask = np.zeros((2000, 2000), bool)
    mask[::2, ::2] = True
    table = clvision.measure(mask)
    assert_same(table["label"], np.arange(1, 10**6 + 1))
    assert (table["area"] == 1).all()
    assert np.array_equal([table["y"], table["x"]], np.nonzero(mask))


def test_sums_beyond_32_bits():
    [row] = clvision.measure(np.ones((40, 30000), bool), np.full((40, 30000), 65535, "uint16"))
    assert (row["x"], row["y"], row["sum"], row["stddev"]) == (14999.5, 19.5, 65535 * 1200000, 0)


@pytest.mark.parametrize("dtype", ["uint16", "float32", *exhaustive("int32")])
def test_intensities(rng, dtype):
    labels, image = rng.integers(0, 9, (50, 99), "uint32"), noise(rng, 50, 99, dtype=dtype)
    if dtype == "float32":
        image *= np.float32(10.0) ** (10 * labels.astype("float32") - 50)
    table = clvision.measure(labels, image)
    assert table.dtype.names == SHAPE + INTENSITY
    for row in table:
        values = image[labels == row["label"]].astype("float64")
        error = np.abs(values).max() * 2**-30 * (dtype == "float32")
        assert (row["min"], row["max"]) == (values.min(), values.max())
        assert abs(row["sum"] - values.sum()) <= error * len(values)
        assert row["mean"] == pytest.approx(values.mean(), rel=1e-14, abs=error)
        assert row["stddev"] == pytest.approx(values.std(), rel=1e-12, abs=error)


def test_values_that_are_not_finite():
    nan, inf = np.nan, np.inf
    image = np.array([[1, nan, 3], [nan] * 3, [1, inf, 2], [-inf, 0, inf]], "float32")
    table = clvision.measure(np.arange(1, 5, dtype="uint32").repeat(3).reshape(4, 3), image)
    expected = [
        (1, 3, 2, 1, 4),
        (nan, nan, nan, nan, 0),
        (1, inf, inf, nan, inf),
        (-inf, inf, nan, nan, nan),
    ]
    np.testing.assert_array_equal(table[list(INTENSITY)].tolist(), expected)


def test_a_region_keeps_the_images_coordinates():
    mask = disks(60, 120, (20, 20, 9), (90, 35, 12))
    [row] = clvision.measure(mask, roi="50x40+70+15").tolist()
    assert row == (1, mask[:, 60:].sum(), 90, 35, 78, 23, 25, 25)


def test_drawing_shows_outlines_and_boxes():
    mask = disks(50, 90, (20, 20, 9), (60, 25, 14))
    picture = np.asarray(clvision.measure(mask, draw=True).image)
    boxes = np.zeros_like(mask)
    for rows, columns in ndimage.find_objects(ndimage.label(mask)[0]):
        boxes[rows, columns] = True
    expected = np.dstack([as_bytes(mask)] * 3)
    expected[boxes & ~ndimage.binary_erosion(boxes)] = 255, 208, 0
    expected[mask & ~ndimage.binary_erosion(mask)] = 0, 224, 0
    assert_same(picture, expected)
