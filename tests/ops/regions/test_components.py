import numpy as np
import pytest
from scipy import ndimage

import clvision
from clvision.core.samples import described
from clvision.device.choice import choose
from clvision.ops.common.components import Components, Rule
from clvision.run.engine import engine_for
from clvision.run.observer import Observer
from tests.ops.regions.shapes import as_bytes, masks, painted, spiral
from tests.support.devices import EXHAUSTIVE
from tests.support.images import TYPES, assert_same

NEIGHBOURS = {4: ndimage.generate_binary_structure(2, 1), 8: np.ones((3, 3))}


def labelled(mask, connectivity=8):
    return ndimage.label(mask, NEIGHBOURS[connectivity])[0].astype("uint32")


@pytest.mark.parametrize("connectivity", [4, 8])
def test_labels_equal_scipys(rng, either_schedule, long_gpu_build, connectivity):
    for mask in masks(rng):
        assert_same(clvision.label(mask, connectivity=connectivity), labelled(mask, connectivity))
        inverted = clvision.label(mask, connectivity=connectivity, invert=True)
        assert_same(inverted, labelled(~mask, connectivity))


@pytest.mark.parametrize("dtype", TYPES if EXHAUSTIVE else ["uint16", "float32"])
def test_any_value_but_zero_is_object(rng, dtype):
    mask = rng.random((20, 99)) < 0.4
    image = painted(rng, mask, dtype)
    assert_same(clvision.label(image), labelled(mask))
    assert_same(clvision.label(image, invert=True), labelled(~mask))


def test_large_masks_where_work_items_race(rng, either_schedule, long_gpu_build):
    assert labelled(spiral(1001), 4).max() == 1
    for mask in (spiral(1001), rng.random((900, 1100)) < 0.593):
        assert_same(clvision.label(mask, connectivity=4), labelled(mask, 4))


def test_other_connectivities_are_refused():
    with pytest.raises(clvision.UsageError, match="5 is neither 4 nor 8"):
        clvision.label(np.ones((2, 2), "uint8"), connectivity=5)
    with pytest.raises(clvision.UsageError, match="6 is for volumes"):
        clvision.label(np.ones((2, 2), "uint8"), connectivity=6)


def test_holes_are_filled_as_by_scipy(rng, either_schedule, long_gpu_build):
    for mask in masks(rng):
        assert_same(clvision.fill_holes(mask), as_bytes(ndimage.binary_fill_holes(mask)))
        filled = ndimage.binary_fill_holes(~mask, NEIGHBOURS[8])
        assert_same(clvision.fill_holes(mask, invert=True, connectivity=8), as_bytes(~filled))


def test_components_with_a_seed_are_kept(rng, either_schedule, long_gpu_build):
    run = engine_for(choose(), Observer())
    for mask in masks(rng):
        edges = (mask * rng.choice([1, 2], mask.shape, p=[0.9, 0.1])).astype("uint8")[..., None]
        view = run.upload_image(edges, described(edges))
        dst = run.image(view.spec)
        Components(run, view).keep(dst, Rule("seeds", level=2))
        expected = ndimage.binary_propagation(edges[..., 0] == 2, NEIGHBOURS[8], mask)
        assert_same(run.read_image(dst)[..., 0], as_bytes(expected))


@pytest.mark.parametrize("min_area", [1, 2, 9, 700])
def test_despeckle_keeps_objects_of_the_least_area(rng, either_schedule, long_gpu_build, min_area):
    def large(mask, connectivity):
        labels = labelled(mask, connectivity)
        return mask & (np.bincount(labels.ravel())[labels] >= min_area)

    for mask in masks(rng):
        assert_same(clvision.despeckle(mask, min_area=min_area), as_bytes(large(mask, 8)))
        ink = clvision.despeckle(mask, min_area=min_area, invert=True, connectivity=4)
        assert_same(ink, as_bytes(~large(~mask, 4)))


def test_despeckle_keeps_touching_labels_apart(rng):
    mask = rng.random((40, 70)) < 0.5
    labels = labelled(mask, 4)
    expected = labels * (np.bincount(labels.ravel())[labels] >= 4)
    pipeline = clvision.Pipeline.parse("label --connectivity 4 then despeckle --min-area 4")
    assert_same(pipeline(mask), expected)
    with pytest.raises(clvision.ImageError, match="no use for --invert"):
        clvision.Pipeline.parse("label then despeckle --invert")(mask)
