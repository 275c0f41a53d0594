from fractions import Fraction

import cv2
import numpy as np
import pytest
from PIL import Image as Pillow

import clvision
from clvision.core.image import U8, Spec
from clvision.ops.geometry.resize import Resize
from tests.support.devices import covering
from tests.support.images import FILTER_TYPES, assert_same, noise, padded

SMOOTH = ("bilinear", "area", "bicubic", "lanczos")
# From (height, width) to (width, height): up, down, both, one pixel, and more than one tile.
CHANGES = (
    ((1, 1), (5, 3)),
    ((7, 9), (1, 1)),
    ((13, 67), (101, 19)),
    ((40, 131), (44, 13)),
    ((9, 50), (17, 31)),
    ((20, 1700), (1133, 9)),
    ((5, 700), (2501, 5)),
)
MARGIN = 40


def weights(source, result, interpolation, centred=True):
    """From the definition: (result, source + 2 MARGIN)."""
    ratio, i = source / result, np.arange(result)[:, None]
    place = (i + 0.5) * ratio - 0.5 if centred else i * ratio
    distance = np.abs(np.arange(-MARGIN, source + MARGIN) - place)
    t = distance / max(ratio, 1)
    if interpolation == "bilinear":
        found = 1 - distance.clip(max=1)
    elif interpolation == "area":
        found = (
            np.minimum(distance + 0.5, ratio / 2) - np.maximum(distance - 0.5, -ratio / 2)
        ).clip(0)
    elif interpolation == "bicubic":
        inner, outer = np.polyval([1.5, -2.5, 0, 1], t), np.polyval([-0.5, 2.5, -4, 2], t)
        found = np.select([t < 1, t < 2], [inner, outer])
    else:
        found = np.sinc(t) * np.sinc(t / 3) * (t < 3)
    return found / found.sum(1, keepdims=True)


def resized(image, size, interpolation, centred=True, border="replicate", value=0):
    wide = padded(image, MARGIN, MARGIN, border, value).astype("float64")
    down = np.tensordot(weights(image.shape[0], size[1], interpolation, centred), wide, 1)
    across = weights(image.shape[1], size[0], interpolation, centred)
    return np.tensordot(across, down, (1, 1)).swapaxes(0, 1)


def assert_rounded(actual, exact, context=""):
    """`actual` is the nearest value to `exact`, but for the precision of f32."""
    slack = 1e-3
    if actual.dtype.kind != "f":
        limits = np.iinfo(actual.dtype)
        exact, slack = exact.clip(limits.min, limits.max), 0.5 + 2e-6 * limits.max
    np.testing.assert_allclose(actual, exact, rtol=0, atol=slack, err_msg=str(context))


@pytest.mark.parametrize(("dtype", "channels"), covering(FILTER_TYPES, (1, 3, 4, 2)))
def test_equals_the_definition(rng, dtype, channels):
    for shape, size in CHANGES:
        image = noise(rng, *shape, channels, dtype)
        for interpolation in SMOOTH:
            for sampling in ("center", "top-left") if size[0] < 200 else ("center",):
                result = clvision.resize(
                    image, size=size, interpolation=interpolation, sampling=sampling
                )
                assert result.dtype == dtype
                exact = resized(image, size, interpolation, sampling == "center")
                assert_rounded(result, exact, (shape, size, interpolation, sampling))


@pytest.mark.parametrize("interpolation", ["bicubic", "lanczos"])
def test_agrees_with_pillow_away_from_the_edges(rng, interpolation):
    image = noise(rng, 90, 120, 1, "float32")
    for size in ((37, 41), (200, 133)):
        theirs = Pillow.fromarray(image).resize(size, Pillow.Resampling[interpolation.upper()])
        ours = clvision.resize(image, size=size, interpolation=interpolation)
        np.testing.assert_allclose(ours[6:-6, 6:-6], np.array(theirs)[6:-6, 6:-6], atol=1e-3)


def test_defaults_agree_with_opencv(rng):
    image = noise(rng, 90, 120, 3)
    for size, theirs in (((50, 37), cv2.INTER_AREA), ((180, 135), cv2.INTER_LINEAR)):
        expected = cv2.resize(image, size, interpolation=theirs).astype(int)
        assert np.abs(clvision.resize(image, size=size) - expected).max() <= 1


@pytest.mark.parametrize("factor", [2, 3, 6, 10])
def test_a_whole_factor_gives_the_exact_mean(rng, factor):
    image, count = noise(rng, 30 * factor, 50 * factor), factor * factor
    sums = image.reshape(30, factor, 50, factor).sum((1, 3))
    rounded = (2 * sums + count) // (2 * count)
    assert_same(clvision.resize(image, size="50x"), rounded.astype("uint8"))
    truncated = clvision.resize(image, size="50x", rounding="truncate")
    assert_same(truncated, (sums // count).astype("uint8"))


def test_nearest_takes_the_pixel_under_each_centre(rng):
    row = np.array([[10, 20, 30, 40, 50]], "uint8")
    assert clvision.resize(row, size="3x1", interpolation="nearest").tolist() == [[10, 30, 50]]
    for (height, width), size in CHANGES:
        image = noise(rng, height, width, 3)
        for sampling, offset in (("center", Fraction(1, 2)), ("top-left", 0)):
            x, y = (
                [int((i + offset) * old / new) for i in range(new)]
                if offset
                else np.arange(new) * old // new
                for old, new in zip((width, height), size, strict=True)
            )
            result = clvision.resize(image, size=size, interpolation="nearest", sampling=sampling)
            assert_same(result, image[np.ix_(y, x)], (size, sampling))


@pytest.mark.parametrize(
    ("dtype", "value", "rounding"),
    [("uint8", 255, "truncate"), ("uint16", 65534, "nearest"), ("float32", 0.1, "nearest")],
)
def test_flat_stays_flat(dtype, value, rounding):
    for width in range(1, 71):
        image, interpolation = np.full((11, width), value, dtype), SMOOTH[width % 4]
        for size in ((23, 7), (2 * width + 1, 13)):
            result = clvision.resize(
                image, size=size, interpolation=interpolation, rounding=rounding
            )
            assert_same(result, np.full(size[::-1], value, dtype), (width, size))


def test_shrinking_by_thousands_keeps_sixteen_bits(rng):
    image = rng.integers(65000, 65536, (6, 60000), "uint16")
    means = image.reshape(2, 3, 3, 20000).mean((1, 3))
    assert_rounded(clvision.resize(image, size=(3, 2)), means)
    assert_rounded(clvision.resize(image.T, size=(2, 3)), means.T)


@pytest.mark.parametrize("border", ["constant", "reflect", "reflect101", "wrap"])
def test_borders(rng, border):
    image = noise(rng, 20, 33, 3)
    options = {"border_value": 90} if border == "constant" else {"border": border}
    for size in ((50, 41), (12, 9)):
        result = clvision.resize(image, size=size, interpolation="lanczos", **options)
        assert_rounded(result, resized(image, size, "lanczos", True, border, 90), size)


def test_an_undefined_border_blanks_what_reads_outside(rng):
    image = noise(rng, 10, 12)
    expected = np.pad(clvision.resize(image, scale=4)[2:-2, 2:-2], 2)
    assert_same(clvision.resize(image, scale=4, border="undefined"), expected)


def test_nan_spreads_only_where_it_has_weight():
    image = np.ones((9, 10), "float32")
    image[4, 4] = np.nan
    assert np.argwhere(np.isnan(clvision.resize(image, size=(4, 3)))).tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"size": "50x"}, (50, 15)),
        ({"size": "x7"}, (23, 7)),
        ({"size": (None, 60)}, (200, 60)),
        ({"scale": "15%"}, (15, 5)),
        ({"scale": 0.001}, (1, 1)),
        ({"fit": "40x40"}, (40, 12)),
        ({"fit": (90, 3)}, (10, 3)),
        ({"fit": 500}, (100, 30)),
    ],
)
def test_sizes(options, size):
    assert clvision.resize(np.zeros((30, 100), "uint8"), **options).shape == size[::-1]


def test_a_draft_keeps_the_size_of_the_full_image():
    photograph = Spec(4001, 3001, 3, U8)
    assert Resize(fit=300).least_size(photograph) is None
    drafted = photograph.sized(501, 376)._replace(drafted_from=photograph[:2])
    assert Resize(scale=0.1, draft=True).result_size(drafted) == (400, 300)


def test_hidden_colour_does_not_bleed():
    image = np.zeros((20, 20, 4), "uint8")
    image[..., 0], image[5:14, 5:14] = 200, 255
    result = np.asarray(clvision.resize(clvision.Image(image, alpha=True), scale=0.35))
    assert (result[result[..., 3] > 0][:, :3] == 255).all()
    assert len(np.unique(result[..., 3])) > 2


def test_labels_gain_no_class(rng):
    labels = clvision.Image(rng.choice(np.uint8([0, 7, 200]), (20, 30)), labels=True)
    assert np.unique(clvision.resize(labels, scale=1.7)).tolist() == [0, 7, 200]
    with pytest.raises(clvision.ImageError, match="invent classes"):
        clvision.resize(labels, scale=2, interpolation="bilinear")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --size"),
        ({"size": "1x2x3"}, "is for volumes"),
        ({"size": "1x2x3x4"}, "such as 640x480"),
        ({"size": "x"}, "such as 640x480"),
        ({"size": "0x5"}, "must be at least"),
        ({"scale": "-5%"}, "not a factor"),
        ({"scale": "nan"}, "not a factor"),
        ({"scale": 2, "fit": 5}, "not both"),
        ({"scale": 1e8}, "at most"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(clvision.Error, match=message):
        clvision.resize(np.zeros((3, 4), "uint8"), **options)
