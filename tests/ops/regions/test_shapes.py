import numpy as np
import pytest
from scipy import ndimage
from skimage import measure

import clvision
from tests.ops.regions.shapes import as_bytes, disks, spiral
from tests.support.images import assert_same

NAMES = (
    *("perimeter", "eccentricity", "solidity", "orientation"),
    *("axis_major_length", "axis_minor_length", "feret_diameter_max"),
)


def blobs(rng):
    return ndimage.label(ndimage.gaussian_filter(rng.normal(size=(90, 131)), 2) > 0.05)[0]


def labellings(rng):
    yield blobs(rng)
    yield ndimage.label(rng.random((30, 70)) < 0.35, np.ones((3, 3)))[0]
    # Labels that touch each other, and labels in many parts with empty rows between.
    yield rng.integers(1, 4, (20, 67))
    yield rng.integers(1, 30, (60, 99)) * (rng.random((60, 99)) < 0.02)
    yield spiral(37) * 5
    yield disks(70, 96, (40, 30, 25), (95, 69, 20))
    yield np.ones((1, 1))


def test_the_columns_equal_scikit_images(rng, either_schedule, long_gpu_build):
    for labels in labellings(rng):
        labels = labels.astype("int32")
        table = clvision.measure(labels, objects="labels", columns=NAMES)
        expected = measure.regionprops_table(labels, properties=NAMES)
        assert table.dtype.names[-len(NAMES) :] == NAMES
        for name in set(NAMES) - {"orientation"}:
            np.testing.assert_allclose(table[name], expected[name], 1e-9, 1e-6, err_msg=name)
        # Angles half a turn apart are the same, and a round object has none.
        turn = np.sin(table["orientation"] - expected["orientation"])
        assert (abs(turn) * table["eccentricity"] < 1e-6).all()


def test_orientation_at_the_ends_of_its_range():
    shapes = np.ones((1, 9)), np.ones((9, 1)), np.eye(9), np.eye(9)[::-1], np.ones((4, 4))
    for shape in shapes:
        [found] = clvision.measure(shape > 0, columns="orientation")["orientation"]
        assert found == pytest.approx(measure.regionprops(shape.astype(int))[0].orientation)


def test_axes_of_an_object_whose_moments_pass_64_bits():
    [row] = clvision.measure(np.ones((2, 300_000), bool), columns="axis_major_length")
    assert row["axis_major_length"] == pytest.approx(4 * np.arange(300_000).std(), rel=1e-12)


def test_on_border_is_of_the_image_or_the_region(rng):
    labels = blobs(rng)
    for roi, seen in ((None, labels), ("60x50+7+9", labels[9:59, 7:67])):
        table = clvision.measure(labels, columns="on_border", roi=roi)
        edge = np.concatenate([seen[0], seen[-1], seen[:, 0], seen[:, -1]])
        assert table["on_border"].tolist() == np.isin(table["label"], edge).tolist()


def test_no_objects_give_the_columns_and_no_rows():
    table = clvision.measure(np.zeros((5, 5), bool), columns=NAMES)
    assert len(table) == 0 and table.dtype.names[-1] == NAMES[-1]


def test_keep_leaves_what_passes_as_it_was(rng, either_schedule, long_gpu_build):
    labels = blobs(rng)
    values = rng.integers(0, 200, labels.shape, "uint8")
    passing = [
        each.label
        for each in measure.regionprops(labels, values)
        if (each.area > 50 and each.solidity > 0.8) or each.intensity_mean < 90
    ]
    assert 0 < len(passing) < labels.max()
    where, kept = "area > 50 and solidity > 0.8 or mean < 90", np.isin(labels, passing)
    assert_same(clvision.keep(labels, values, where=where), labels * kept)
    mask = as_bytes(labels > 0)
    assert_same(clvision.keep(mask, values, where=where, connectivity=4), as_bytes(kept))
    assert_same(clvision.keep(labels, where="1"), labels)
    assert not clvision.keep(labels, where="sqrt(-area)").any()
    assert_same(
        clvision.keep(labels, where="label % 2 == max(0, x < 0)"), labels * (labels % 2 == 0)
    )


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        (clvision.keep, {"where": "size > 3"}, "size is not one of the columns"),
        (clvision.keep, {"where": "area > 3, x > 1"}, "one condition"),
        (clvision.keep, {"where": "area.r > 3"}, "no channels"),
        (clvision.keep, {"where": "mean > 3"}, "needs --with"),
        (clvision.keep, {}, "needs --where"),
        (clvision.measure, {"columns": "girth"}, "'girth' is not one of perimeter"),
    ],
)
def test_mistakes_are_named(step, options, message):
    with pytest.raises(clvision.Error, match=message):
        step(np.ones((3, 3), bool), **options)
