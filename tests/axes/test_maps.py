"""GeoTIFF: bands, the place on the map, and nodata."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

import clvision
from clvision.io.metadata import epsg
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


def test_nodata_becomes_background_in_any_mask():
    image = clvision.Image(np.array([[0, 1, 1, 1, 0, 2, 0, -9999]], "int16"), nodata=-9999)
    with pytest.warns(clvision.ClvisionWarning, match="nodata"):
        mask = clvision.despeckle(image, min_area=2)
        labels = (
            clvision.Pipeline().label().select(image)(np.array([[9, 9, 0, 0, 0, 9, 9, 9]], "u1"))
        )
    assert np.ravel(mask).tolist() == [0, 255, 255, 255, 0, 0, 0, 0]
    assert np.ravel(labels).tolist() == [0, 1, 0, 0, 0, 2, 0, 0]


def test_keep_leaves_out_the_nodata_of_the_intensities():
    labels = np.array([[0, 1, 1, 1, 0, 2, 2, 0]], "uint32")
    values = clvision.Image(np.array([[5, 5, 5, -9999, 5, 1, 1, 5]], "int16"), nodata=-9999)
    kept = clvision.keep(labels, values, where="mean == 5")
    assert np.ravel(kept).tolist() == [0, 1, 1, 1, 0, 0, 0, 0]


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


def save_with_tags(path, code=32633, keys_type="H", scale=30.0):
    keys = 1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, code
    tags = [(33550, "d", 3, (scale, 30, 0)), (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0))]
    tags.append((34735, keys_type, len(keys), keys))
    tifffile.imwrite(path, np.ones((4, 4), "uint8"), metadata=None, extratags=tags)


@pytest.mark.parametrize("damage", [{"keys_type": "d"}, {"scale": np.nan}])
def test_damaged_georeferencing_is_left_out(cli, damage):
    save_with_tags("in.tif", **damage)
    assert "georeferencing, which is damaged" in cli("copy in.tif out.tif").err
    assert clvision.info("out.tif")["crs"] is None


def test_without_a_stated_unit_a_map_has_that_of_its_system(here):
    for code, unit in {27700: "m", 2154: "m", 3857: "m", 32664: "ft", 2314: None}.items():
        save_map("in.tif", np.ones((1, 4, 4), "uint8"), crs=f"EPSG:{code}", geotiff_version="1.1")
        assert clvision.info("in.tif")["pixel_unit"] == unit
    save_with_tags("in.tif", 19999)
    assert clvision.info("in.tif")["pixel_unit"] is None


def test_no_system_has_another_unit_than_in_proj():
    query = """SELECT DISTINCT crs.code, uom_code FROM projected_crs crs JOIN axis
        USING (coordinate_system_auth_name, coordinate_system_code)
        WHERE crs.auth_name = 'EPSG'"""
    [path] = Path(rasterio.__file__).parent.rglob("proj.db")
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        systems = database.execute(query).fetchall()
    known = [(code, unit) for code, unit in systems if epsg.unit(code)]
    assert len(known) > 0.95 * len(systems)
    for code, unit in known:
        assert epsg.unit(code) == {9001: "m", 9002: "ft", 9003: "ft"}.get(unit), code


@pytest.mark.parametrize("line", ["stats", "resize --scale 2 --interpolation nearest"])
def test_wide_integers_with_nodata_are_exact_or_the_run_says_so(line, recwarn):
    image = clvision.Image(np.array([[2**24 + 1, -1]], "int32"), nodata=-1)
    result = clvision.Pipeline.parse(line)(image)
    first = result["max"][0] if line == "stats" else np.ravel(result)[0]
    is_told = any("rounds values" in str(warning.message) for warning in recwarn)
    assert (int(first) == 2**24 + 1) != is_told


def assert_read_as_gdal_does():
    with rasterio.open("in.tif") as file:
        expected = file.read()
    actual = np.asarray(clvision.read("in.tif"))
    actual = actual.reshape(*expected.shape[1:], -1).transpose(2, 0, 1)
    np.testing.assert_array_equal(actual, expected)


TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}


@pytest.mark.parametrize("compress", ["lerc", "lerc_deflate", "lerc_zstd"])
@pytest.mark.parametrize("layout", [{}, TILES, {"interleave": "band"}, {"endianness": "big"}])
def test_lerc_keeps_its_holes(here, rng, compress, layout):
    for count, holes in ((1, 1), (3, 1), (3, 3)):
        bands = rng.integers(1, 99, (count, 40, 37)).astype("float32")
        bands = np.where(rng.random((holes, 40, 37)) < 0.2, np.nan, bands)
        save_map("in.tif", bands, nodata=np.nan, compress=compress, **layout)
        assert_read_as_gdal_does()


@pytest.mark.parametrize("opaque", [0, 0.5, 1])
def test_lerc_keeps_alpha(here, rng, opaque):
    bands = rng.integers(1, 99, (4, 40, 37), "uint8")
    bands[3] = 255 * (rng.random((40, 37)) < opaque)
    save_map("in.tif", bands * (bands[3] > 0), compress="lerc", photometric="rgb", alpha="yes")
    assert_read_as_gdal_does()


@pytest.mark.parametrize("compress", ["lerc", "zstd"])
def test_tiles_that_are_not_stored_are_nodata(here, compress):
    for dtype, nodata in (("float32", -3.4e38), ("int16", 32767), ("uint32", 2**32 - 1)):
        bands = np.ones((1, 32, 32), dtype)
        bands[:, :16] = nodata
        save_map("in.tif", bands, nodata=nodata, compress=compress, sparse_ok=True, **TILES)
        assert_read_as_gdal_does()


@pytest.mark.parametrize(("bits", "count"), [(2, 1), (4, 1), (4, 3), (7, 6)])
def test_a_map_of_few_bits_keeps_its_classes(cli, rng, bits, count):
    bands = rng.integers(0, 2**bits, (count, 20, 30), "uint8")
    save_map("in.tif", bands, nbits=bits, nodata=3)
    with rasterio.open("in.tif", "r+") as file:
        file.build_overviews([2])
    assert not cli("copy in.tif out.tif").err
    assert_same(load_map("out.tif").data, bands)
    assert_same(load_map("out.tif").mask, bands == 3)
    cli("copy --level 1 in.tif out.tif")
    with rasterio.open("in.tif", overview_level=0) as file:
        assert_same(load_map("out.tif").data, file.read())


def test_a_picture_of_few_bits_is_scaled(here):
    pixels = np.arange(16, dtype="uint8").reshape(4, 4)
    Image.fromarray(pixels[:, ::2] << 4 | pixels[:, 1::2]).save("in.tif")
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        file.pages.first.tags["ImageWidth"].overwrite(4)
        file.pages.first.tags["BitsPerSample"].overwrite(4)
    assert_same(np.asarray(clvision.read("in.tif")).reshape(4, 4), pixels * 17)


def test_the_run_says_when_reading_changes_a_maps_values(cli):
    bands = np.ones((4, 16, 16), "uint8")
    save_map("in.tif", bands, nbits=4, photometric="rgb", alpha="yes")
    assert "4-bit values are scaled" in cli("stats in.tif").err
    for count, coding in ((1, {"nbits": 1}), (3, {"photometric": "ycbcr", "compress": "jpeg"})):
        save_map("in.tif", bands[:count], nodata=0, **coding)
        assert "nodata is left out" in cli("stats in.tif").err
    save_map("in.tif", bands[:1], nodata=0, photometric="palette")
    assert "--indexed keeps it" in cli("copy in.tif out.tif").err
    assert not cli("copy --indexed in.tif out.tif").err


def test_a_turned_map_has_areas_and_a_sheared_one_is_refused(cli):
    mask = np.full((1, 4, 5), 255, "uint8")
    save_map("in.tif", mask, transform=rasterio.Affine(8, 6, 5e5, 6, -8, 4e6))
    assert b",2000.0," in cli("measure --units in.tif").out
    save_map("in.tif", mask, transform=rasterio.Affine(10, 8, 5e5, 0, -10, 4e6))
    assert "sheared" in cli("measure --units in.tif", 1).err
