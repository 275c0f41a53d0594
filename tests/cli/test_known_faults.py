"""Faults that are reported against other image tools, each as the command that would show it."""

import os

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.ops.features.pictures import chessboard
from tests.support.command import load, save
from tests.support.images import assert_same, noise


def test_a_white_square_on_transparent_black_stays_white_when_blurred(cli):
    image = np.zeros((16, 16, 4), "uint8")
    image[5:11, 5:11] = 255
    save("in.png", image)
    cli("blur in.png out.png")
    result = load("out.png")
    visible = result[..., 3] > 0
    assert visible.sum() == 8 * 8 and (result[visible, :3] == 255).all()


@pytest.mark.parametrize("low, high", [(0, 1), (0.25, 0.5), (-300, 70000)])
def test_floats_are_never_stretched(cli, low, high):
    image = save("in.tif", np.linspace(low, high, 30, dtype="float32").reshape(5, 6))
    cli("copy in.tif out.npy")
    assert_same(load("out.npy"), image)
    cli("dilate in.tif out.tif")
    assert_same(load("out.tif"), np.pad(image, (0, 1), "edge")[1:, 1:])
    assert "normalize" in cli("copy in.tif out.png", 1).err
    assert not os.path.exists("out.png")


def test_white_grows_when_a_min_is_white_fax_is_dilated(cli):
    white = np.zeros((9, 17), bool)
    white[4, 8] = True
    Image.fromarray(white).save("fax.tif", compression="group4", tiffinfo={262: 0})
    with tifffile.TiffFile("fax.tif") as file:
        assert file.pages[0].photometric == tifffile.PHOTOMETRIC.MINISWHITE
    assert_same(np.asarray(Image.open("fax.tif")), white)
    cli("dilate fax.tif out.tif")
    white[3:6, 7:10] = True
    assert_same(np.asarray(Image.open("out.tif")), white)


def test_tied_corners_are_capped_the_same_way_every_time(cli):
    save("board.png", chessboard(64, 64, 8))
    runs = [cli("harris --max 10 board.png") for _ in range(20)]
    assert len({ran.out for ran in runs}) == 1
    places = [(float(row["y"]), float(row["x"])) for row in runs[0].rows]
    assert [(round(y / 8), round(x / 8)) for y, x in places] == [
        (1 + index // 7, 1 + index % 7) for index in range(10)
    ]


def test_sixteen_bit_colour_keeps_its_low_bytes_through_a_step(cli, rng):
    image = save("in.png", noise(rng, 5, 6, 3, "uint16"))
    cli("invert in.png out.png")
    assert_same(load("out.png"), ~image)


@pytest.mark.parametrize("step", ["threshold --value 9", "despeckle", "fill-holes", "label"])
def test_a_mask_from_a_jpeg_is_not_written_as_a_jpeg(cli, step):
    save("in/a.jpg", np.zeros((8, 8), "uint8"))
    assert "out/a.png" in cli(f"{step} in -o out --explain").out.decode()


def test_labels_are_not_sent_to_a_remedy_that_fails_too(cli):
    save("in.png", np.zeros((8, 8), "uint8"))
    assert "invent classes" in cli("label then blur in.png out.tif --explain", 1).err


@pytest.mark.parametrize(
    "region, rows, columns",
    [("4x3+2+2", slice(9), slice(12)), ("4x3+0+6", slice(8), slice(1, 12))],
)
def test_a_region_leaves_the_rest_of_the_image_valid(cli, region, rows, columns):
    image = save("in.png", np.full((9, 12), 7, "uint8"))
    cli(f"dilate --border undefined --roi {region} then crop --valid in.png out.png")
    assert_same(load("out.png"), image[rows, columns])
