import itertools

import numpy as np
import pytest
from scipy import ndimage
from skimage import segmentation

import clvision
from tests.ops.regions.shapes import disks, masks
from tests.support.images import PUBLIC, SAMPLES, assert_same, needs_public_data

AROUND = [step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)]


def blobs(rng, height, width):
    return ndimage.gaussian_filter(rng.normal(size=(height, width)), 3) > -0.02


def ways_up_and_passes(mask):
    """Each object pixel's height and steepest way up, and the passes between neighbours."""
    heights = ndimage.distance_transform_edt(mask).astype("float32")
    pixels = list(map(tuple, np.argwhere(mask).tolist()))
    height, parents, passes = {pixel: heights[pixel] for pixel in pixels}, {}, []
    for (y, x), here in height.items():
        ways = [(0, (y, x))]
        for dy, dx in AROUND:
            if (other := (y + dy, x + dx)) in height:
                ways.append(((here - height[other]) * np.float32(np.hypot(dx, dy) ** -1), other))
                passes.append((min(here, height[other]), (y, x), other))
        parents[y, x] = min(ways)[1]
    return height, parents, passes


def split_one_pass_at_a_time(height, parents, passes, depth, rng):
    """The definition, with the passes taken in turn, and equal ones in a random order.

    Gives the coordinates of the peak of each object pixel's part.
    """
    parents = dict(parents)
    order = np.lexsort([rng.random(len(passes)), [level for level, _, _ in passes]])[::-1]

    def peak(pixel):
        while parents[pixel] != pixel:
            pixel = parents[pixel]
        return pixel

    for level, *ends in map(passes.__getitem__, order.tolist()):
        low, high = sorted(map(peak, ends), key=height.get)
        if height[low] - level <= depth:
            parents[low] = high
    return tuple(np.transpose([peak(pixel) for pixel in height]))


@pytest.mark.parametrize("depth", [0, 1, 2.5])
def test_equals_taking_the_passes_in_turn(rng, either_schedule, long_gpu_build, depth):
    mask = blobs(rng, 70, 131)
    ours = clvision.watershed(mask, depth=depth)
    assert ours.max() > ndimage.label(mask)[1] and not ours[~mask].any()
    # Between equally high passes a part may go either way, but no third.
    explained, landscape = np.zeros(mask.sum(), bool), ways_up_and_passes(mask)
    for _ in range(12):
        peaks = split_one_pass_at_a_time(*landscape, depth, rng)
        labels = [ours[peak] for peak in set(zip(*peaks, strict=True))]
        assert sorted(labels) == list(range(1, ours.max() + 1))
        explained |= ours[mask] == ours[peaks]
    assert explained.all()
    firsts = np.unique(ours, return_index=True)[1][1:]
    assert (np.diff(firsts) > 0).all()


def test_with_great_depth_it_only_labels(rng):
    for mask in masks(rng):
        expected = ndimage.label(mask, np.ones((3, 3)))[0].astype("uint32")
        assert_same(clvision.watershed(~mask, depth=1000, invert=True), expected)


@pytest.mark.parametrize("angle", [0, 20, 45, 90, 160])
def test_two_disks_are_cut_at_their_neck(angle):
    dx, dy = 22 * np.cos(np.radians(angle)), 22 * np.sin(np.radians(angle))
    mask = disks(110, 110, (55 - dx, 55 - dy, 27), (55 + dx, 55 + dy, 27))
    labels = clvision.watershed(mask)
    y, x = np.indices(mask.shape)
    along = ((x - 55) * dx + (y - 55) * dy) / 22
    sides = [np.unique(labels[mask & side]).tolist() for side in (along < -2, along > 2)]
    assert sorted(sides) == [[1], [2]]


def test_convex_objects_stay_whole():
    y, x = np.indices((160, 160)) - 80
    for angle in np.radians(range(0, 180, 7)):
        u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        assert clvision.watershed((u / 75) ** 2 + (v / 20) ** 2 <= 1).max() == 1
        assert clvision.watershed((abs(u) < 70) & (abs(v) < 9)).max() == 1


def test_markers_name_the_parts():
    mask = disks(70, 200, (30, 35, 25), (72, 35, 25), (110, 35, 18), (170, 35, 15))
    markers = np.zeros(mask.shape, "uint8")
    markers[35, 30], markers[35, 110], markers[0, 0] = 70, 9, 5
    ours = clvision.watershed(mask, markers)
    theirs = segmentation.watershed(-ndimage.distance_transform_edt(mask), markers, 2, mask=mask)
    assert [ours[35, x] for x in (0, 30, 72, 110, 170)] == [0, 70, 70, 9, 0]
    assert np.mean(ours == theirs) > 0.998


def test_markers_that_are_a_mask_are_labelled():
    mask = disks(70, 110, (30, 35, 25), (72, 35, 25))
    labels = clvision.watershed(mask, disks(70, 110, (30, 35, 3), (72, 35, 3)))
    assert (labels[:, :50] == mask[:, :50]).all()
    assert (labels[:, 53:] == 2 * mask[:, 53:]).all()


def test_each_marker_grows_into_one_piece_and_together_they_fill(rng):
    mask = blobs(rng, 90, 150)
    seeds = mask & (rng.random(mask.shape) < 0.004)
    markers = (np.cumsum(seeds).reshape(mask.shape) * seeds).astype("uint8")
    labels = clvision.watershed(mask, markers)
    assert_same(labels > 0, ndimage.binary_propagation(seeds, np.ones((3, 3)), mask))
    assert np.array_equal(labels[seeds], markers[seeds])
    assert all(ndimage.label(labels == n, np.ones((3, 3)))[1] == 1 for n in markers[seeds])


def test_the_sample_has_42_cells():
    steps = "gaussian --sigma 2 then threshold --otsu then fill-holes then watershed then measure"
    assert len(clvision.Pipeline.parse(steps)(clvision.read(SAMPLES / "cells.png"))) == 42


@needs_public_data
def test_there_are_24_coins():
    steps = "canny --low 100 --high 300 then close then fill-holes then open --size 9 then measure"
    coins = clvision.Pipeline.parse(steps)(clvision.read(PUBLIC / "photos" / "coins.png"))
    assert len(coins) == 24
    assert (coins["area"] > 0.7 * coins["width"] * coins["height"]).all()
