"""ImageJ's TIFF, OME-TIFF and slides, in and out."""

import imagecodecs
import numpy as np
import ome_types
import pytest
import tifffile

import clvision
from tests.axes.stacks import load_series, ramp, save_imagej, save_ome
from tests.support.images import assert_near, assert_same, noise, ramps


def test_luts_ranges_and_names_are_kept_and_not_applied(cli, rng):
    pixels, luts = rng.integers(0, 999, (3, 2, 6, 7), "uint16"), [ramp(0, 0, 255), ramp(255, 9, 0)]
    fields = {"LUTs": luts, "Ranges": (0, 500, 20, 900), "Labels": ["DAPI", "a<b"] * 3}
    save_imagej("in.tif", pixels, "ZCYX", spacing=0.3, mode="composite", **fields)
    cli("flip in.tif out.tif")
    with tifffile.TiffFile("out.tif") as file:
        kept = file.imagej_metadata
        assert_same(kept["LUTs"], np.array(luts))
        assert (kept["Ranges"], kept["Labels"]) == (fields["Ranges"], fields["Labels"])
        assert (kept["spacing"], kept["mode"]) == (0.3, "composite")
    cli("copy in.tif out.ome.tif")
    described = ome_types.from_tiff("out.ome.tif", validate=True).images[0].pixels
    channels = [(each.name, each.color.as_rgb_tuple()) for each in described.channels]
    assert channels == [("DAPI", (0, 0, 255)), ("a<b", (255, 9, 0))]
    assert (described.physical_size_z, described.physical_size_z_unit.value) == (0.3, "µm")


def test_the_lut_of_one_channel_is_no_palette(cli, rng):
    pixels, green = noise(rng, 6, 7), ramp(0, 255, 0).astype("uint16") * 256
    tifffile.imwrite("in.tif", pixels, imagej=True, colormap=green)
    cli("copy in.tif out.tif")
    assert_same(clvision.read("out.tif"), pixels)
    with tifffile.TiffFile("out.tif") as file:
        assert_same(file.pages.first.colormap >> 8, green >> 8)
    text = "ImageJ=1.54f\n"
    tifffile.imwrite("in.tif", pixels, photometric="miniswhite", description=text, metadata=None)
    assert_same(clvision.read("in.tif"), pixels)
    # But a palette that a step has chosen is one.
    colours = noise(rng, 2, 2, 3)
    clvision.write("in.tif", clvision.quantize(clvision.Image(colours, spacing=0.5), colors=4))
    assert_same(clvision.read("in.tif"), colours)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("cf=0\nc0=-32768.0\nc1=1.0", np.int16([[-32768, -1000, 1000]])),
        ("cf=1\nc0=1\nc1=0.5\nc2=0", np.float32([[1, 15885, 16885]])),
    ],
)
def test_a_calibration_of_values_is_applied(cli, terms, expected):
    text = f"ImageJ=1.54f\n{terms}\n"
    tifffile.imwrite("in.tif", np.uint16([[0, 31768, 33768]]), description=text, metadata=None)
    cli("copy in.tif out.tif")
    assert_same(tifffile.imread("out.tif"), expected)
    assert_same(clvision.read("out.tif"), expected)


def test_units_survive_a_change_of_style(cli):
    fields = {"TimeIncrement": 50, "TimeIncrementUnit": "ms", "PhysicalSizeZ": 300}
    fields |= {"PhysicalSizeZUnit": "nm", "PhysicalSizeX": 0.2, "PhysicalSizeY": 400}
    save_ome("in.ome.tif", np.ones((2, 3, 4, 4), "uint8"), "TZYX", PhysicalSizeYUnit="nm", **fields)
    cli("copy in.ome.tif out.ome.tif")
    pixels = ome_types.from_tiff("out.ome.tif", validate=True).images[0].pixels
    assert (pixels.time_increment, pixels.time_increment_unit.value) == (50, "ms")
    assert (pixels.physical_size_z, pixels.physical_size_z_unit.value) == (300, "nm")
    assert clvision.read("out.ome.tif").spacing == pytest.approx((0.3, 0.4, 0.2))
    told = clvision.info("out.ome.tif")
    assert [told[key] for key in ("axes", "size_z", "t_unit")] == ["tzyx", 3, "ms"]


def test_odd_names_and_sizes_leave_the_xml_valid(cli):
    pixels = np.ones((2, 4, 4), "uint8")
    save_imagej("in.tif", pixels, "CYX", Labels=["a\x01", "b"])
    cli("copy in.tif out.ome.tif")
    described = ome_types.from_tiff("out.ome.tif", validate=True).images[0].pixels
    assert [each.name for each in described.channels] == ["a\\x01", "b"]
    save_ome(
        "in.ome.tif", pixels, "CYX", PhysicalSizeX=1, PhysicalSizeY=1e308, PhysicalSizeYUnit="m"
    )
    assert clvision.info("in.ome.tif")["pixel_height"] is None


def test_series_stay_apart(cli, rng):
    series = [rng.integers(0, 999, shape, "uint16") for shape in ((3, 2, 6, 7), (2, 3, 5, 5))]
    with tifffile.TiffWriter("in.ome.tif") as file:
        for name, pixels in zip("AB", series, strict=True):
            file.write(pixels, photometric="minisblack", metadata={"axes": "TCYX", "Name": name})
    cli("project --method max in.ome.tif out.ome.tif")
    for (axes, actual), pixels in zip(load_series("out.ome.tif"), series, strict=True):
        assert axes == "CYX"
        assert_same(actual, pixels.max(axis=0))
    assert [each.name for each in ome_types.from_tiff("out.ome.tif", validate=True).images] == [
        *"AB"
    ]
    cli("copy --series 1 in.ome.tif out.ome.tif")
    assert_same(tifffile.imread("out.ome.tif"), series[1])
    assert "it has 2 images" in cli("copy --series 2 in.ome.tif out.ome.tif", 1).err


def test_a_pyramid_is_one_picture_and_is_written_as_one(cli, rng):
    full = rng.integers(0, 60000, (2, 600, 280), "uint16")
    with tifffile.TiffWriter("in.ome.tif") as file:
        metadata = {"axes": "CYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
        file.write(full, tile=(64, 64), subifds=2, metadata=metadata)
        for step in (2, 4):
            file.write(full[:, ::step, ::step], tile=(64, 64), subfiletype=1)
    small = clvision.read("in.ome.tif", level=2)
    assert_same(small.array(), full[:, ::4, ::4])
    assert small.spacing == (2, 2)
    cli("copy in.ome.tif out.ome.tif")
    with tifffile.TiffFile("out.ome.tif") as file:
        levels = [level.asarray() for level in file.series[0].levels]
    assert_same(levels[0], full)
    assert_near(levels[2], full.reshape(2, 150, 4, 70, 4).mean(axis=(2, 4)), 1)
    assert "it has 3 levels" in cli("copy --level 3 out.ome.tif out.tif", 1).err
    clvision.write("flat.png", full[0])
    assert "no pyramid" in cli("copy --level 1 flat.png out.tif", 1).err


def test_a_slides_thumbnail_and_levels_are_no_frames(here):
    text = "Aperio Image Library v12\r\n64x48|AppMag = 20|MPP = 0.25"
    with tifffile.TiffWriter("in.svs") as file:
        for step, tile in ((1, (16, 16)), (2, None), (4, (16, 16)), (3, None)):
            file.write(ramps()[::step, ::step], tile=tile, metadata=None, description=text)
    assert_same(clvision.read("in.svs"), ramps())
    small = clvision.read("in.svs", level=1)
    assert_same(small, ramps()[::4, ::4])
    assert small.spacing == (1, 1)


def test_aperios_jpeg_2000_holds_ycbcr(here):
    stored = np.full((16, 16, 3), (150, 145, 164), "uint8")
    tile = imagecodecs.jpeg2k_encode(stored, codecformat="j2k", mct=False, reversible=True)
    layout = {"shape": stored.shape, "dtype": "uint8", "tile": (16, 16), "photometric": "rgb"}
    tifffile.imwrite("in.svs", iter([tile]), compression=33003, metadata=None, **layout)
    assert_near(np.asarray(clvision.read("in.svs"))[0, 0], [200, 118, 180], 1)
