"""A file looks the same after a change of format, or the run says that it will not."""

import json
import shutil
import struct
import subprocess

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

import clvision
from tests.support import profiles
from tests.support.command import load
from tests.support.images import PUBLIC, assert_same, needs_public_data, noise
from tests.support.profiles import DISPLAY_P3, as_shown, by_little_cms, srgb_coded

needs_vips = pytest.mark.skipif(not shutil.which("vips"), reason="vips is not installed")
BRICK = np.full((16, 16, 3), (200, 80, 60), "uint8")


def by_vips(path):
    """In 8-bit sRGB."""
    line = ["vips", "icc_transform", path, "shown.png", "srgb", "--embedded"]
    subprocess.run(line, check=True, capture_output=True)
    return load("shown.png").astype(int)


def furthest(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second)).max()


def described(cli, path):
    return json.loads(cli(["info", "--json", path]).out)


def png_with(path, pixels, **chunks):
    info = PngImagePlugin.PngInfo()
    for kind, data in chunks.items():
        info.add(kind.encode(), data)
    Image.fromarray(pixels).save(path, pnginfo=info)


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "avif", "jxl", "bmp", "jp2"])
@pytest.mark.parametrize("channels", [3, 4])
def test_a_profile_is_carried(cli, extension, channels):
    Image.fromarray(BRICK).convert("RGBA"[:channels]).save("in.png", icc_profile=DISPLAY_P3)
    assert "profile" not in cli(f"copy in.png out.{extension}").err
    image = clvision.read(f"out.{extension}")
    assert image.metadata.icc == DISPLAY_P3 and furthest(np.asarray(image)[..., :3], BRICK) <= 3
    assert described(cli, f"out.{extension}")["profile"] == "P3"
    if extension != "jxl":
        assert furthest(Image.open(f"out.{extension}").convert("RGB"), BRICK) <= 3


@pytest.mark.parametrize("line", ["out.gif", "out.ppm", "out.npy", "--strip out.jpg"])
def test_a_dropped_profile_is_told_unless_it_is_srgb(cli, line):
    Image.fromarray(BRICK).save("in.png", icc_profile=DISPLAY_P3)
    assert "color --to srgb" in cli(f"copy in.png {line}").err
    assert cli(f"color --to srgb in.png {line}").err == ""
    Image.fromarray(BRICK).save("in.png", icc_profile=imagecodecs.cms_profile("srgb"))
    assert cli(f"copy in.png {line}").err == ""


@pytest.mark.parametrize("extension", ["jpg", "tif", "webp", "avif"])
def test_gamma_and_code_points_become_a_profile(cli, extension):
    p3 = np.array([0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06])
    for chunks, expected in (
        ({"gAMA": (100000).to_bytes(4)}, 255 * srgb_coded(BRICK / 255)),
        (
            {"gAMA": (45455).to_bytes(4), "cHRM": (p3 * 1e5).round().astype(">u4").tobytes()},
            by_little_cms(BRICK, DISPLAY_P3),
        ),
    ):
        png_with("in.png", BRICK, **chunks)
        assert cli(f"copy in.png out.{extension}").err == ""
        assert furthest(as_shown(f"out.{extension}"), expected) <= 3
    if extension != "avif":
        png_with("in.png", BRICK, cICP=bytes([12, 4, 0, 1]))
        cli(f"copy in.png out.{extension}")
        assert furthest(as_shown(f"out.{extension}"), by_little_cms(BRICK, DISPLAY_P3)) <= 2


def test_the_usual_gamma_needs_no_profile(cli):
    png_with("in.png", BRICK, gAMA=(45455).to_bytes(4))
    assert cli("copy in.png out.jpg").err == "" and "icc_profile" not in Image.open("out.jpg").info


def test_a_grey_profile_becomes_one_for_rgb_and_back(cli, rng):
    grey, profile = noise(rng, 16, 16), profiles.grey(1.8)
    Image.fromarray(grey).save("in.png", icc_profile=profile)
    cli("copy in.png out.webp")
    assert Image.open("out.webp").info["icc_profile"][16:20] == b"RGB "
    assert furthest(as_shown("out.webp"), by_little_cms(grey, profile)) <= 1
    Image.fromarray(grey).save("in.tif", icc_profile=profiles.rgb("", profiles.P3_INKS, [1.8] * 3))
    cli("copy in.tif out.png")
    assert furthest(as_shown("out.png"), by_little_cms(grey, profile)) <= 1


def test_a_cameras_adobe_rgb_needs_no_profile_and_is_unsaid_after_conversion(cli):
    tags = Image.Exif()
    tags[0x8769] = {40961: 0xFFFF, 0xA005: {1: "R03"}}
    Image.fromarray(BRICK).save("in.jpg", exif=tags, quality=100)
    cli("color --to srgb in.jpg out.png")
    # Adobe RGB differs from sRGB in its green primary alone.
    r, g, b = (np.array([200, 80, 60]) / 255) ** (563 / 256)
    light = np.array([1.39836 * r - 0.39836 * g, g, 1.04293 * b - 0.04293 * g])
    assert furthest(load("out.png"), 255 * srgb_coded(light)) <= 2
    result = Image.open("out.png").getexif()
    assert result.get_ifd(0x8769)[40961] == 1 and result.get_ifd(0xA005)[1] == "R98"


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_cmyk_goes_both_ways_through_its_profile(cli, here, extension):
    press = profiles.press()
    (here / "press.icc").write_bytes(press)
    Image.fromarray(BRICK).save("in.png")
    cli(f"color --to-profile press.icc in.png inks.{extension}")
    with Image.open(f"inks.{extension}") as inks:
        assert inks.mode == "CMYK" and furthest(inks, by_little_cms(BRICK, None, press)) <= 2
    assert "through its profile (Press)" in cli(f"copy inks.{extension} out.png").err
    assert furthest(as_shown("out.png"), as_shown(f"inks.{extension}")) <= 1
    facts = described(cli, f"inks.{extension}")
    assert (facts["color_model"], facts["profile"]) == ("CMYK", "Press")
    assert "cannot hold CMYK" in cli("color --to-profile press.icc in.png inks.png", 1).err


@pytest.mark.parametrize(
    ("photometric", "stored"),
    [
        ("cielab", np.uint8([[[137, 0, 0], [128, 40, 256 - 30]]])),
        ("icclab", np.uint8([[[137, 128, 128], [128, 168, 98]]])),
        ("cielab", np.uint16([[[35209, 0, 0], [32896, 40 * 256, 65536 - 30 * 256]]])),
        ("cielab", np.float32([[[53.725, 0, 0], [50.196, 40, -30]]])),
    ],
)
def test_lab_becomes_srgb(cli, photometric, stored):
    tifffile.imwrite("in.tif", stored, photometric=photometric)
    assert "Lab is converted" in cli("copy in.tif out.npy").err
    y = (np.array([53.725, 50.196]) + 16) / 116
    xyz = np.stack([y + np.array([0, 40]) / 500, y, y - np.array([0, -30]) / 200], 1) ** 3
    light = np.linalg.solve(np.transpose(profiles.SRGB_INKS), (xyz * profiles.D50).T).T
    white = {"uint8": 255, "uint16": 65535, "float32": 1}[stored.dtype.name]
    assert furthest(load("out.npy")[0] / white, srgb_coded(light)) < 1 / 255
    assert described(cli, "in.tif")["color_model"] == "Lab"


@pytest.mark.parametrize("extension", ["png", "webp", "jpg", "avif", "jxl", "bmp", "ppm"])
def test_a_fourth_band_does_not_become_alpha(cli, extension):
    bands = np.pad(BRICK, ((0, 0), (0, 0), (0, 1)))
    tifffile.imwrite("in.tif", bands, photometric="rgb", extrasamples=[0])
    assert "channel 3 is not alpha" in cli(f"copy in.tif out.{extension}").err
    assert furthest(clvision.read(f"out.{extension}"), BRICK) <= 3
    assert cli("copy in.tif out.tif").err == ""
    assert_same(load("out.tif"), bands)


@pytest.mark.parametrize("bits", [10, 12])
def test_avif_keeps_its_depth_and_code_points(cli, here, bits):
    ramp = np.arange(2**bits, dtype="uint16")[None, :, None].repeat(8, 0).repeat(3, 2)
    how = {"bitspersample": bits, "primaries": 9, "transfer": 16, "matrix": 9, "speed": 10}
    (here / "in.avif").write_bytes(imagecodecs.avif_encode(ramp, 99, **how))
    assert cli("flip --axis y in.avif out.avif").err == ""
    data = (here / "out.avif").read_bytes()
    assert b"nclx" + struct.pack(">HHH", 9, 16, 9) in data
    assert np.abs(imagecodecs.avif_decode(data) - ramp.astype(int)).mean() < 2**bits / 1000
    assert described(cli, "out.avif")["profile"] == "BT.2020 PQ"
    cli("copy in.avif out.png")
    assert b"cICP\x09\x10\0\1" in (here / "out.png").read_bytes()
    assert "scaled to 0 to 4095" in cli("copy out.png back.avif").err


def test_hdr_in_a_jpeg_is_told_and_can_still_be_shown(cli):
    greys = np.arange(0, 256, 8, dtype="uint8").repeat(8)[None, :, None].repeat(8, 0).repeat(3, 2)
    png_with("in.png", greys, cICP=bytes([9, 16, 0, 1]))
    assert "not made for HDR" in cli("copy --quality 100 in.png out.jpg").err
    cli("color --to srgb in.png direct.png")
    cli("color --to srgb out.jpg later.png")
    assert furthest(load("later.png"), load("direct.png")) <= 2
    assert furthest(as_shown("out.jpg"), load("direct.png")) <= 3


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_plain_avif_is_as_pillow_has_it(here, rng, mode):
    picture = Image.fromarray(noise(rng, 5, 6, 4)).resize((41, 33)).convert(mode)
    picture.save("theirs.avif", quality=95)
    assert_same(clvision.read("theirs.avif"), np.asarray(Image.open("theirs.avif")))
    clvision.write("ours.avif", np.asarray(picture))
    assert_same(Image.open("ours.avif"), np.asarray(Image.open("theirs.avif")))


def test_jpeg_xl_keeps_its_depth(cli, here, rng):
    counts = noise(rng, 9, 12, 3, "uint16") >> 6
    (here / "in.jxl").write_bytes(
        imagecodecs.jpegxl_encode(counts, lossless=True, bitspersample=10)
    )
    assert cli("copy in.jxl out.jxl").err == ""
    assert_same(imagecodecs.jpegxl_decode((here / "out.jxl").read_bytes()), counts)
    cli("copy out.jxl out.png")
    assert furthest(load("out.png"), counts * (65535 / 1023)) <= 0.5


@needs_vips
@pytest.mark.parametrize("quality", ["", "--quality 90"])
def test_jpeg_xl_looks_as_its_source(cli, here, quality):
    (here / "deep.png").write_bytes(imagecodecs.png_encode(BRICK * np.uint16(257)))
    cli(f"copy {quality} deep.png out.jxl")
    assert furthest(by_vips("out.jxl"), BRICK) <= 2
    Image.fromarray(BRICK).save("p3.png", icc_profile=DISPLAY_P3)
    cli(f"copy {quality} p3.png out.jxl")
    cli("copy out.jxl back.png")
    for shown in (by_vips("out.jxl"), as_shown("back.png")):
        assert furthest(shown, by_little_cms(BRICK, DISPLAY_P3)) <= 3


@pytest.mark.parametrize("alpha", [(), (100,)])
@pytest.mark.parametrize("white", [255, 65535])
def test_a_lossy_jpeg_xl_keeps_a_profile_that_it_has_no_name_for(here, white, alpha):
    """The colour lies outside sRGB."""
    profile = profiles.rgb("Three curves", profiles.PROPHOTO_INKS, [1.8, 2, 2.2])
    colour = np.array([200, 80, 60, *alpha]) * (white // 255)
    pixels = np.full((16, 16, len(colour)), colour, np.min_scalar_type(white))
    image = clvision.Image(pixels, alpha=bool(alpha), metadata=clvision.Metadata(icc=profile))
    clvision.write("out.jxl", image, quality=95)
    back = clvision.read("out.jxl")
    assert (back.metadata.icc, back.dtype) == (profile, pixels.dtype)
    assert furthest(back, pixels) <= white / 100


def test_a_lossy_grey_jpeg_xl_keeps_its_curve(cli):
    Image.new("L", (16, 16), 200).save("in.png", icc_profile=profiles.grey(1.8))
    cli("copy --quality 95 in.png out.jxl")
    cli("copy out.jxl back.png")
    assert furthest(load("back.png"), 200) <= 1
    assert furthest(as_shown("back.png"), as_shown("in.png")) <= 1


@needs_vips
@needs_public_data
@pytest.mark.parametrize("name", ["cmyk-sample.jpg", "grayscale.jxl"])
def test_real_files_look_as_in_vips(cli, name):
    cli(["color", "--to", "srgb", PUBLIC / "real" / name, "out.png"])
    assert np.abs(np.atleast_3d(load("out.png")) - by_vips(PUBLIC / "real" / name)).mean() < 1.5


def test_grey_keeps_its_curve_when_its_channels_change(cli, rng):
    grey, profile = noise(rng, 16, 16), profiles.grey(1.8)
    Image.fromarray(grey).save("in.png", icc_profile=profile)
    for to in ("rgb", "rgba"):
        cli(f"color --to {to} in.png out.png")
        assert furthest(as_shown("out.png"), by_little_cms(grey, profile)) <= 1
    wide = profiles.rgb("ProPhoto", profiles.PROPHOTO_INKS, [1.8] * 3)
    Image.fromarray(np.dstack([grey] * 3)).save("wide.png", icc_profile=wide)
    assert cli("gray wide.png out.png").err == ""
    assert furthest(as_shown("out.png"), as_shown("wide.png")) <= 1
    png_with("linear.png", np.dstack([grey] * 3), cICP=bytes([9, 8, 0, 1]))
    cli("gray linear.png out.png")
    assert (
        furthest(clvision.color(clvision.read("out.png"), to="srgb"), 255 * srgb_coded(grey / 255))
        <= 1
    )


@pytest.mark.parametrize("extension", ["jp2", "exr", "hdr", "pdf"])
def test_colour_survives_the_other_formats(cli, extension):
    Image.fromarray(BRICK).save("in.png", icc_profile=DISPLAY_P3)
    cli(f"copy in.png out.{extension}")
    cli(f"color --to srgb out.{extension} back.tif")
    back = load("back.tif")
    assert furthest(back * 255.0 if back.dtype == "float32" else back, as_shown("in.png")) <= 3


@pytest.mark.parametrize("extension", ["tga", "ico", "j2k"])
def test_the_other_formats_without_profiles_tell(cli, extension):
    Image.fromarray(BRICK).save("in.png", icc_profile=DISPLAY_P3)
    assert "color --to srgb" in cli(f"copy in.png out.{extension}").err
