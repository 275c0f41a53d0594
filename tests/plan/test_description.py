"""Each step transforms an image's description: where its pixels lie, and what they mean."""

import numpy as np
import pytest
import tifffile

import clvision
from clvision.core.description import Colour, Grid, Scale
from clvision.core.image import F32, U8, Spec
from tests.support.planning import result_of

GRID = Grid((Scale(0.5, "µm", 100), Scale(2, "µm", -40)), dpi=(300, 150))
SCENE = Spec(24, 12, 2, F32, grid=GRID, nodata=-9999)


def places(spec):
    """Each pixel's own x and y, as two channels."""
    x, y = (
        s.origin + s.spacing * np.arange(n) for s, n in zip(spec.grid.scales, spec, strict=False)
    )
    return np.dstack(np.meshgrid(x, y)).astype("float32")


@pytest.mark.parametrize(
    ("line", "swaps"),
    [
        ("crop --region 9x7+5+2", False),
        ("flip --axis x then crop --region 9x7+5+2", False),
        ("rotate --angle 180", False),
        ("transpose", True),
        ("rotate --angle 90 then crop --region 7x9+2+5", True),
        ("rotate --angle 270", True),
        ("resize --size 8x6", False),
        ("resize --scale 2 --border reflect", False),
        ("resize --scale 2 --sampling top-left", False),
        ("pad --by 2,1 --border replicate then crop --region 20x9+3+4", False),
        ("affine --matrix 1,0,1/0,1,-2", False),
    ],
)
def test_a_pixel_stays_where_it_was_in_the_scene(line, swaps):
    moved = clvision.Pipeline.parse(line)(places(SCENE))
    expected = places(result_of(line, SCENE))
    inner = slice(2, -2), slice(2, -2)
    assert np.allclose(moved[inner], (expected[..., ::-1] if swaps else expected)[inner])


def test_nodata_lasts_through_steps_but_not_into_a_mask():
    for line in ("flip", "resize --scale 2", "add --value 1", "gaussian"):
        assert result_of(line, SCENE).nodata == -9999
    assert result_of("channel --pick 0 then threshold --value 1", SCENE).nodata is None


def test_a_profile_lasts_only_while_the_values_are_its_colours():
    photo = Spec(9, 9, 3, U8, colour=Colour(b"profile"))
    assert result_of("gaussian then invert", photo).colour == photo.colour
    assert result_of("color --to hsv", photo).colour is None


def test_an_image_tells_the_resolution_that_it_has_now():
    metadata = clvision.Metadata(dpi=(300, 100), pixel_size=(1, 3, "nm"))
    image = clvision.Image(np.zeros((8, 8), "uint8"), metadata=metadata)
    result = clvision.transpose(clvision.resize(image, scale=0.5)).metadata
    assert (result.dpi, result.pixel_size) == ((50, 150), (6, 2, "nm"))


@pytest.mark.parametrize("shape", [(2, 3, 2, 8, 10), (2, 3, 2, 8, 10, 3)])
def test_ome_axes_units_and_channel_names_come_through(cli, shape):
    names = ["DAPI <405>", "GFP"]
    said = {"axes": "TCZYXS"[: len(shape)], "Channel": {"Name": [*names, "µ"]}}
    said |= {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 300}
    said |= {"PhysicalSizeZUnit": "nm", "TimeIncrement": 50, "TimeIncrementUnit": "ms"}
    tifffile.imwrite("in.ome.tif", np.zeros(shape, "uint8"), metadata=said)
    cli("resize --scale 0.5 in.ome.tif out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert (file.series[0].axes, file.series[0].shape[:3]) == (said["axes"], shape[:3])
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [channel["Name"] for channel in pixels["Channel"]] == [*names, "µ"]
    assert [pixels[f"PhysicalSize{axis}"] for axis in "XYZ"] == [1, 0.5, 300]
    assert (pixels["PhysicalSizeZUnit"], pixels["TimeIncrementUnit"]) == ("nm", "ms")
