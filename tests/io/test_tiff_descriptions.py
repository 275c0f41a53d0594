"""What ImageJ, OME and GDAL say in a TIFF is heeded, or else the run tells of it."""

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import tifffile

from tests.axes.stacks import save_imagej, save_map, save_ome

PLANES = np.ones((2, 6, 8), "uint16")


def test_each_of_imagejs_axes_has_its_own_unit(cli):
    fields = {"yunit": "nm", "zunit": "mm", "spacing": 3, "tunit": "min", "finterval": 2}
    save_imagej("in.tif", np.stack([PLANES, PLANES]), "TZYX", size=4, **fields)
    cli("copy in.tif out.ome.tif")
    with tifffile.TiffFile("out.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    names = "PhysicalSizeX", "PhysicalSizeY", "PhysicalSizeZ", "TimeIncrement"
    assert [pixels[name] for name in names] == pytest.approx([4, 0.004, 3, 2])
    assert [pixels[f"{name}Unit"] for name in names] == ["µm", "µm", "mm", "min"]
    cli("copy in.tif out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages.first.resolution == pytest.approx((0.25, 250))
        assert [file.imagej_metadata.get(f"{axis}unit") for axis in "yzt"] == [None, "mm", "min"]


def test_a_kymograph_has_no_pixel_size(cli):
    save_imagej("in.tif", PLANES[0], "YX", yunit="sec")
    assert "not both lengths" in cli("copy in.tif out.tif").err
    assert "no pixel size" in cli("threshold --value 0 then measure --units in.tif", 1).err


def assert_told_once(cli, *names):
    told = cli("copy in.tif out.tif").err
    assert [told.count(name) for name in names] == [1] * len(names) and "left out" in told
    assert not cli("copy out.tif again.tif").err
    assert "left out" not in cli("copy --strip in.tif out.tif").err + cli("stats in.tif").err


def test_gdals_items_and_units_are_told_of(cli):
    save_map("in.tif", PLANES, ("red", "infrared"))
    with rasterio.open("in.tif", "r+") as file:
        file.update_tags(ACQUIRED="2020")
        file.update_tags(2, WAVELENGTH="842")
        file.units = "K", "K"
    assert_told_once(cli, "ACQUIRED", "WAVELENGTH", "the bands' unit")


def test_omes_other_fields_are_told_of(cli):
    fields = {"Description": "mouse 7", "AcquisitionDate": "2020-01-01T00:00:00"}
    channels = {"Name": ["a", "b"], "EmissionWavelength": [450, 520]}
    planes = {"DeltaT": [0.0, 1.0], "PositionX": [9.0, 9.0]}
    save_ome("in.tif", PLANES, "CYX", Channel=channels, Plane=planes, **fields)
    assert_told_once(cli, *fields, "EmissionWavelength", *planes)


def test_omes_significant_bits_are_told_of_if_fewer_than_the_types(cli):
    save_ome("in.tif", PLANES, "CYX", SignificantBits=12)
    assert_told_once(cli, "SignificantBits")
    save_ome("in.tif", PLANES, "CYX", SignificantBits=16)
    assert not cli("copy in.tif out.tif").err


def test_imagejs_other_fields_are_told_of(cli):
    save_imagej("in.tif", PLANES, "TYX", Info="mouse 7", Labels=["p", "q"], xorigin=3)
    assert_told_once(cli, "Info", "Labels", "xorigin")


def test_a_programs_description_is_told_of(cli):
    tifffile.imwrite("in.tif", PLANES, metadata={f"key{n}": n for n in range(20)})
    assert_told_once(cli, "key0", "12 more")
    tifffile.imwrite("in.tif", PLANES, description="<Scan/>", metadata=None)
    assert_told_once(cli, "a program's description")


def test_nothing_is_said_of_a_file_that_has_only_what_is_kept(cli):
    tifffile.imwrite("plain.tif", PLANES, metadata={"axes": "ZYX"})
    save_imagej("imagej.tif", PLANES, "CYX", Labels=["a", "b"], Ranges=(0, 9, 0, 9), mode="color")
    save_ome("ome.tif", PLANES, "CYX", ["a", "b"], PhysicalSizeX=2, PhysicalSizeXUnit="nm")
    with tifffile.TiffWriter("levels.tif", ome=True) as file:
        file.write(PLANES[0], subifds=1)
        file.write(PLANES[0, ::2, ::2], subfiletype=1)
    save_map("map.tif", PLANES, ("a", "b"), compress="lerc", max_z_error=1)
    with rasterio.open("map.tif", "r+") as file:
        file.build_overviews([2])
        file.stats()
    rasterio.shutil.copy("map.tif", "cloud.tif", driver="COG")
    for name in ("plain", "imagej", "ome", "levels", "map", "cloud"):
        assert not cli(f"copy {name}.tif out.tif").err, name
        assert not cli("copy out.tif again.tif").err, name
