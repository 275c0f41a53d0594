import numpy as np
import pytest
from skimage import color

import clvision
from tests.support.images import assert_same, noise


@pytest.fixture(scope="module")
def colours():
    """Every grey, the cube's corners, and noise."""
    greys = np.arange(256).repeat(3).reshape(-1, 3)
    corners = 255 * (np.arange(8)[:, None] >> np.arange(3) & 1)
    rest = np.random.default_rng(1).integers(0, 256, (301 * 333 - 264, 3))
    return np.concatenate([greys, corners, rest]).astype("uint8").reshape(301, 333, 3)


def assert_near(actual, exact, slack, white=None):
    """`slack` is what arithmetic may add to the half step of rounding."""
    assert actual.shape == exact.shape
    if white:
        exact, slack = exact.clip(0, white), slack + 0.5
    assert np.abs(actual - exact).max() <= slack


@pytest.mark.parametrize("rounding", ["nearest", "truncate"])
def test_yuv_bytes_are_exact_by_the_printed_weights(colours, rounding):
    def finished(sums, offsets):
        whole = (sums + 5000) // 10000 if rounding == "nearest" else np.trunc(sums / 10000)
        return (whole + offsets).clip(0, 255).astype("uint8")

    forward = np.array([[2126, 7152, 722], [-1146, -3854, 5000], [5000, -4542, -458]])
    back = np.array([[10000, 0, 15748], [10000, -1873, -4681], [10000, 18556, 0]])
    offsets = np.array([0, 128, 128])
    assert_same(
        clvision.color(colours, to="yuv", rounding=rounding), finished(colours @ forward.T, offsets)
    )
    assert_same(
        clvision.color(colours, from_="yuv", rounding=rounding),
        finished((colours - offsets) @ back.T, 0),
    )


def test_limited_range_bt601(colours):
    options = {"matrix": "bt601", "range": "limited"}
    exact = color.rgb2ycbcr(colours)
    assert_near(clvision.color(colours, to="yuv", **options), exact, 0.04, 255)
    back = color.ycbcr2rgb(colours.astype("float64")) * 255
    assert_near(clvision.color(colours, from_="yuv", **options), back, 0.04, 255)
    deep = clvision.color(colours.astype("uint16") * 257, to="yuv", **options)
    assert_near(deep, exact * 256, 0.2, 65535)
    floats = clvision.color((exact / 255).astype("float32"), from_="yuv", **options)
    assert_near(floats, colours / 255, 1e-5)


def test_hsv_bytes(colours):
    exact = color.rgb2hsv(colours) * [256, 255, 255]
    exact[..., 0] -= 256 * (exact[..., 0] >= 255.5 - 1e-9)
    hsv = clvision.color(colours, to="hsv")
    assert np.abs(hsv - exact).max() <= 0.5 + 1e-9
    back = color.hsv2rgb(colours / [256, 255, 255]) * 255
    assert_near(clvision.color(colours, from_="hsv"), back, 1e-3, 255)


def test_hsv_floats(colours):
    rgb = colours.astype("float32") / 255
    hsv = clvision.color(rgb, to="hsv")
    assert_near(hsv, color.rgb2hsv(rgb.astype("float64")), 1e-6)
    hsv[..., 0] -= 1  # a whole turn changes nothing
    assert_near(clvision.color(hsv, from_="hsv"), rgb, 2e-6)


def test_lab(colours):
    # scikit-image's matrix has fewer digits, and its white is 0.005 off neutral.
    exact = color.rgb2lab(colours)
    rgb = colours.astype("float32") / 255
    lab = clvision.color(rgb, to="lab")
    assert_near(lab, exact, 0.01)
    assert not lab[0, :256, 1:].any()
    assert_near(clvision.color(lab, from_="lab"), rgb, 1e-4)
    coded = clvision.color(colours, to="lab")
    assert_near(coded, exact * [2.55, 1, 1] + [0, 128, 128], 0.03, 255)
    decoded = (coded - np.array([0, 128, 128])) / [2.55, 1, 1]
    expected = clvision.color(decoded.astype("float32"), from_="lab") * 255
    assert_near(clvision.color(coded, from_="lab"), expected, 0.03, 255)


def test_between_two_spaces_alpha_passes(rng):
    image = noise(rng, 5, 37, 4)
    result = clvision.color(clvision.Image(image, alpha=True), from_="yuv", to="hsv")
    expected = clvision.color(clvision.color(image[..., :3], from_="yuv"), to="hsv")
    assert result.alpha
    assert_same(result, np.dstack([expected, image[..., 3]]))


def test_alpha_is_added_and_dropped(rng):
    grey = noise(rng, 5, 37, 1, "uint16")
    result = clvision.color(clvision.Image(grey), to="rgba")
    assert result.alpha
    assert_same(result, np.dstack([grey, grey, grey, np.full_like(grey, 65535)]))
    plain = clvision.color(result, to="rgb")
    assert not plain.alpha
    assert_same(plain, np.dstack([grey] * 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --to or --from"),
        ({"to": "hsv", "from_": "hsv"}, "would change nothing"),
        ({"to": "lab", "matrix": "bt601"}, "--matrix has no use without yuv"),
        ({"from_": "lab"}, "needs three channels, not 1"),
    ],
)
def test_refusals(rng, options, message):
    with pytest.raises(clvision.Error, match=message):
        clvision.color(noise(rng, 2, 2), **options)
