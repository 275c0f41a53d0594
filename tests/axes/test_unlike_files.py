"""Images that are used together, but differ in their holes, their marks or their axes."""

import numpy as np
import ome_types
import pytest
import tifffile
from scipy import ndimage

import clvision
from tests.axes.stacks import PLACE, load_map, save_imagej, save_map, save_ome
from tests.support.images import assert_same


def holed(path, values, rows, mark):
    hole = np.zeros(values.shape, bool)
    hole[-1, rows] = True
    save_map(path, np.where(hole, mark, values).astype(values.dtype), nodata=mark)
    return np.ma.array(values, mask=hole)


@pytest.mark.parametrize(
    ("dtype", "marks"), [("int16", (-9999, -1)), ("float32", (-9999, -9999)), ("uint8", (0, 0))]
)
def test_the_holes_of_both_images_stay(cli, rng, dtype, marks):
    first, second = rng.integers(100, 200, (2, 1, 12, 9)).astype(dtype)
    first = holed("a.tif", first, slice(3), marks[0])
    second = holed("b.tif", second, slice(8, 12), marks[1])
    cli("max --with b.tif a.tif out.tif")
    assert_same(load_map("out.tif").filled(1), np.ma.maximum(first, second).filled(1))


def test_gray_is_missing_where_any_band_is(cli, rng):
    grey = rng.integers(100, 200, (12, 9), "int16")
    bands = holed("in.tif", np.stack([grey] * 3), slice(3), -9999)
    cli("gray in.tif out.tif")
    assert_same(load_map("out.tif").filled(1), bands[-1:].filled(1))


@pytest.mark.parametrize("marks", [(-9999, -1), (-9999, None), (None, -9999)])
def test_frames_with_different_marks_are_not_mixed(cli, rng, marks):
    for name, mark in zip("ab", marks, strict=True):
        save_map(f"{name}.tif", rng.integers(100, 200, (1, 40, 40), "int16"), nodata=mark)
    files = "--sequence a.tif b.tif -o out.tif"
    for step in ("project", "stitch --grid 2x1 --overlap 20"):
        assert "one value for nodata" in cli(f"{step} {files}", 1).err
    assert "differ in their nodata" in cli(f"montage {files}").err
    assert not np.ma.is_masked(load_map("out.tif"))
    cli(f"project --nodata -9999 {files}")


def test_tiles_may_have_their_planes_in_different_orders(cli, rng):
    scene = ndimage.gaussian_filter(rng.random((80, 130)) * 900, 1).astype("uint16")
    whole = scene + 1000 * np.arange(6, dtype="uint16").reshape(3, 2, 1, 1)
    save_ome("a.ome.tif", whole[..., :80], "ZCYX")
    save_ome("b.ome.tif", whole[..., 50:].swapaxes(0, 1), "CZYX")
    line = "stitch --grid 2x1 --overlap 30 --sequence a.ome.tif b.ome.tif -o out.ome.tif"
    cli(line)
    assert_same(tifffile.imread("out.ome.tif"), whole)
    save_ome("b.ome.tif", whole[..., 50:], "CZYX")
    assert "the same channels and slices" in cli(line, 1).err


def test_a_sequence_tells_what_its_files_differ_in(cli):
    pixels = np.zeros((2, 3, 4, 5), "uint8")
    sizes = {"PhysicalSizeX": 500, "PhysicalSizeY": 500}
    sizes |= {"PhysicalSizeXUnit": "nm", "PhysicalSizeYUnit": "nm"}
    save_imagej("a.tif", pixels, "ZCYX", size=0.5)
    line = "copy --sequence a.tif b.tif -o out.ome.tif"
    save_ome("b.tif", pixels, "ZCYX", PhysicalSizeZ=1, **sizes)
    assert "pixel size" not in cli(line).err
    save_ome("b.tif", pixels, "ZCYX", list("abc"), PhysicalSizeX=2, PhysicalSizeZ=4)
    said = cli(line).err
    for fact in ("pixel size", "spacing of slices", "channel names"):
        assert f"b.tif differs from a.tif in its {fact}" in said


def test_a_pair_whose_headers_disagree_is_told_of(cli):
    line, pixels = "absdiff --with b.tif then stats a.tif", np.zeros((2, 3, 4, 5), "uint8")
    save_ome("a.tif", pixels, "CZYX", ["DAPI", "GFP"])
    save_ome("b.tif", pixels.swapaxes(0, 1), "ZCYX", ["DAPI", "GFP"])
    assert "b.tif" not in cli(line).err
    save_ome("b.tif", pixels, "CZYX", ["GFP", "DAPI"])
    assert cli(line).err.count("the order of its channels") == 1
    save_ome("b.tif", pixels, "ZCYX")
    assert "has the axes 2 z × 3 c and the image 2 c × 3 z" in cli(line).err
    save_map("a.tif", pixels[0, :1])
    for pixels_apart, is_told in ((0.001, False), (1, True)):
        save_map("b.tif", pixels[0, :1], transform=PLACE @ PLACE.translation(pixels_apart, 0))
        assert ("its place on the map" in cli(line).err) == is_told


def test_a_rigid_fit_turns_the_pixels_sides(cli, rng):
    scene = ndimage.gaussian_filter(rng.random((200, 200)), 2)
    scene = ((scene - scene.min()) / np.ptp(scene) * 255).astype("uint8")
    tifffile.imwrite("reference.tif", scene)
    save_ome("in.ome.tif", np.rot90(scene), "YX", PhysicalSizeX=1, PhysicalSizeY=2)
    cli("align --model rigid --with reference.tif in.ome.tif out.ome.tif")
    pixels = ome_types.from_tiff("out.ome.tif").images[0].pixels
    assert (pixels.physical_size_x, pixels.physical_size_y) == (2, 1)


def test_a_masked_array_is_not_taken_in_silence():
    with pytest.warns(clvision.ClvisionWarning, match="mask is left out"):
        clvision.stats(np.ma.masked_equal(np.array([[1, 200]], "uint8"), 200))
