"""Steps on images with channels, slices and times."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import clvision
from tests.axes.stacks import load_series, save_imagej, save_map, save_ome
from tests.support.images import PUBLIC, assert_same, needs_public_data

NAMES = ["DAPI", "GFP", "Cy5"]
METHODS = {"max": np.max, "sum": np.sum, "mean": np.mean, "stddev": np.std, "median": np.median}


@pytest.fixture(params=["TZCYX", "TCZYX", "CZTYX"])
def stack(request, rng, here):
    """As TZCYX, whatever the order in in.ome.tif."""
    pixels = rng.integers(0, 60000, (3, 5, 3, 6, 7), "uint16")
    stored = pixels.transpose(["TZCYX".index(name) for name in request.param])
    save_ome("in.ome.tif", stored, request.param, NAMES, PhysicalSizeX=0.5, PhysicalSizeZ=2)
    return pixels


def result(path="out.ome.tif"):
    """With the axes that are left, in the order TZCYX."""
    [(axes, pixels)] = load_series(path)
    return pixels.transpose([axes.index(name) for name in "TZCYX" if name in axes])


@pytest.mark.slow
def test_project_folds_only_the_axis_that_is_named(cli, stack):
    for number, axis in enumerate("tzc"):
        for method, oracle in METHODS.items():
            cli(f"project --axis {axis} --method {method} in.ome.tif out.ome.tif")
            np.testing.assert_allclose(result(), oracle(stack, axis=number), rtol=1e-5)
    cli("project --method max in.ome.tif out.ome.tif")
    assert_same(result(), stack.max(axis=(0, 1)))
    assert clvision.read("out.ome.tif").channel_names == tuple(NAMES)


def test_project_folds_channels_if_there_is_no_other_axis(cli, rng):
    pixels = rng.integers(0, 60000, (2, 3, 6, 7), "uint16")
    for number in (0, 1):
        save_imagej(f"{number}.tif", pixels[number], "CYX")
    cli("project --method max 0.tif out.tif")
    assert_same(result("out.tif"), pixels[0].max(axis=0))
    cli("project --method max --sequence 0.tif 1.tif -o out.tif")
    assert_same(result("out.tif"), pixels.max(axis=0))
    assert "no such axis, only c" in cli("project --axis t 0.tif out.tif", 1).err
    colour = pixels[0].transpose(1, 2, 0)
    assert_same(clvision.project(colour, axis="c", method="max"), colour.max(axis=2))


def test_the_spread_of_large_values_is_precise():
    frames = (60000 + np.arange(40) % 3).astype("uint16").reshape(-1, 1, 1, 1)
    assert clvision.project(frames, method="stddev").item() == pytest.approx(frames.std(), 1e-6)


def test_a_running_sum_keeps_channels_apart(cli, rng):
    pixels = rng.integers(0, 60000, (4, 2, 6, 7), "uint16")
    save_ome("in.ome.tif", pixels, "TCYX")
    cli("accumulate in.ome.tif out.ome.tif")
    assert_same(result(), pixels.cumsum(axis=0, dtype="uint32"))


def test_slice_and_pick(cli, stack):
    cli("slice --t -1 --z 1:4 in.ome.tif out.ome.tif")
    assert_same(result(), stack[-1, 1:4])
    cli("channel --pick cy5,0 then slice --z 2 in.ome.tif out.ome.tif")
    assert_same(result(), stack[:, 2][:, [2, 0]])
    assert clvision.read("out.ome.tif").channel_names == ("Cy5", "DAPI")
    assert "DAPI, GFP, Cy5" in cli("channel --pick RFP in.ome.tif out.ome.tif", 1).err
    assert "0 to 4" in cli("slice --z 5 in.ome.tif out.ome.tif", 1).err
    assert "[2]" in cli("channel --pick Cy5 in.ome.tif out.ome.tif --explain").out.decode()


def test_formulas_and_names_see_every_channel(cli, stack):
    signed = stack.astype("float32")
    cli("expr 'v[2] - v[0]' --to f32 in.ome.tif out.ome.tif")
    assert_same(result(), signed[:, :, 2] - signed[:, :, 0])
    cli("expr 'v - v[1] + c' --to f32 in.ome.tif out.ome.tif")
    assert_same(result(), signed - signed[:, :, 1:2] + np.float32([0, 1, 2])[:, None, None])
    cli("channel --pick GFP then as g then from input then max --with g in.ome.tif out.ome.tif")
    assert_same(result(), np.maximum(stack, stack[:, :, 1:2]))
    assert "v[0] to v[2]" in cli("expr v[3] in.ome.tif out.ome.tif", 1).err


def test_an_extra_image_is_paired_by_its_axes(cli, stack):
    save_imagej("least.tif", stack.min(axis=1), "TCYX")
    cli("subtract --with least.tif in.ome.tif out.ome.tif")
    assert_same(result(), stack - stack.min(axis=1, keepdims=True))


def test_a_formula_reads_more_bands_than_a_kernel_has_images(cli, rng):
    bands = rng.integers(0, 255, (11, 70, 9), "uint8")
    save_map("in.tif", bands)
    formula = " + ".join(f"{n} * v[{n}]" for n in range(11))
    for budget in ("1G", "8K"):
        cli(f"expr '{formula}' --to u16 in.tif out.tif --max-memory {budget}")
        assert_same(tifffile.imread("out.tif"), np.tensordot(range(11), bands, 1).astype("uint16"))


def test_a_step_that_would_mix_axes_says_so(cli, rng):
    save_imagej("in.tif", rng.integers(0, 255, (3, 2, 8, 8), "uint8"), "ZCYX")
    assert "would mix" in cli("tile --size 4 then project --axis z in.tif out.tif", 1).err
    assert "left out" in cli("slice --frame 1:4 then channel --pick 0 in.tif out.tif", 1).err


def test_a_z_stack_done_slice_by_slice_is_told_of_once(cli, rng):
    save_imagej("in.tif", rng.integers(0, 255, (3, 8, 8), "uint8"), "ZYX")
    assert cli("dilate then erode in.tif out.tif").err.count("slice by slice") == 1
    for line in ("invert then flip", "project then dilate", "slice --z 1 then dilate"):
        assert not cli(f"{line} in.tif out.tif").err


def test_lengths_with_units(cli, rng, here):
    pixels = rng.integers(0, 255, (40, 50), "uint8")
    (here / "in").mkdir()
    for name, size in (("fine", 0.25), ("coarse", 0.5)):
        save_imagej(f"in/{name}.tif", pixels, "YX", size)
    cli("dilate --size 1.5um then crop --size 4000nm --gravity northwest in -o out --jobs 1")
    assert_same(tifffile.imread("out/coarse.tif"), ndimage.maximum_filter(pixels, 3)[:8, :8])
    assert_same(tifffile.imread("out/fine.tif"), clvision.dilate(pixels, size=6)[:16, :16])
    blurred = clvision.gaussian(clvision.read("in/fine.tif"), sigma="0.5um")
    assert_same(blurred, clvision.gaussian(pixels, sigma=2))
    with pytest.raises(clvision.ImageError, match="needs a calibrated image"):
        clvision.gaussian(pixels, sigma="0.5um")
    oblong = clvision.Image(pixels, spacing=(1, 0.5))
    assert clvision.crop(oblong, size="4um").shape == (4, 8)
    with pytest.raises(clvision.ImageError, match="square pixels"):
        clvision.gaussian(oblong, sigma="1um")


def test_arrays_with_named_axes(rng, here):
    pixels = rng.integers(0, 60000, (6, 4, 5, 7), "uint16")
    image = clvision.Image(
        pixels, axes="czyx", spacing=(2, 0.5, 0.25), channel_names=list("abcdef")
    )
    assert_same(clvision.invert(image), ~pixels)
    flat = clvision.project(image, axis="z", method="max")
    assert (flat.axes, flat.shape, flat.spacing) == ("cyx", (6, 5, 7), (0.5, 0.25))
    assert_same(flat, pixels.max(axis=1))
    assert_same(clvision.channel(image, pick="e"), pixels[4])
    clvision.write("out.ome.tif", image)
    assert_same(result(), pixels.swapaxes(0, 1))
    back = clvision.read("out.ome.tif")
    assert (back.axes, back.spacing, back.unit) == ("zcyx", (2, 0.5, 0.25), "µm")
    assert_same(back.array("czyx"), pixels)
    for wrong in ({"axes": "zyx"}, {"axes": "zzyx"}, {"axes": "czyx", "spacing": (1, 2)}):
        with pytest.raises(clvision.UsageError):
            clvision.Image(pixels, **wrong)


@needs_public_data
def test_real_files(cli):
    rows = cli(f"project --method max then stats {PUBLIC}/real/xyzc_16bit__spots.tif").rows
    assert [row["sum"] for row in rows] == ["32643301", "31789150"]
    [row] = cli(f"expr (v[3]-v[2])/(v[3]+v[2]) --to f32 then stats {PUBLIC}/real/L7_ETMs.tif").rows
    assert float(row["mean"]) == pytest.approx(-0.064325, abs=1e-6)
