"""GeoTIFF: bands, the place on the map, and nodata."""

import os

import numpy as np
import pytest
import rasterio
import tifffile
from scipy import ndimage
from skimage.filters import threshold_otsu

import clvision
from tests.axes.stacks import PLACE, load_map, save_map
from tests.support.images import assert_near, assert_same


@pytest.mark.parametrize("layout", [{"interleave": "pixel"}, {"interleave": "band", "tiled": True}])
def test_any_number_of_bands(cli, rng, layout):
    bands, names = rng.integers(0, 9999, (7, 20, 30), "uint16"), (*"ABCDEF", "a<&")
    save_map("in.tif", bands, names, compress="deflate", **layout)
    cli("copy in.tif out.tif")
    cli("channel --pick F,2,0 in.tif three.tif")
    for path, picked in (("out.tif", range(7)), ("three.tif", (5, 2, 0))):
        with rasterio.open(path) as file:
            assert_same(file.read(), bands[list(picked)])
            assert file.descriptions == tuple(names[n] for n in picked)
            assert (file.crs.to_epsg(), file.transform) == (32633, PLACE)
    assert "no place for the georeferencing" in cli("channel --pick 2,1,0 in.tif out.png").err


@pytest.mark.parametrize("raster_type", ["Area", "Point"])
def test_each_pixel_keeps_its_place(cli, here, raster_type):
    """The two bands hold each pixel's own coordinates."""
    rows, columns = np.mgrid[:24, :36] + 0.5
    place = rasterio.Affine(2, 0, 100, 0, -3, 900)
    save_map("in.tif", np.float32(place @ (columns, rows)), transform=place)
    with rasterio.open("in.tif", "r+") as file:
        file.update_tags(AREA_OR_POINT=raster_type)
    lines = "crop --region 20x14+5+3", "pad --by 2", "flip --axis x", "flip --axis y", "transpose"
    for line in (
        *lines,
        "resize --size 18x8 --interpolation area",
        "tile --size 12 then slice --frame 4",
    ):
        assert not cli(f"{line} in.tif out.tif").err
        with rasterio.open("out.tif") as file:
            rows, columns = np.mgrid[: file.height, : file.width] + 0.5
            inner = np.s_[:, 2:-2, 2:-2]
            assert_near(file.read()[inner], np.array(file.transform @ (columns, rows))[inner], 1e-3)
    assert "cannot carry the georeferencing" in cli("rotate --angle 10 in.tif out.tif").err


@pytest.fixture(params=[("int16", -9999), ("float32", -3.4e38), ("float32", np.nan), ("uint8", 0)])
def heights(request, rng, here):
    dtype, nodata = request.param
    values = rng.integers(100, 200, (20, 24)).astype(dtype)
    missing = rng.random(values.shape) < 0.2
    missing[:, :4] = True
    save_map("in.tif", np.where(missing, values.dtype.type(nodata), values)[None], nodata=nodata)
    return np.ma.masked_array(values, missing)


def assert_map(expected, levels=0.0):
    [actual] = load_map("out.tif")
    assert_same(np.ma.getmaskarray(actual), expected.mask)
    assert_near(actual.compressed(), expected.compressed(), levels)


def test_no_statistic_counts_nodata(cli, heights):
    valid = heights.compressed()
    [row] = cli("stats in.tif").rows
    expected = valid.min(), valid.mean(dtype="float64"), valid.std(dtype="float64")
    assert [float(row[name]) for name in ("min", "mean", "stddev")] == pytest.approx(expected)
    assert float(cli("minmax in.tif").rows[0]["value"]) == valid.min()
    counts = [int(row["count"]) for row in cli("histogram --offset 0 --range 256 in.tif").rows]
    assert_same(counts, np.bincount(valid.astype("int64"), minlength=256))
    assert "background" in cli("threshold --otsu in.tif out.tif").err
    assert_same(load_map("out.tif").data[0] > 0, (heights > threshold_otsu(valid)).filled(False))
    cli("normalize --to f32 in.tif out.tif")
    assert_map((heights - valid.min()) / np.ptp(valid), 1e-6)


def test_no_blur_or_resampling_counts_nodata(cli, heights):
    values, weights = heights.filled(0).astype("float64"), 1.0 - heights.mask
    cli("box --size 3 in.tif out.tif")
    sums, counts = (ndimage.uniform_filter(each, 3, mode="nearest") for each in (values, weights))
    assert_map(np.ma.masked_array(sums / counts.clip(1e-9), heights.mask), 0.501)
    cli("resize --scale 50% --interpolation area in.tif out.tif")
    sums, counts = (each.reshape(10, 2, 12, 2).sum(axis=(1, 3)) for each in (values, weights))
    assert_map(np.ma.masked_array(sums / counts.clip(1), counts < 2), 0.501)


def test_nodata_stays_nodata(cli, heights):
    cli("add --value 5 in.tif out.tif")
    assert_map(heights + 5)
    cli("pad --by 2 in.tif out.tif")
    assert_map(
        np.ma.masked_array(np.pad(heights.data, 2), np.pad(heights.mask, 2, constant_values=1))
    )
    # A result of 0 does not go missing where that is the mark.
    cli("subtract --with in.tif in.tif out.tif")
    assert_map(heights - heights, 1)
    assert "median cannot leave out nodata" in cli("median in.tif out.tif").err


def test_the_option_replaces_the_files_mark(cli):
    save_map("in.tif", np.int16([[[-1, 2, 4, 9]]]), nodata=-1)
    for option, mean in (("", 5), ("--nodata 2", 4), ("--nodata none", 3.5)):
        assert float(cli(f"stats in.tif {option}").rows[0]["mean"]) == mean
    assert "not a s16 value" in cli("stats in.tif --nodata 0.5", 1).err


def test_a_formula_is_missing_where_a_band_that_it_reads_is(cli, rng):
    bands = rng.integers(0, 4, (6, 9, 9), "uint8")
    save_map("in.tif", bands, nodata=0)
    cli("expr (v[3]-v[2])/(v[3]+v[2]) --to f32 in.tif out.tif")
    red, infrared = np.ma.masked_equal(bands[2:4].astype("float32"), 0)
    assert_map((infrared - red) / (infrared + red), 1e-6)


def test_projections_leave_nodata_out(rng):
    frames = rng.integers(0, 3, (3, 9, 9)).astype("int16") * 500 - 500
    image, masked = (
        clvision.Image(frames, axes="tyx", nodata=-500),
        np.ma.masked_equal(frames, -500),
    )
    for method, oracle in {"mean": np.ma.mean, "min": np.ma.min, "stddev": np.ma.std}.items():
        assert_near(clvision.project(image, method=method), oracle(masked, 0).filled(-500), 1e-3)


def test_a_tile_has_all_the_bands(cli, rng):
    bands = rng.integers(0, 255, (6, 8, 10), "uint8")
    save_map("in.tif", bands)
    cli("tile --size 6 --split in.tif tile.tif")
    cli("tile --size 6 --split in.tif -o out --name {stem}-{frame}.{ext}")
    assert len(os.listdir("out")) - os.path.isdir("out/.clvision") == 4
    with rasterio.open("tile-0003.tif") as file:
        assert_same(file.read(), bands[:, 6:, 6:])
        assert (file.transform.c, file.transform.f) == (500180, 3999820)
    assert "drops a map's georeferencing" in cli("copy --strip in.tif out.tif").err
    assert_same(tifffile.imread("out.tif"), bands)
