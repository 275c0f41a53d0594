"""Nodata where its mark has a meaning too, and in the steps that it must not disturb."""

import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.axes.stacks import PLACE, load_map, save_map
from tests.support.images import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::clvision.ClvisionWarning")


def test_a_mark_of_0_never_turns_nothing_into_something(cli):
    mask = np.zeros((1, 12, 12), "uint8")
    mask[0, 2:9, 3:8] = 255
    save_map("mask.tif", mask, nodata=0)
    save_map("picture.tif", mask // 2 + 50, nodata=0)
    assert "any result of 0 is nodata" in cli("erode mask.tif out.tif").err
    assert_same(load_map("out.tif").data, ndimage.minimum_filter(mask, (1, 3, 3)))
    cli("expr v>100 picture.tif out.tif")
    assert_same(load_map("out.tif").data, mask // 255)
    save_map("floats.tif", mask.astype("float32"), nodata=np.nan)
    assert "any other 0 becomes" in cli("depth --to u8 floats.tif out.tif").err


@pytest.mark.parametrize(("dtype", "mark"), [("uint8", 0), ("int16", -9999), ("float32", np.nan)])
def test_a_file_with_holes_is_the_same_as_itself(cli, dtype, mark):
    values = np.full((1, 20, 20), 3, dtype)
    values[0, :5] = mark
    save_map("a.tif", values, nodata=mark)
    cli("compare a.tif a.tif")
    values[0, 9, 9] = 5
    save_map("b.tif", values, nodata=mark)
    assert cli("compare a.tif b.tif", 4).out.splitlines()[1].split(b",")[2] == b"1"


@pytest.mark.parametrize("mark", [0, 7])
def test_a_hole_is_no_object_of_an_inverted_mask(mark):
    mask = np.array([[255, mark, 255, 0, 0, 255]], "uint8")
    table = clvision.measure(clvision.Image(mask, nodata=mark), invert=True)
    assert table["area"].tolist() == ([2] if mark else [])


@pytest.mark.parametrize("line", ["color --to hsv", "adjust --saturation 0"])
def test_a_colour_is_missing_if_a_part_of_it_is(line):
    image = clvision.Image(np.array([[[255, 100, 100], [90, 100, 100]]], "uint8"), nodata=255)
    is_missing = np.asarray(clvision.Pipeline.parse(line)(image)) == 255
    assert is_missing.tolist() == [[[True] * 3, [False] * 3]]


def test_maps_that_are_joined_tell_what_they_assume(cli):
    values = np.ones((1, 4, 5), "uint8")
    save_map("a.tif", values, nodata=0)
    save_map("b.tif", values, transform=PLACE @ PLACE.translation(3, 0))
    assert "so it is in what append adds" in cli("append --with b.tif a.tif out.tif").err
    assert "different places" in cli("project --nodata 0 --sequence a.tif b.tif -o out.tif").err
    assert "its place" in cli("max --with b.tif then flip --axis x a.tif out.tif").err
