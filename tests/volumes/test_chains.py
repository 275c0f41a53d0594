"""`--3d` with named images, sequences of files, arrays in files and nodata."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import clvision
from tests.axes.stacks import load_series, save_imagej, save_map, save_ome
from tests.support.command import save
from tests.volumes.support import blobs, calibrated, noise, same

CROSS = ndimage.generate_binary_structure(3, 1)


@pytest.mark.parametrize("memory", ["", "--max-memory 200K"])
@pytest.mark.parametrize("first", ["invert", "channel --pick 1 then invert"])
def test_slice_cuts_named_volumes_too(cli, rng, first, memory):
    pixels = noise(rng, shape=(2, 30, 2, 40, 50))
    save_imagej("in.tif", pixels, "TZCYX")
    line = f"{first} then as a then slice --z 3:28 then slice --z 1: then from input"
    cli(f"{line} then min --with a --3d {memory} in.tif out.tif")
    named = ~pixels[:, :, 1:] if "pick" in first else ~pixels
    same(tifffile.imread("out.tif"), np.minimum(pixels, named)[:, 4:28])


def test_intensities_of_a_range_of_slices(cli, rng):
    volume = save("in.tif", noise(rng) | 1)
    line = "slice --frame 2:5 then threshold --value 0 then measure --with input --3d in.tif"
    assert [float(row["sum"]) for row in cli(line).rows] == [volume[2:5].sum()]


@pytest.mark.parametrize("writer", [save_imagej, save_ome])
def test_files_with_channels_are_slices(cli, rng, here, writer):
    pixels = noise(rng, shape=(5, 2, 6, 7))
    (here / "slices").mkdir()
    for z, each in enumerate(pixels):
        writer(f"slices/{z}.tif", each, "CYX")
    assert not cli("dilate --3d --sequence slices out.tif").err
    [(axes, result)] = load_series("out.tif")
    assert axes == "ZCYX"
    same(result, ndimage.grey_dilation(pixels, (3, 1, 3, 3)))


def test_one_slice_of_each_stack_stays_apart(cli, rng, here):
    pixels = noise(rng, shape=(3, 5, 6, 7))
    (here / "times").mkdir()
    for t, each in enumerate(pixels):
        save_imagej(f"times/{t}.tif", each, "ZYX")
    rows = cli("slice --z 2 then stats --3d --sequence times").rows
    assert [int(row["sum"]) for row in rows] == pixels[:, 2].sum(axis=(1, 2)).tolist()


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("width", [3, 9])
def test_an_array_in_a_file_is_a_volume(cli, rng, width, order):
    volume = save("in.npy", noise(rng, shape=(5, 6, width)).copy(order))
    other = save("other.npy", noise(rng, shape=volume.shape))
    save("cross.npy", CROSS)
    cli("dilate --element cross.npy then min --with other.npy --3d in.npy out.npy")
    expected = np.minimum(ndimage.grey_dilation(volume, footprint=CROSS), other)
    same(np.load("out.npy")[..., 0], expected)


def test_the_width_of_an_element_is_not_its_channels(rng):
    volume, element = noise(rng), np.pad(CROSS, [(1, 0), (1, 0), (0, 1)])
    expected = ndimage.grey_erosion(volume, footprint=element, mode="reflect")
    same(clvision.erode(volume, element=element, border="reflect", volume=True), expected)
    with pytest.raises(clvision.UsageError, match="no pixel that is not zero"):
        clvision.erode(volume[0], element=element)
    with pytest.raises(clvision.UsageError, match="is for volumes"):
        clvision.erode(volume[0], element=np.ones((5, 5, 5)))


def test_channels_of_extra_stacks_are_not_slices(cli, rng):
    save("in.tif", noise(rng))
    save_imagej("two.tif", noise(rng, shape=(3, 2, 3, 3)), "ZCYX")
    assert "may have only z" in cli("erode --element two.tif --3d in.tif o.tif", status=2).err
    assert "has 2 volumes" in cli("deconvolve --with two.tif --3d in.tif o.tif", status=1).err


def test_nodata_of_one_slice_serves_all(cli, rng):
    volume, flat = save("in.tif", noise(rng) | 8), noise(rng)[:1]
    flat[0, 3, 4:9] = 7
    save_map("flat.tif", flat, nodata=7)
    assert not cli("max --with flat.tif --3d in.tif out.tif").err
    same(tifffile.imread("out.tif"), np.where(flat == 7, flat, np.maximum(volume, flat)))


@pytest.mark.parametrize(
    ("by", "margins"),
    [
        ("2um", [(1, 1), (4, 4), (8, 8)]),
        ("1,2um", [(0, 0), (2, 2), (8, 8)]),
        ("1,1,0,2,4,2um", [(2, 1), (2, 0), (8, 4)]),
    ],
)
def test_margins_follow_the_spacing_of_each_axis(rng, by, margins):
    volume = noise(rng)
    same(clvision.pad(calibrated(volume), by=by, volume=True), np.pad(volume, margins))


@pytest.mark.parametrize("blank", [0, 2])
@pytest.mark.parametrize("compression", ["", "--compression 1"])
def test_a_blank_slice_is_coded_as_the_others(cli, rng, blank, compression):
    volume = noise(rng, "uint8")
    volume[blank] = 255
    save_imagej("in.tif", volume, "ZYX")
    cli(f"copy {compression} in.tif out.tif")
    same(tifffile.imread("out.tif"), volume)


@pytest.mark.parametrize(("shape", "flag"), [((40, 24, 37), "--3d"), ((1, 900, 150), "")])
def test_units_hold_in_strips(cli, rng, shape, flag):
    save_imagej("in.tif", blobs(rng, shape, 0.1, sigma=2), "ZYX", spacing=2)
    line = f"measure --units --columns axis_major_length {flag} in.tif"
    rows = cli(f"{line} --max-memory 100K").rows
    assert rows[0]["unit"] == "µm" and rows == cli(line).rows


def test_each_volume_meets_its_own_projection(cli, rng):
    pixels = noise(rng, shape=(2, 3, 5, 6, 7))
    save_ome("in.tif", pixels, "CTZYX")
    line = "project --axis z --method min then as low then from input then subtract --with low"
    cli(f"{line} --3d in.tif out.tif")
    same(tifffile.imread("out.tif"), pixels - pixels.min(axis=2, keepdims=True))
