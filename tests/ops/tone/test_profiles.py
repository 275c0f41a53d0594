import numpy as np
import pytest

import clvision
from tests.support import profiles
from tests.support.images import assert_same, noise
from tests.support.profiles import DISPLAY_P3, by_little_cms, srgb_coded

RGB_PROFILES = {
    "P3": DISPLAY_P3,
    "ProPhoto": profiles.rgb("ProPhoto", profiles.PROPHOTO_INKS, [1.8] * 3),
    "three curves": profiles.rgb("Uneven", profiles.P3_INKS, [1, 1.8, 2.6]),
    "curves alone": profiles.rgb("Linear", profiles.SRGB_INKS, [1] * 3),
    "tables": profiles.tabulated_rgb(),
}
# ITU-R BT.2087's matrix, inverted.
BT2020_TO_BT709 = np.linalg.inv(
    [[0.627404, 0.329283, 0.043313], [0.069097, 0.91954, 0.011362], [0.016391, 0.088013, 0.895595]]
)


def tagged(pixels, alpha=False, **metadata):
    return clvision.Image(pixels, alpha=alpha, metadata=clvision.Metadata(**metadata))


def furthest(image, expected):
    return np.abs(np.asarray(image) - expected).max()


@pytest.fixture
def colours(rng):
    pixels = noise(rng, 90, 201, 3)
    pixels[:30] >>= 4
    return pixels


@pytest.mark.parametrize("name", RGB_PROFILES)
def test_bytes_are_within_a_level_of_little_cms(name, colours):
    profile = RGB_PROFILES[name]
    result = clvision.color(tagged(colours, icc=profile), to="srgb")
    assert furthest(result, by_little_cms(colours, profile)) <= 1
    assert result.metadata.icc is None
    result = clvision.color(clvision.Image(colours), to_profile=profile)
    assert furthest(result, by_little_cms(colours, None, profile)) <= 1
    assert result.metadata.icc == profile


def test_grey_stays_grey_in_srgb_and_takes_the_channels_of_a_profile(colours):
    grey, profile = colours[..., 0].copy(), profiles.grey(1.8)
    result = clvision.color(tagged(grey, icc=profile), to="srgb")
    assert furthest(result, by_little_cms(grey, profile)[..., 1]) <= 1
    result = clvision.color(tagged(grey, icc=profile), to_profile=DISPLAY_P3)
    assert furthest(result, by_little_cms(grey, profile, DISPLAY_P3)) <= 1
    result = clvision.color(colours, to_profile=profile)
    assert furthest(result, by_little_cms(colours, None, profile)) <= 1


def test_a_press_profile_gives_four_inks(colours):
    press = profiles.press()
    inks = clvision.color(colours, to_profile=press)
    assert furthest(inks, by_little_cms(colours, None, press)) <= 1
    with pytest.raises(clvision.ImageError, match="CMYK with alpha"):
        clvision.color(tagged(colours[..., :2], alpha=True), to_profile=press)


def test_alpha_passes_through(rng):
    pixels = noise(rng, 9, 70, 4)
    result = np.asarray(clvision.color(tagged(pixels, alpha=True, icc=DISPLAY_P3), to="srgb"))
    assert_same(result[..., 3], pixels[..., 3])
    assert furthest(result[..., :3], by_little_cms(pixels[..., :3], DISPLAY_P3)) <= 1


def test_sixteen_bits_follow_the_definition(rng):
    pixels = noise(rng, 20, 201, 3, "uint16")
    matrix = np.linalg.solve(np.transpose(profiles.SRGB_INKS), np.transpose(profiles.P3_INKS))
    expected = 65535 * srgb_coded((pixels / 65535) ** (563 / 256) @ matrix.T)
    result = clvision.color(tagged(pixels, icc=DISPLAY_P3), to="srgb")
    # The four decimals of SRGB_INKS count thirteen times in the shadows.
    assert furthest(result, expected) < 150
    assert np.abs(np.asarray(result) - expected).mean() < 4


def test_tables_serve_floats_too(colours):
    profile = profiles.tabulated_rgb()
    result = clvision.color(tagged(colours / np.float32(255), icc=profile), to="srgb")
    assert np.abs(np.asarray(result) * 255 - by_little_cms(colours, profile)).mean() < 0.5


def test_one_pipeline_takes_each_image_by_its_own_profile(colours):
    pipeline = clvision.Pipeline().color(to="srgb")
    for profile in (DISPLAY_P3, None, RGB_PROFILES["ProPhoto"], DISPLAY_P3):
        assert (
            furthest(pipeline(tagged(colours, icc=profile)), by_little_cms(colours, profile)) <= 1
        )


def test_gamma_and_code_points_are_applied(colours):
    linear = 255 * srgb_coded(colours / 255)
    for tags in ({"png_colour": ((b"gAMA", (100000).to_bytes(4)),)}, {"cicp": (1, 8)}):
        assert furthest(clvision.color(tagged(colours, **tags), to="srgb"), linear) <= 1
    wide = 255 * srgb_coded((colours / 255) ** 2.2 @ BT2020_TO_BT709.T)
    assert furthest(clvision.color(tagged(colours, cicp=(9, 4)), to="srgb"), wide) <= 1.5
    usual = tagged(colours, png_colour=((b"gAMA", (45455).to_bytes(4)),))
    assert_same(np.asarray(clvision.color(usual, to="srgb")), colours)


def tone_mapped(light):
    peak = np.maximum(light.max(-1, keepdims=True), 0.5)
    return srgb_coded(light * (1 - 1 / (4 * peak)) / peak)


def test_pq_is_tone_mapped(rng):
    nits = 10 ** rng.uniform(-1, 4, (8, 70, 1)) * rng.uniform(0.2, 1, (8, 70, 3))
    power = (nits / 10000) ** 0.1593017578125
    coded = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    result = clvision.color(
        tagged(np.round(coded * 65535).astype("uint16"), cicp=(9, 16)), to="srgb"
    )
    assert furthest(result, 65535 * tone_mapped(nits / 203 @ BT2020_TO_BT709.T)) < 257
    assert result.metadata.cicp is None


def test_hlg_is_shown_as_on_a_display_of_1000_nits(rng):
    scene = rng.uniform(0, 1, (8, 70, 1)) ** 3 * rng.uniform(0.2, 1, (8, 70, 3))
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    coded = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    nits = 1000 * scene * (scene @ [0.2627, 0.678, 0.0593])[..., None] ** 0.2
    result = clvision.color(tagged(coded.astype("float32"), cicp=(9, 18)), to="srgb")
    assert furthest(result, tone_mapped(nits / 203 @ BT2020_TO_BT709.T)) < 1 / 255


def test_linear_floats_are_tone_mapped_on_request(rng):
    light = rng.uniform(0, 2, (8, 70, 3)).astype("float32") ** 4
    result = clvision.color(tagged(light, cicp=(1, 8)), to="srgb", tone_map=True)
    assert furthest(result, tone_mapped(light)) < 1 / 255


def test_bad_profiles_are_named(colours, tmp_path):
    with pytest.raises(clvision.ImageError, match="profile is damaged"):
        clvision.color(tagged(colours, icc=DISPLAY_P3[:150]), to="srgb")
    with pytest.raises(clvision.ImageError, match="transfer 99"):
        clvision.color(tagged(colours, cicp=(1, 99)), to="srgb")
    (tmp_path / "notes.icc").write_text("no profile")
    with pytest.raises(clvision.UsageError, match=r"notes\.icc is not an ICC profile"):
        clvision.color(colours, to_profile=tmp_path / "notes.icc")
    with pytest.raises(clvision.UsageError, match="not both"):
        clvision.color(colours, to="srgb", to_profile=DISPLAY_P3)


def test_every_deep_grey_is_within_a_level_of_srgbs_curve():
    values = np.arange(65536, dtype="uint16").reshape(-1, 256)
    result = clvision.color(tagged(values, cicp=(1, 8)), to="srgb")
    assert furthest(result, 65535 * srgb_coded(values / 65535)) <= 1


def test_ten_bits_are_converted_by_their_own_white():
    values = np.arange(1024).reshape(-1, 256)
    image = clvision.decode(b"P5 256 4 1023\n" + values.astype(">u2").tobytes())
    light = np.interp(values / 1023, srgb_coded(steps := np.linspace(0, 1, 9999)), steps)
    assert furthest(clvision.color(image, to_profile=profiles.grey(1.0)), 1023 * light) <= 1
