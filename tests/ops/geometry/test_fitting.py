"""Sizes that follow from a box, a gravity or a percentage; and colours as pixel values."""

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import color

import clvision
from clvision.core.colours import CssColour
from clvision.core.image import U8, U16, Spec
from clvision.plan import planner
from clvision.plan.planner import Sources, plan_for
from tests.support.command import load, save
from tests.support.images import SAMPLES, assert_same, noise
from tests.support.planning import ROOMY, TARGET, phase_of, result_of


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("resize --size 800", (800, 800)),
        ("resize --size 50%x10", (200, 10)),
        ("resize --fit 100x", (100, 75)),
        ("resize --fit x30", (40, 30)),
        ("resize --fit 800x", (400, 300)),
        ("resize --fit 800 --enlarge", (800, 600)),
        ("resize --fit 2000x600 --enlarge", (800, 600)),
        ("resize --fill 90x200", (90, 200)),
        ("resize --fill 50%x100%", (200, 300)),
        ("crop --aspect 16:9", (400, 225)),
        ("crop --aspect 1", (300, 300)),
        ("crop --size 50%", (200, 150)),
        ("crop --size 10x", (10, 300)),
        ("pad --size 640", (640, 640)),
        ("pad --by 10%,5%", (440, 360)),
    ],
)
def test_sizes(line, size):
    assert result_of(line, Spec(400, 300, 3, U8))[:2] == size


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("resize --fill 10x", "both sides"),
        ("resize --size 10 --enlarge", "without --fit"),
        ("resize --fit 10 --gravity north", "without --fill"),
        ("resize --fit 0%", "above 0%"),
        ("resize --fill 10 --offset 0,5", "--offset moves"),
        ("crop --size 500", "resize --fill 500x500"),
        ("crop --aspect 16:0", "not an aspect ratio"),
        ("pad --size 350", "resize --fit 350x350"),
        ("pad --by 1 --border-value gren", "did you mean green"),
        ("pad --by 1 --border-value '#12345'", "not a colour"),
        ("add --value transparent", "leaves alpha alone"),
    ],
)
def test_refusals(line, cause):
    with pytest.raises(clvision.Error, match=cause):
        result_of(line, Spec(400, 300, 3, U8))


def test_gravity_rounds_towards_the_top_left(rng):
    image = noise(rng, 10, 15, 3)
    names = "northwest north northeast west center east southwest south southeast"
    for number, gravity in enumerate(names.split()):
        top, left = (0, 2, 5)[number // 3], (0, 5, 11)[number % 3]
        part = clvision.crop(image, size=(4, 5), gravity=gravity)
        assert_same(part, image[top : top + 5, left : left + 4], gravity)
        margins = (top, 5 - top), (left, 11 - left), (0, 0)
        assert_same(clvision.pad(part, size=(15, 10), gravity=gravity), np.pad(part, margins))


def test_fill_and_letterbox_equal_pillow():
    photo = Image.open(SAMPLES / "scene.png").convert("RGB")
    for gravity, centering in (("center", (0.5, 0.5)), ("east", (1, 0.5))):
        expected = ImageOps.fit(photo, (120, 120), Image.Resampling.BOX, centering=centering)
        result = clvision.resize(np.array(photo), fill=120, gravity=gravity)
        assert abs(result - np.array(expected, int)).max() <= 1
    letterbox = clvision.Pipeline.parse("resize --fit 160 then pad --size 160 --border-value teal")
    expected = ImageOps.pad(photo, (160, 160), Image.Resampling.BOX, "teal")
    assert abs(letterbox(np.array(photo)) - np.array(expected, int)).max() <= 1


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_linear_averages_light(rng, dtype):
    codes, white = noise(rng, 20, 40, 3), 255 if dtype == "uint8" else 1
    light = color.rgb2xyz(codes).reshape(10, 2, 20, 2, 3).mean(axis=(1, 3))
    result = clvision.resize((codes / 255 * white).round(9).astype(dtype), scale=0.5, linear=True)
    tolerance = 0.501 if dtype == "uint8" else 1e-5
    np.testing.assert_allclose(result, color.xyz2rgb(light) * white, 0, tolerance)


@pytest.mark.parametrize(
    "line",
    [
        "resize --fill 200",
        "resize --fit 640 --enlarge then pad --size 640 --border-value gray",
        "overlay --with input --scale 20% --gravity southeast --offset 2%",
    ],
)
def test_one_plan_serves_a_folder_of_mixed_sizes(line):
    phase = phase_of(line)
    plans = [
        plan_for(phase, Sources((Spec(*size, 3, U8),), (True,)), TARGET, ROOMY)
        for size in ((900, 700), (301, 1200), (500, 500))
    ]
    assert all(plan.graph.operations is plans[0].graph.operations for plan in plans)


def test_a_colour_is_scaled_to_white():
    for spec, expected in (
        (Spec(1, 1, 3, U16), (65535, 32896, 0)),
        (Spec(1, 1, 4, U16, alpha=True, maximum=1023), (1023, 514, 0, 1023)),
    ):
        assert spec.pixel(CssColour.parse("#ff8000"), "") == expected
    floats = clvision.add(np.zeros((1, 1, 3), "float32"), value="#036")
    np.testing.assert_allclose(floats[0, 0], (0, 0.2, 0.4), 1e-6)


def test_a_recipe_tells_a_colour_from_a_comment():
    recipe = clvision.Pipeline.parse("pad --by 1 --border-value #f80 #bad\ninvert # --value #fff")
    assert recipe(np.zeros((1, 1, 3), "uint8"))[0, 0].tolist() == [0, 119, 255]


def test_an_image_gains_the_channels_that_a_colour_needs(rng):
    grey = noise(rng, 3, 5)
    for colour, margin in (("gray", [128]), ("Red", [255, 0, 0]), ("#f008", [255, 0, 0, 136])):
        result = np.atleast_3d(clvision.pad(grey, by=1, border_value=colour))
        assert result[0, 0].tolist() == margin
        assert_same(
            result[1:-1, 1:-1], np.dstack([grey, grey, grey, 0 * grey + 255])[..., : len(margin)]
        )
    turned = clvision.rotate(
        clvision.Image(noise(rng, 9, 9, 3)), angle=45, border_value="transparent"
    )
    assert turned.alpha and np.asarray(turned)[[0, 6], [0, 6], 3].tolist() == [0, 255]


def test_a_palette_mask_is_letterboxed_by_its_indices(cli):
    mask = Image.fromarray(np.array([[0, 1], [1, 0]], "uint8"))
    mask.putpalette([0, 0, 0, 200, 0, 0, 255, 255, 255])
    mask.save("mask.png")
    line = "resize --fit 4 --enlarge then pad --size 4x6 --border-value white"
    cli(f"{line} --indexed mask.png out.png")
    expected = np.pad(np.array(mask).repeat(2, 0).repeat(2, 1), ((1, 1), (0, 0)), constant_values=2)
    assert_same(np.array(Image.open("out.png")), expected)
    ran = cli("pad --by 1 --border-value blue --indexed mask.png out.png", status=1)
    assert "the palette has no such colour" in ran.err


@pytest.mark.parametrize("extension", ["png", "tif", "bmp", "gif"])
def test_a_palette_that_is_resized_as_colours_gets_a_notice(cli, extension):
    mask = Image.fromarray(np.eye(4, dtype="uint8"))
    mask.putpalette([0, 0, 0, 200, 0, 0])
    mask.save(f"mask.{extension}")
    assert "add --indexed" in cli(f"resize --fit 2 mask.{extension} out.png").err
    for option in ("--indexed", "--interpolation nearest"):
        assert not cli(f"resize --fit 2 {option} mask.{extension} out.png").err
    save("plain.png", np.array(mask.convert("RGB")))
    assert not cli("resize --fit 2 plain.png out.png").err


def test_drafts_of_mixed_sizes_share_a_plan_and_keep_their_sizes(cli, rng, monkeypatch):
    for width in (400, 403, 611):
        save(f"in/{width}.jpg", noise(rng, 320, width, 3))
    made, plan = [], planner.plan
    monkeypatch.setattr(planner, "plan", lambda *args: made.append(1) or plan(*args))
    cli("resize --scale 0.2 --draft in -o out --jobs 1")
    assert len(made) == 1
    assert [load(f"out/{n}.jpg").shape[1] for n in (400, 403, 611)] == [80, 81, 122]
    # Here the decoder gives the very size that is asked for.
    cli("resize --scale 0.25 --draft then resize --scale 0.5 in/400.jpg out.png")
    assert load("out.png").shape[:2] == (40, 50)


def test_a_draft_fills_the_same_box(cli, rng):
    save("in.jpg", np.array(Image.open(SAMPLES / "scene.png").convert("RGB")))
    cli("resize --fill 50x70 --draft in.jpg draft.png")
    cli("resize --fill 50x70 in.jpg full.png")
    assert abs(load("draft.png") - load("full.png").astype(int)).mean() < 6


def test_a_region_may_be_in_percentages(cli, rng):
    pixels = save("a.png", noise(rng, 21, 41, 3, "uint8"))
    for region, expected in {
        "50%x50%+0+0": pixels[:11, :21],
        "50%x50%+50%+50%": pixels[11:, 21:],
        "10x100%+10%+0": pixels[:, 4:14],
        "1%x1%+99%+99%": pixels[20:, 40:],
    }.items():
        cli(f"crop --region {region} a.png b.png")
        assert_same(load("b.png"), expected)
    assert_same(clvision.crop(pixels, region=("50%", 2, "50%", 3)), pixels[2:5, 21:])
    assert "does not lie inside" in cli("crop --region 60%x5+50%+0 a.png b.png", 1).err
    for region in ("50%", "50%x50%", "0%x5+0+0", "5x5+-1%+0"):
        cli(f"crop --region {region} a.png b.png", 2)
