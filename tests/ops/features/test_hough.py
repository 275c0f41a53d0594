import cv2
import numpy as np
import pytest

import clvision
from tests.ops.features.pictures import KHRONOS, khronos
from tests.support.images import needs_public_data


def ends(table):
    return table[["x0", "y0", "x1", "y1"]].tolist()


def test_a_line_at_any_angle_is_found_once(rng):
    for degrees in (0, 45, 90, 135, *rng.uniform(0, 180, 25)):
        image = np.zeros((150, 170), "uint8")
        reach = np.rint(60 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]))
        drawn = np.array([-reach, reach], "int32") + np.array([88, 72])
        cv2.line(image, *map(tuple, drawn), 1)
        [row] = clvision.hough(image, votes=30)
        found = np.reshape(ends(row), (2, 2))
        assert min(np.abs(found - drawn).max(), np.abs(found[::-1] - drawn).max()) == 0, degrees
        assert abs((row["angle"] - degrees + 90) % 180 - 90) < 1 and -90 < row["angle"] <= 90
        assert abs(row["length"] - 120) < 1.5


def test_gaps_join_up_to_max_gap_and_short_pieces_are_left_out():
    image = np.zeros((20, 400), "uint8")
    for start in range(40):
        image[:] = 0
        image[7, start:][:51] = image[7, start + 56 :][:45] = image[7, start + 200 :][:40] = 255
        assert ends(clvision.hough(image, max_gap=5)) == [(start, 7, start + 100, 7)]
        assert ends(clvision.hough(image, max_gap=4, min_length=50)) == [(start, 7, start + 50, 7)]
        assert clvision.hough(image, max_gap=0, min_length=39)["votes"].tolist() == [51, 45, 40]


def test_crossing_lines_stay_whole_amid_noise(rng):
    image = (rng.random((200, 300)) < 0.003).astype("uint8")
    image[60, 20:280] = image[10:190, 100] = 1
    expected = [(20, 60, 279, 60), (100, 10, 100, 189)]
    assert ends(clvision.hough(image, max_gap=0)) == expected
    assert ends(clvision.hough(image, max_gap=0, roi="200x100+50+30"))[1] == (100, 30, 100, 129)
    with pytest.warns(clvision.ClvisionWarning, match="found 2 segments"):
        assert ends(clvision.hough(image, max_gap=0, max=1)) == expected[:1]


def test_every_dash_is_found_when_there_are_more_of_them_than_lines():
    image = np.zeros((3, 12000), "uint8")
    image[1] = np.arange(12000) % 8 < 6
    table = clvision.hough(image, votes=5, min_length=5, max_gap=1, angles=2)
    assert ends(table) == [(x, 1, x + 5, 1) for x in range(0, 12000, 8)]


def test_a_blank_image_has_no_lines():
    assert len(clvision.hough(np.zeros((50, 50), "uint8"))) == 0


def matches(found, golden):
    """The conformance suite's rule, for a segment with its ends in either order."""

    def slope(offset):
        return abs(offset[1] / offset[0]) if offset[0] else np.inf

    along = golden[2:] - golden[:2]
    for segment in (found, np.roll(found, 2)):
        offsets = (segment - golden).reshape(2, 2)
        slopes = map(slope, [segment[2:] - segment[:2], *offsets[offsets.any(axis=1)]])
        parallel = all(value == slope(along) or abs(value - slope(along)) < 0.1 for value in slopes)
        near = np.hypot(*offsets.T).max() < 1.2 * np.hypot(*along)
        if np.abs(offsets).max() <= 2 or (parallel and near):
            return True
    return False


@needs_public_data
@pytest.mark.parametrize(
    "name", ["1_170_40_40_10", "1_180_40_40_9", "1_180_50_50_10", "1_190_40_40_10", "2_180_50_50_9"]
)
def test_khronos_lists(name):
    names = "rho", "angles", "votes", "min_length", "max_gap"
    options = dict(zip(names, map(int, name.split("_")), strict=True))
    golden = np.loadtxt(KHRONOS / f"hough_lines_{name}.txt")[:, 1:]
    found = np.array(ends(clvision.hough(khronos("hough_lines.bmp"), **options)))
    matched = sum(any(matches(segment, row) for segment in found) for row in golden)
    assert matched / min(len(found), len(golden) + 1) >= 0.8
