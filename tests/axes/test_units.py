"""--units, and measure --per-channel."""

import json

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage.measure import regionprops

import clvision
from tests.axes.stacks import save_imagej, save_map, save_ome
from tests.support.images import PUBLIC, needs_public_data

LABELS = np.zeros((20, 24), "uint16")
LABELS[2:9, 3:8], LABELS[11:17, 10:22], LABELS[12, 9] = 1, 2, 2


def column(rows, name):
    return [float(row[name]) for row in rows]


@pytest.mark.slow
def test_lengths_and_areas_are_scikit_images(cli):
    save_imagej("in.tif", LABELS, "YX", size=0.25)
    rows = cli("copy then measure --columns perimeter,axis_major_length in.tif --units").rows
    regions = regionprops(LABELS, spacing=(0.25, 0.25))
    for name in ("area", "perimeter", "axis_major_length"):
        assert column(rows, name) == pytest.approx([region[name] for region in regions])
    assert column(rows, "x") == pytest.approx([region.centroid[1] for region in regions])
    assert (column(rows, "width"), rows[0]["unit"]) == ([1.25, 3.25], "µm")
    assert list(rows[0])[-1] == "unit" and "unit" not in cli("measure in.tif").rows[0]
    cli("distance in.tif out.tif --units")
    expected = ndimage.distance_transform_edt(LABELS, sampling=0.25)
    np.testing.assert_allclose(tifffile.imread("out.tif"), expected, rtol=1e-6)


def test_pixels_that_are_not_square():
    image = clvision.Image(LABELS, spacing=(2, 0.5), unit="mm")
    table, regions = clvision.measure(image, units=True), regionprops(LABELS, spacing=(2, 0.5))
    assert table["area"].tolist() == [region.area for region in regions]
    assert table["y"] == pytest.approx([region.centroid[0] for region in regions])
    with pytest.raises(clvision.ImageError, match="square pixels"):
        clvision.measure(image, units=True, columns="eccentricity")
    expected = ndimage.distance_transform_edt(LABELS, sampling=(2, 0.5))
    np.testing.assert_allclose(clvision.distance(image, units=True), expected, rtol=1e-6)


def test_units_are_refused_where_there_are_none(cli):
    tifffile.imwrite("in.tif", LABELS, resolution=(300, 300))
    for line in ("measure in.tif", "distance in.tif out.tif"):
        assert "needs a calibrated image" in cli(f"{line} --units", 1).err
    assert "no use" in cli("invert in.tif out.tif --units", 2).err


def test_each_row_names_its_place(cli, rng):
    pixels = rng.integers(0, 999, (2, 3, 2, 5, 5), "uint16")
    save_ome("in.ome.tif", pixels, "TZCYX", ["DAPI", "=1+1"], PhysicalSizeX=1)
    rows = cli("stats in.ome.tif --units").rows
    names = ["DAPI", "'=1+1"]
    sums = {(row["time"], row["slice"], row["channel_name"]): int(row["sum"]) for row in rows}
    assert sums == {
        (str(t), str(z), names[c]): pixels[t, z, c].sum() for t, z, c in np.ndindex(2, 3, 2)
    }
    save_imagej("flat.tif", pixels[0, 0, 0], "YX")
    assert cli("stats in.ome.tif flat.tif --units --jobs 1").rows[-1]["slice"] == ""
    assert "--json" in cli("stats flat.tif in.ome.tif --units --jobs 1", 1).err
    last = cli("stats flat.tif in.ome.tif --units --json --jobs 1").out.splitlines()[-1]
    assert json.loads(last)["channel_name"] == "=1+1"


@pytest.mark.parametrize("axes", ["cyx", "yxc", "bands"])
def test_each_channel_under_one_mask(cli, rng, axes):
    channels = rng.integers(0, 60000, (6 if axes == "bands" else 3, 20, 24), "uint16")
    if axes == "bands":
        save_map("in.tif", channels)
    elif axes == "cyx":
        save_imagej("in.tif", channels, "CYX")
    else:
        tifffile.imwrite("in.tif", channels.transpose(1, 2, 0), photometric="rgb")
    tifffile.imwrite("labels.tif", LABELS)
    rows = cli("measure --with in.tif --per-channel labels.tif").rows
    for number, channel in enumerate(channels):
        assert column(rows, f"mean_{number}") == pytest.approx(
            ndimage.mean(channel, LABELS, [1, 2])
        )
    assert "mean" not in rows[0] and f"mean_{len(channels)}" not in rows[0]
    assert "needs an extra image" in cli("measure --per-channel labels.tif", 2).err


def test_intensities_leave_nodata_out():
    values = clvision.Image(np.int16([[5, -1, 7, 9]]), nodata=-1)
    labels = clvision.Image(np.uint8([[1, 1, 1, 255]]), nodata=255, labels=True)
    assert clvision.measure(labels, values)["mean"].tolist() == [6]


@needs_public_data
def test_a_real_file(cli):
    path = PUBLIC / "real/xy_8bit__mitocheck_incenp_t1.tif"
    rows = cli(f"threshold --value 25 then measure --units {path}").rows
    assert (len(rows), sum(column(rows, "area"))) == (7, pytest.approx(50.82))
