"""Objects in volumes, against SciPy and scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure, segmentation

import clvision
from tests.volumes.support import SHAPE, balls, blobs, calibrated, noise, same

pytestmark = pytest.mark.usefixtures("either_schedule")
STRUCTURES = {
    n: ndimage.generate_binary_structure(3, rank) for rank, n in enumerate((6, 18, 26), 1)
}


def labels_of(mask):
    return ndimage.label(mask, STRUCTURES[26])[0].astype("uint32")


@pytest.mark.filterwarnings("ignore:--3d finds no z")
@pytest.mark.parametrize("connectivity", STRUCTURES)
@pytest.mark.parametrize("shape", [SHAPE, (1, 9, 40), (30, 1, 3), (40, 5, 130)])
def test_label(rng, connectivity, shape):
    for share in (0.08, 0.15, 0.3, 0.5):
        mask = (rng.random(shape) < share).astype("uint8")
        expected = ndimage.label(mask, STRUCTURES[connectivity])[0].astype("uint32")
        same(clvision.label(mask, connectivity=connectivity, volume=True), expected)


def test_despeckle_and_fill_holes(rng):
    labels = labels_of(mask := blobs(rng, share=0.1))
    is_large = (np.bincount(labels.ravel()) >= 12)[labels] & (mask > 0)
    same(clvision.despeckle(mask, min_area=12, volume=True) > 0, is_large)
    chain = clvision.Pipeline().label().despeckle(min_area=12)
    same(chain(mask, volume=True), labels * is_large)
    # A voxel is a quarter of a µm³.
    same(
        np.asarray(clvision.despeckle(calibrated(mask), min_area="3um3", volume=True)) > 0, is_large
    )
    filled = ndimage.binary_fill_holes(mask := blobs(rng, share=0.85))
    assert filled.sum() > (mask > 0).sum()
    same(clvision.fill_holes(mask, volume=True) > 0, filled)


@pytest.mark.parametrize("share", [0.5, 0.97, 0.9998])
def test_distance(rng, share):
    mask = blobs(rng, (12, 90, 110), share, sigma=2)
    expected = ndimage.distance_transform_edt(mask)
    same(clvision.distance(mask, volume=True), expected.astype("float32"))
    same(clvision.distance(mask, squared=True, volume=True), np.rint(expected**2).astype("uint32"))
    spacing = 1.7, 0.3, 0.21
    in_um = clvision.distance(calibrated(mask, spacing), units=True, volume=True)
    np.testing.assert_allclose(in_um, ndimage.distance_transform_edt(mask, spacing), rtol=1e-6)


def test_distance_without_background():
    assert np.isposinf(clvision.distance(np.ones(SHAPE, "uint8"), volume=True)).all()


def test_distance_says_that_it_counts_uneven_voxels(rng):
    with pytest.warns(clvision.ClvisionWarning, match="not cubes"):
        clvision.distance(calibrated(blobs(rng)), volume=True)


@pytest.mark.parametrize(("distance", "spacing"), [(3, (1, 1, 1)), ("2.2um", (2.0, 0.5, 0.25))])
def test_expand_labels(rng, distance, spacing):
    labels = labels_of(blobs(rng, share=0.01))
    expanded = np.asarray(
        clvision.expand_labels(calibrated(labels, spacing), distance=distance, volume=True)
    )
    to_each = np.stack(
        [ndimage.distance_transform_edt(labels != n, spacing) for n in range(1, labels.max() + 1)]
    )
    is_reached = to_each.min(axis=0) <= float(str(distance).removesuffix("um"))
    same(expanded > 0, is_reached)
    to_own = np.take_along_axis(to_each, expanded[None].clip(1).astype(int) - 1, 0)[0]
    np.testing.assert_allclose(to_own[is_reached], to_each.min(axis=0)[is_reached])


@pytest.mark.parametrize("spacing", [None, (2.0, 0.5, 0.25)])
def test_measure(rng, spacing):
    labels, values = labels_of(mask := blobs(rng, share=0.1)), noise(rng)
    columns = "axis_major_length,axis_minor_length,on_border"
    image = calibrated(mask, spacing) if spacing else mask
    table = clvision.measure(image, values, columns=columns, units=bool(spacing), volume=True)
    assert table.dtype.names[:11] == (
        *("label", "volume", "x", "y", "z", "left", "top", "front", "width", "height", "depth"),
    )
    objects = measure.regionprops(labels, values, spacing=spacing)
    inner = np.unique(segmentation.clear_border(labels))
    assert len(table) == len(objects) > len(inner) > 1
    for row, expected in zip(table, objects, strict=True):
        start, end = np.reshape(expected.bbox, (2, 3)) * (spacing or 1)
        assert [row[n] for n in ("front", "top", "left")] == start.tolist()
        assert [row[n] for n in ("depth", "height", "width")] == (end - start).tolist()
        assert [row[n] for n in "zyx"] == pytest.approx(expected.centroid)
        assert (row["volume"], row["mean"]) == pytest.approx(
            (expected.area, expected.intensity_mean)
        )
        assert row["on_border"] == (expected.label not in inner)
        assert row["axis_major_length"] == pytest.approx(expected.axis_major_length, abs=1e-6)
        if min(end - start) > 4:
            assert row["axis_minor_length"] == pytest.approx(expected.axis_minor_length)


def test_keep(rng):
    labels = labels_of(mask := blobs(rng, share=0.1))
    kept = [p.label for p in measure.regionprops(labels) if p.area > 5 and p.centroid[0] < 4]
    result = clvision.keep(mask, where="volume > 5 and z < 4", volume=True)
    same(result, mask * np.isin(labels, kept))


def test_watershed_splits_balls_that_touch_along_z():
    spacing = 2.0, 1.0, 1.0
    mask = balls((20, 25, 40), (5, 12, 12, 9), (13, 12, 12, 9), (9, 12, 32, 5), spacing=spacing)
    labels = np.asarray(clvision.watershed(calibrated(mask, spacing), volume=True))
    assert labels_of(mask).max() == 2
    same(labels > 0, mask > 0)
    assert [labels[5, 12, 12], labels[9, 12, 32], labels[13, 12, 12], labels.max()] == [1, 2, 3, 3]
    assert set(labels[:9, :, :24].ravel()) == {0, 1} and set(labels[10:, :, :24].ravel()) == {0, 3}


def test_watershed_floods_from_markers(rng):
    relief = ndimage.gaussian_filter(rng.random((9, 40, 75)), 1.5).astype("float32")
    markers = labels_of(relief == ndimage.minimum_filter(relief, footprint=STRUCTURES[6]))
    expected = segmentation.watershed(relief, markers)
    same(clvision.watershed(relief, markers=markers, volume=True), expected.astype("uint32"))
