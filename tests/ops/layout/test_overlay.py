import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

import clvision
from tests.ops.layout.pictures import (
    assert_rounded,
    each_form,
    fractions,
    image_of,
    picture,
    white_of,
)
from tests.support import profiles
from tests.support.images import assert_same

BLENDS = {
    "over": lambda under, over: over,
    "multiply": np.multiply,
    "screen": lambda under, over: 1 - (1 - under) * (1 - over),
    "darken": np.minimum,
    "lighten": np.maximum,
}


def composited(base, top, mode):
    """The W3C's Compositing and Blending, on RGBA fractions."""
    (under, below), (over, cover) = ((each[..., :3], each[..., 3:]) for each in (base, top))
    if mode == "add":
        colour, alpha = cover * over + below * under, np.minimum(cover + below, 1)
    else:
        both = cover * below * BLENDS[mode](under, over)
        colour = cover * (1 - below) * over + both + (1 - cover) * below * under
        alpha = cover + below - cover * below
    result = np.dstack([colour / np.maximum(alpha, 1e-30), alpha])
    return np.where(cover > 0, result, base)


@each_form(("uint8", 3), ("uint32", 2), ("float32", 4))
def test_every_mode_follows_the_definition(rng, dtype, channels):
    base, top = picture(rng, 20, 45, channels, dtype), picture(rng, 9, 21)
    canvas = np.zeros((20, 45, 4))
    canvas[8:17, 22:43] = fractions(top) * (1, 1, 1, 0.75)
    for mode in (*BLENDS, "add"):
        options = {"gravity": "southeast", "offset": (2, 3), "opacity": "75%", "mode": mode}
        result = clvision.overlay(image_of(base), image_of(top), **options)
        expected = composited(fractions(base), canvas, mode)
        assert (result.dtype, result.alpha) == (dtype, channels % 2 == 0)
        assert_rounded(result, expected if dtype == "float32" else expected.clip(0, 1), mode)
        if channels > 2:
            assert_same(np.asarray(result)[:8], base[:8])


def test_it_agrees_with_pillow(rng):
    base, top = picture(rng, 30, 50), picture(rng, 30, 50)
    for part, corner in ((top, (0, 0)), (top[:7, :11], (19, 11))):
        expected = Image.fromarray(base)
        expected.alpha_composite(Image.fromarray(part), corner)
        result = np.asarray(clvision.overlay(image_of(base), image_of(part)))
        assert abs(result.astype(int) - np.asarray(expected)).max() <= 1
    opaque = [Image.fromarray(each[..., :3]) for each in (base, top)]
    for mode, oracle in (("add", ImageChops.add), ("darken", ImageChops.darker)):
        assert_same(clvision.overlay(*map(np.array, opaque), mode=mode), np.array(oracle(*opaque)))


def test_placing_and_overhang(rng):
    base, top = np.zeros((10, 15, 3), "uint8"), picture(rng, 5, 4, 3)
    for options, corner in (
        ({}, (5, 2)),
        ({"gravity": "northwest", "offset": 1}, (1, 1)),
        ({"gravity": "south", "offset": 2}, (5, 3)),
        ({"gravity": "south", "offset": "3,2"}, (8, 3)),
        ({"gravity": "northeast", "offset": "20%"}, (8, 2)),
        ({"gravity": "east", "offset": (-2, -4)}, (13, -2)),
        ({"offset": 100}, (105, 102)),
    ):
        expected = Image.fromarray(base)
        expected.paste(Image.fromarray(top), corner)
        assert_same(clvision.overlay(base, top, **options), np.array(expected), options)
    large = picture(rng, 13, 20, 3)
    assert_same(clvision.overlay(base, large), large[2:12, 3:18])


def test_scale_is_a_share_of_each_base(rng):
    logo = image_of(picture(rng, 20, 40))
    watermark = clvision.Pipeline().overlay(logo, scale="25%", gravity="southeast")
    for width in (80, 200, 162):
        base = picture(rng, 60, width, 3)
        resized = clvision.resize(logo, size=(int(width / 4 + 0.5), None))
        assert_same(watermark(base), clvision.overlay(base, resized, gravity="southeast"))


def test_a_mask_multiplies_alpha(rng):
    base, grey = picture(rng, 12, 40), picture(rng, 6, 10, 1)
    cover = np.zeros((12, 40))
    cover[3:9, 15:25] = grey[..., 0] / 255
    expected = fractions(base)
    expected[..., 3] *= cover
    for mask in (grey, image_of(np.dstack([0 * grey, grey]))):
        assert_rounded(clvision.overlay(image_of(base), mask, mode="mask"), expected)


@each_form(("uint8", 4), ("float32", 2), channels=(2, 4))
def test_flatten(rng, dtype, channels):
    pixels = picture(rng, 9, 40, channels, dtype)
    for background, colour in ((None, (1, 1, 1, 1)), ("#f08", (1, 0, 8 / 15, 1))):
        if dtype != "float32":  # the colour is a pixel value too
            colour = np.round(np.multiply(colour, white_of(dtype))) / white_of(dtype)
        result = clvision.flatten(image_of(pixels), background=background)
        assert not result.alpha and result.channels == (3 if background else channels - 1)
        assert_rounded(result, composited(np.tile(colour, (9, 40, 1)), fractions(pixels), "over"))


def test_flatten_equals_pillow_and_leaves_what_is_opaque(rng):
    pixels = picture(rng, 30, 70)
    expected = Image.new("RGB", (70, 30), "teal")
    expected.paste(Image.fromarray(pixels), mask=Image.fromarray(pixels))
    assert_same(clvision.flatten(image_of(pixels), background="teal"), np.array(expected))
    with pytest.warns(clvision.ClvisionWarning, match="last of 4 channels as alpha"):
        assert_same(clvision.flatten(pixels, background=(0, 128, 128)), np.array(expected))
    assert_same(clvision.flatten(pixels[..., 0], background="red"), pixels[..., 0])
    with pytest.raises(clvision.UsageError, match="must be opaque"):
        clvision.flatten(image_of(pixels), background="#0008")


def test_round_corners_equal_a_finely_drawn_shape(rng):
    pixels = picture(rng, 40, 70, 3)
    for radius, in_pixels in ((12, 12), ("50%", 20), (500, 20), (0, 0)):
        fine = Image.new("L", (70 * 32, 40 * 32))
        ImageDraw.Draw(fine).rounded_rectangle((0, 0, 2239, 1279), in_pixels * 32, fill=255)
        result = clvision.round_corners(pixels, radius=radius)
        assert_same(result[..., :3], pixels)
        assert abs(result[..., 3] - np.array(fine.reduce(32), int)).max() <= 20


def test_another_colour_space_is_told(cli):
    Image.new("RGB", (8, 8)).save("wide.png", icc_profile=profiles.DISPLAY_P3)
    Image.new("RGB", (8, 8)).save("plain.png")
    assert "different colour spaces" in cli("overlay --with plain.png wide.png o.png").err
    assert not cli("overlay --with wide.png wide.png o.png").err
    assert not cli("overlay --with plain.png --mode mask wide.png o.png").err


def test_another_colour_space_is_told_for_a_later_file_of_a_batch(cli):
    for name, profile in (("a", profiles.DISPLAY_P3), ("b", None)):
        Image.new("RGB", (8, 8)).save(f"{name}.png", icc_profile=profile)
    assert "different colour spaces" in cli("overlay --with a.png a.png b.png -o o --jobs 1").err


@pytest.mark.parametrize("step", ["overlay --with red.png", "pad --size 12 --border-value red"])
def test_grey_that_gains_colour_looks_the_same(cli, step):
    Image.new("L", (8, 8), 55).save("a.png", icc_profile=profiles.grey(1.0))
    Image.new("RGB", (1, 1), "red").save("red.png")
    cli(f"{step} a.png o.png")
    assert np.abs(profiles.as_shown("o.png")[6, 6] - 128).max() <= 1


def test_a_sheet_with_converted_light_on_it_is_a_picture(cli):
    Image.new("RGB", (8, 8), (128, 0, 255)).save("a.png")
    cli("copy a.png b.hdr")
    cli("color --to srgb then montage --columns 2 --gap 0 --sequence a.png b.hdr -o o.png")
    assert np.abs(np.array(Image.open("o.png"), int) - (128, 0, 255)).max() <= 2
