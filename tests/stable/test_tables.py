"""The header of each table, as the command writes it. A new column needs a new option."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile

from tests.support.command import save
from tests.support.images import SAMPLES

LINES = (Path(__file__).parent / "tables.txt").read_text(encoding="utf-8").splitlines()
HEADERS = dict(line.split(" -> ") for line in LINES if line and not line.startswith("#"))


@pytest.fixture(autouse=True)
def inputs(here):
    shutil.copytree(SAMPLES, here, dirs_exist_ok=True)
    mask = np.zeros((2, 3, 2, 32, 32), "uint8")
    mask[..., 8:20, 8:20] = 255
    save("mask.png", mask[0, 0, 0])
    sizes = {f"PhysicalSize{axis}": 0.5 for axis in "XYZ"}
    for name, pixels, axes in (
        ("plane", mask[0, 0, 0], "YX"),
        ("volume", mask[0, :, 0], "ZYX"),
        ("hyperstack", mask, "TZCYX"),
    ):
        tifffile.imwrite(
            f"{name}.ome.tif", pixels, photometric="minisblack", metadata={"axes": axes, **sizes}
        )


@pytest.mark.parametrize("line", HEADERS)
@pytest.mark.slow
def test_a_steps_table(cli, line):
    cli(f"{line} --table table.csv")
    assert Path("table.csv").read_text().splitlines()[0] == HEADERS[line]


@pytest.mark.parametrize(
    "line, columns",
    [
        (
            "info mask.png",
            "file,format,width,height,type,channels,alpha,frames,maximum,orientation,dpi_x,dpi_y,"
            "pixel_width,pixel_height,pixel_unit,duration_ms,icc_bytes,exif_bytes,color_model,"
            "profile,axes,size_t,size_z,size_c,channel_names,z_spacing,z_unit,t_spacing,t_unit,"
            "series,levels,crs,map_x,map_y,nodata",
        ),
        (
            "devices",
            "index,name,type,platform,driver,embedded,compute_units,memory,default,problem",
        ),
    ],
    ids=["info", "devices"],
)
def test_the_other_commands_only_gain_columns_at_the_end(cli, line, columns):
    names = columns.split(",")
    assert list(cli(line).rows[0])[: len(names)] == names
    assert list(json.loads(cli(f"{line} --json").out.splitlines()[0]))[: len(names)] == names


def test_the_members_of_geojson(cli):
    cli("threshold --value 0 then contours --table out.geojson bands.tif")
    collection = json.loads(Path("out.geojson").read_text())
    assert collection["crs"]["properties"]["name"].startswith("urn:ogc:def:crs:EPSG::")
    assert list(collection["features"][0]["properties"]) == ["file", "frame", "label"]
