"""Under a budget that the whole image does not fit, these steps work in strips."""

import numpy as np
import pytest
from scipy import ndimage

import clvision
from clvision.core.image import U8, Spec
from tests.ops.regions.shapes import as_bytes, disks, spiral
from tests.support.cases import assert_alike
from tests.support.images import assert_same
from tests.support.planning import planned, within

EIGHT = np.ones((3, 3))
BUDGET = "220K"
SHAPES = "perimeter,solidity,feret_diameter_max,orientation,eccentricity,on_border"


def tall_masks(rng):
    """Their last strip has a single row."""
    size = 1409, 131
    for density in (0.03, 0.45, 0.6):
        yield rng.random(size) < density
    yield np.zeros(size, bool)
    yield np.ones(size, bool)
    yield np.tile(spiral(131), (11, 1))[:1409]
    # Teeth that are joined only at the very bottom.
    yield (np.arange(131) % 4 == 0) | (np.arange(1409) == 1408)[:, None]
    yield ~disks(*size, (60, 700, 40))


@pytest.fixture
def in_strips(bands):
    def call(step, *images, **options):
        bands.clear()
        result = step(*images, **options, max_memory=BUDGET)
        assert len(bands) > 2, "it was not tiled"
        return result

    return call


@pytest.mark.slow
def test_components_equal_scipys(rng, in_strips):
    for mask in tall_masks(rng):
        for connectivity, structure in ((4, None), (8, EIGHT)):
            labels = ndimage.label(mask, structure)[0].astype("uint32")
            assert_same(in_strips(clvision.label, mask, connectivity=connectivity), labels)
            filled = in_strips(clvision.fill_holes, mask, connectivity=connectivity)
            assert_same(filled, as_bytes(ndimage.binary_fill_holes(mask, structure)))
        for least in (9, 1500):
            large = (np.bincount(labels.ravel()) >= least)[labels] & mask
            assert_same(in_strips(clvision.despeckle, mask, min_area=least), as_bytes(large))
        assert_same(
            in_strips(clvision.Pipeline().label().despeckle(min_area=1500), mask), labels * large
        )


def test_distances_reach_across_many_strips(rng, in_strips):
    for mask in tall_masks(rng):
        squares = in_strips(clvision.distance, mask, squared=True)
        exact = (ndimage.distance_transform_edt(mask) ** 2).round()
        np.testing.assert_array_equal(squares, 2**32 - 1 if mask.all() else exact)


def test_so_do_those_between_pixels_that_are_not_square(rng, in_strips):
    for mask in tall_masks(rng):
        image = clvision.Image(mask, spacing=(0.3, 2), unit="mm")
        exact = ndimage.distance_transform_edt(mask, sampling=(0.3, 2)) ** 2
        squares = in_strips(clvision.distance, image, units=True, squared=True)
        np.testing.assert_allclose(squares, np.inf if mask.all() else exact, rtol=1e-6)


def test_a_weak_edge_is_kept_for_a_strong_end_far_below(in_strips):
    image = np.zeros((1409, 131), "uint8")
    image[:, 30:60] = image[:1300, 90:] = 20
    image[1400:, 30:60] = 200
    edges = in_strips(clvision.canny, image)
    assert edges[:1390, 29].all() and not edges[:, 80:].any()
    assert_same(edges, clvision.canny(image))


def test_tables_are_the_same_to_the_bit(rng, in_strips):
    for mask in tall_masks(rng):
        # The scale of a float's sum depends on its object's largest value, in whichever strip.
        values = (rng.normal(size=mask.shape) * np.logspace(-3, 6, 1409)[:, None]).astype("float32")
        scattered = mask * (np.arange(1409, dtype="uint32") // 50 % 7 + 1)[:, None] * 400_000_007
        for objects, roi in ((mask, None), (mask, "100x1300+9+5"), (scattered, None)):
            options = {"columns": SHAPES, "roi": roi}
            tiled = in_strips(clvision.measure, objects, values, **options)
            assert_alike([tiled], [clvision.measure(objects, values, **options)])


def test_one_strip_of_a_single_label_is_not_taken_for_a_mask(in_strips):
    labels = np.zeros((3000, 131), "uint8")
    labels[:9, ::4], labels[-1] = 7, 8
    with pytest.warns(match="each grey level"):
        assert in_strips(clvision.measure, labels)["label"].tolist() == [7, 8]


def test_several_in_a_chain_with_windows_between(rng, in_strips):
    mask = as_bytes(rng.random((2500, 67)) < 0.5)
    chain = clvision.Pipeline().fill_holes().erode().label().keep(where="area > 30").flip(axis="y")
    assert_same(in_strips(chain, mask), chain(mask))


def test_a_slide_is_planned_in_600_megabytes_and_a_small_image_stays_whole():
    line = "threshold --value 9 then fill-holes then despeckle then label then measure"
    assert planned(line, Spec(40_000, 40_000, 3, U8), within(600 << 20)).has_strips
    assert not planned(line, Spec(4000, 4000, 3, U8), within(600 << 20)).has_strips
    assert planned("distance then stats", Spec(40_000, 40_000, 1, U8), within(600 << 20)).has_strips
