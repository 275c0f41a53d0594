import itertools

import cv2
import numpy as np
import pytest

import clvision
from tests.ops.features.pictures import KHRONOS, chessboard, greedy, khronos, local_maxima, texture
from tests.support.devices import EXHAUSTIVE, covering
from tests.support.images import needs_public_data


@pytest.mark.parametrize(
    ("dtype", "white", "gradient", "block"),
    [("uint8", 255, 3, 3), ("float32", 1, 5, 7), ("uint16", 65535, 7, 15)],
)
def test_corners_are_the_peaks_of_opencvs_response(rng, dtype, white, gradient, block):
    margin = gradient // 2 + block // 2 + 1
    for size in ((2 * margin, 40), (2 * margin + 9, 61), (95, 190)):
        image = (texture(rng, *size) * (white / 255)).astype(dtype)
        response = cv2.cornerHarris(image.astype("float32") / white, block, gradient, 0.06)
        wanted = local_maxima(response) & (response > 1e-6)
        y, x = np.add(np.nonzero(wanted[margin:-margin, margin:-margin]), margin)
        sizes = {"gradient_size": gradient, "block_size": block}
        table = clvision.harris(image, threshold=1e-6, k=0.06, min_distance=0, **sizes)
        assert sorted(table[["y", "x"]].tolist()) == list(zip(y, x, strict=True))
        np.testing.assert_allclose(table["strength"], response[table["y"], table["x"]], rtol=1e-3)
        assert (np.diff(table["strength"]) <= 0).all()
    assert len(table) > 20


def test_near_corners_give_way_to_stronger_ones(rng, either_schedule):
    for image in (texture(rng, 90, 130, 1).astype("uint8"), chessboard(90, 130, 6)):
        every = clvision.harris(image, min_distance=0).tolist()
        assert every == sorted(every, key=lambda row: (-row[2], row[1], row[0]))
        for distance in (3, 6, 6.1, 17.5, 1e12):
            assert clvision.harris(image, min_distance=distance).tolist() == greedy(every, distance)


def test_max_cuts_the_list_and_reports_its_length():
    image = chessboard(64, 64, 8)
    with pytest.warns(clvision.ClvisionWarning, match="found 49 corners"):
        assert clvision.harris(image, max=10).tolist() == clvision.harris(image)[:10].tolist()


def test_flat_and_non_finite_areas_have_no_corners():
    image = np.zeros((60, 60), "float32")
    assert len(clvision.harris(image, threshold=0, gradient_size=5, block_size=7)) == 0
    image[15, 15], image[15, 45], image[45, 15], image[45, 45] = np.nan, np.inf, 1e30, 1
    table = clvision.harris(image, gradient_size=5, block_size=7)
    assert len(table) == 1 and min(table["x"][0], table["y"][0]) > 40


def unmatched(points, others):
    near = (np.abs(points[:, None, :2] - others[:, :2]) <= 5).all(axis=2)
    alike = np.abs(np.log10(points[:, None, 2] / others[:, 2])) < 1.1
    return 1 - (near & alike).any(axis=1).mean()


@needs_public_data
@pytest.mark.parametrize(
    ("gradient", "block"), covering((3, 7, 5), (7, 3, 5)) if EXHAUSTIVE else [(3, 3)]
)
def test_khronos_lists(gradient, block):
    image, tiny = khronos("harriscorners/hc_fsc.bmp"), float(np.finfo("float32").eps)
    for distance, k in itertools.product((0, 3, 5, 30), (0.04, 0.1, 0.15)):
        name = f"harriscorners/hc_fsc_{distance:.2f}_{k:.2f}_{gradient}_{block}.txt"
        golden = np.loadtxt(KHRONOS / name, skiprows=1, ndmin=2)
        golden[:, 2] /= (2.0 ** (gradient - 1) * block * 255) ** 4
        options = {"k": k, "gradient_size": gradient, "block_size": block}
        threshold = max(golden[-1, 2] - tiny, 0)
        table = clvision.harris(image, threshold=threshold, min_distance=distance + tiny, **options)
        found = np.array(table[["x", "y", "strength"]].tolist())
        assert max(unmatched(found, golden), unmatched(golden, found)) <= 0.1, name
