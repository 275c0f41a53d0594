"""An image's kind and white stay true through the steps."""

import numpy as np
import pytest

from tests.support.command import load, save
from tests.support.images import assert_same, noise


@pytest.fixture
def objects(here):
    """Labels 3 and 7 touch, and 9 lies apart."""
    labels = np.zeros((8, 20), "uint8")
    labels[2:6, 1:4], labels[2:6, 4:9], labels[2:4, 14:16] = 3, 7, 9
    save("labels.npy", labels)
    save("mask.npy", (labels > 0).astype("uint8") * 255)


@pytest.mark.parametrize(
    ("steps", "areas"),
    [
        ("threshold --value 0 then and --with labels.npy", [12, 20, 4]),
        ("threshold --value 0 then min --with labels.npy", [12, 20, 4]),
        ("threshold --value 0 then multiply --with labels.npy --scale 1/255", [12, 20, 4]),
        ("threshold --value 0 then expr 'v>0?v2:0' --with labels.npy", [12, 20, 4]),
        ("threshold --value 0 then and --with mask.npy", [32, 4]),
        ("label then expr 'v>0?255:0' --to u8", [32, 4]),
        ("label then expr 'v>0'", [32, 4]),
        ("label then min --value 1", [32, 4]),
        ("label then multiply --value 255 --to u8", [32, 4]),
        ("label then lut --entries 0,255,255 --to u8", [32, 4]),
        ("label then min --value 1 then despeckle --min-area 9", [32]),
    ],
)
def test_objects_are_what_the_values_say(cli, objects, steps, areas):
    cli(f"{steps} mask.npy kept.tif")
    for line in (f"{steps} then measure mask.npy", "measure kept.tif"):
        assert [int(row["area"]) for row in cli(line).rows] == areas


def test_computed_labels_are_still_not_averaged_and_a_computed_mask_may_be(cli, objects):
    [row] = cli("label then expr 'v==2?v:0' then resize --scale 1.5 then measure mask.npy").rows
    assert (row["label"], row["area"]) == ("2", "9")
    assert "invent classes" in cli("label then expr v*2 --to u8 then box mask.npy o.npy", 1).err
    cli("label then expr 'v>0?255:0' --to u8 then box mask.npy o.npy")


@pytest.mark.parametrize(
    "step",
    [
        "resize --scale 2 --interpolation lanczos",
        "resize --scale 2 --interpolation bicubic",
        "rotate --angle 5 --interpolation bicubic",
        "pad --by 2 --border-value 60000",
    ],
)
def test_twelve_bits_are_not_overshot(cli, here, step):
    edge = np.repeat([[0, 4095]] * 16, 8, axis=1).astype("uint16")
    (here / "in.pgm").write_bytes(b"P5 16 16 4095\n" + edge.astype(">u2").tobytes())
    save("plain.npy", edge)
    cli(f"{step} plain.npy free.npy")
    assert load("free.npy").max() > 4095
    cli(f"{step} then invert in.pgm out.npy")
    assert_same(load("out.npy"), 4095 - np.minimum(load("free.npy"), 4095))


@pytest.mark.parametrize(
    ("steps", "reference"),
    [
        ("gamma", "gamma"),
        ("invert", "invert"),
        ("add --value 0 then gamma", "gamma"),
        ("color --to lab then color --from lab", "copy"),
        ("divide --value 255 then gamma then multiply --value 255", "gamma"),
    ],
)
def test_floats_keep_the_white_of_the_bytes_that_they_were(cli, rng, steps, reference):
    save("in.npy", noise(rng, 9, 40, 3))
    cli(f"{reference} in.npy expected.npy")
    cli("depth --to f32 in.npy floats.tif")
    for line in (
        f"depth --to f32 then {steps} then depth --to u8 in.npy",
        f"{steps} then depth --to u8 floats.tif",
    ):
        assert cli(f"{line} out.npy").err == ""
        assert abs(load("out.npy").astype(int) - load("expected.npy")).max() <= 1


def test_a_white_that_is_assumed_is_told(cli, rng):
    save("in.npy", noise(rng, 9, 40))
    said = cli("depth --to f32 then multiply --value 1.2 then gamma in.npy out.npy").err
    assert "gamma takes 1 as white" in said
    said = cli("depth --to f32 then normalize then depth --to u8 in.npy out.npy").err
    assert "--scale 255 makes 1 white" in said and load("out.npy").max() == 1
