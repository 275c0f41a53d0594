import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy import ndimage
from scipy.spatial.distance import cdist

import clvision
from tests.ops.layout.pictures import image_of, picture
from tests.support import profiles
from tests.support.command import save
from tests.support.images import SAMPLES, assert_same


def photo():
    return np.array(Image.open(SAMPLES / "photos/street.jpg").convert("RGB"))


def colours(pixels):
    return np.unique(pixels.reshape(-1, pixels.shape[-1]), axis=0)


def error(one, other, sigma=0):
    return np.sqrt(
        np.mean(ndimage.gaussian_filter(one - other.astype(float), (sigma, sigma, 0)) ** 2)
    )


def test_each_pixel_takes_the_nearest_of_a_palette_as_good_as_pillows():
    pixels = photo()[::2, ::2]
    result = clvision.quantize(pixels, colors=32)
    palette = colours(result)
    assert len(palette) == 32
    least = cdist(pixels.reshape(-1, 3), palette, "sqeuclidean").min(axis=1)
    assert_same(((result - pixels.astype(float)) ** 2).sum(axis=2).ravel(), least)
    assert error(result, pixels) < error(
        np.array(Image.fromarray(pixels).quantize(32).convert("RGB")), pixels
    )


def test_dithering_keeps_the_local_mean():
    ramp = np.linspace((0, 40, 200), (255, 200, 90), 512)[None].repeat(64, 0).astype("uint8")
    plain, dithered = (clvision.quantize(ramp, colors=4, dither=flag) for flag in (False, True))
    assert_same(colours(dithered), colours(plain))
    assert error(dithered[:, 80:-80], ramp[:, 80:-80], 4) < 1 < 8 < error(plain, ramp, 4)


def test_few_colours_stay_however_rare_and_bands_change_nothing(rng, bands):
    pixels = np.zeros((2000, 900, 3), "uint8")
    pixels[rng.integers(0, 2000, 15), rng.integers(0, 900, 15)] = rng.integers(0, 256, (15, 3))
    assert_same(clvision.quantize(pixels, colors=16), pixels)
    noisy = picture(rng, 2000, 900, 3)
    assert_same(
        clvision.quantize(noisy, colors=4, max_memory="9M"), clvision.quantize(noisy, colors=4)
    )
    assert len(bands) > 1


def test_opaque_and_transparent_pixels_stay_so(rng):
    pixels = picture(rng, 60, 80, 4, "uint16")
    result = np.asarray(clvision.quantize(image_of(pixels), colors=12, dither=True))
    assert result.dtype == "uint8" and len(colours(result)) == 12
    for was, now in ((0, 0), (65535, 255)):
        assert (result[pixels[..., 3] == was][:, 3] == now).all()


@pytest.mark.parametrize("extension", ["png", "gif", "tif", "bmp"])
def test_the_file_has_a_palette(cli, extension):
    pixels = save("in.png", photo()[::3, ::3])
    cli(f"quantize --colors 20 in.png out.{extension}")
    stored = Image.open(f"out.{extension}")
    assert stored.mode == "P" and np.array(stored).max() == 19
    assert_same(np.array(stored.convert("RGB")), clvision.quantize(pixels, colors=20))


def test_a_palette_is_used_only_where_it_is_exact(cli, rng):
    pixels = save("in.png", picture(rng, 40, 50))
    expected = np.asarray(clvision.quantize(image_of(pixels), colors=30))
    for name, mode in (("out.png", "P"), ("out.tif", "RGBA")):
        cli(f"quantize --colors 30 in.png {name}")
        assert Image.open(name).mode == mode
        assert_same(np.array(Image.open(name).convert("RGBA")), expected)
    cli("quantize --colors 30 then gaussian in.png out.png")
    assert Image.open("out.png").mode == "RGBA"


def test_an_image_made_in_bands_has_a_palette_too(cli):
    pixels = save("in.tif", np.arange(10, dtype="uint8").repeat(40_000).reshape(800, 500))
    cli("invert then quantize --max-memory 100K in.tif out.png")
    assert Image.open("out.png").mode == "P"
    assert_same(np.array(Image.open("out.png").convert("L")), ~pixels)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_an_animated_png_holds_each_frames_colours(cli, rng, mode):
    shape = 3, 12, 16, len(mode)
    frames = [rng.choice(rng.integers(0, 256, 2), shape[1:]).astype("uint8") for _ in range(3)]
    if "A" in mode:
        frames[0][..., -1] = 255
    first, *more = (Image.fromarray(frame.squeeze()) for frame in frames)
    first.save("a.tif", save_all=True, append_images=more)
    cli("quantize --colors 16 a.tif b.png --fps 10")
    result = [np.array(frame) for frame in ImageSequence.Iterator(Image.open("b.png"))]
    assert_same(np.reshape(result, shape), np.stack(frames))


def test_a_palette_of_greys_has_a_profile_for_rgb(cli):
    Image.new("L", (8, 8), 100).save("a.png", icc_profile=profiles.grey(1.0))
    cli("quantize a.png b.png")
    result = Image.open("b.png")
    assert result.mode == "P" and result.info["icc_profile"][16:20] == b"RGB "
