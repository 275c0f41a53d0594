"""Where the frames of several images meet."""

import numpy as np
import pytest

import clvision
from tests.support.command import load, save
from tests.support.images import assert_same, noise

BRIGHTEST = "project --method max"


@pytest.fixture
def stack(here, rng):
    return save("stack.tif", noise(rng, 20, 7).reshape(5, 4, 7))


def test_another_stack_is_folded_on_the_way(cli, stack):
    save("two.tif", stack[:2])
    save("one.tif", stack[4])
    back = f"from two.tif then invert then {BRIGHTEST} then as top then from input"
    top = (~stack[:2]).max(0)
    for name, pixels in (("one", stack[4]), ("stack", stack)):
        cli(f"{back} then max --with top {name}.tif out.tif")
        assert_same(load("out.tif"), np.maximum(pixels, top))
    cli(f"{back} then {BRIGHTEST} then max --with top stack.tif out.tif")
    assert_same(load("out.tif"), np.maximum(stack.max(0), top))
    steps = clvision.Pipeline().from_(stack[..., None]).project(method="max").max("input")
    assert_same(steps(top), np.maximum(stack.max(0), top))


def test_a_name_does_not_stand_for_the_last_of_its_frames(cli, here, stack):
    for use in ("max --with input", "from input then copy"):
        assert "from FILE then project" in cli(f"{BRIGHTEST} then {use} stack.tif out.tif", 1).err
    assert not (here / "out.tif").exists()


def test_each_pyramid_keeps_its_own_input(cli, rng):
    save("in.tif", noise(rng, 48, 20).reshape(3, 16, 20))
    rows = cli("pyramid --kind laplacian then reconstruct then compare --with input in.tif").rows
    assert [row["changed"] for row in rows] == ["0", "0", "0"]


def test_another_number_of_frames_is_a_difference(cli, stack):
    save("two.tif", stack[:2])
    for paths in ("stack.tif two.tif", "two.tif stack.tif"):
        assert "differ in length" in cli(f"compare {paths}", 4).err
    cli("max --with two.tif then compare --with input stack.tif", 1)
    with pytest.raises(clvision.DifferenceError, match="2 frames"):
        clvision.compare(stack[..., None], stack[:2, ..., None])
