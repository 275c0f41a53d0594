import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

import clvision
from clvision.ops.morphology import _large_median
from tests.ops.variants import exhaustive
from tests.support.images import BORDERS, assert_same, noise, padded

SIZES = ((1, 1), (2, 3), (7, 1), (5, 16), (9, 33), (19, 70))
RAGGED = np.random.default_rng(3).random((12, 11)) < 0.6
Y, X = np.ogrid[-20:21, -20:21]
DISK = X * X + Y * Y <= 420


def expected(image, inside, border="replicate", value=0):
    """From the definition; NumPy sorts NaN last."""
    sides = [(n // 2, (n - 1) // 2) for n in inside.shape]
    windows = sliding_window_view(padded(image, *sides, border, value), inside.shape, (0, 1))
    rank = inside.sum() // 2
    return np.partition(windows[..., inside], rank)[..., rank]


def with_specials(rng, image):
    if image.dtype.kind == "f":
        chosen = rng.random(image.shape) < 0.55
        specials = [np.nan, -np.nan, np.nan, np.inf, -np.inf, 0]
        image[chosen] = rng.choice(specials, chosen.sum())
        image[:, :9:2] = np.nan
    return image


def box(width, height):
    return np.ones((height, width), bool)


@pytest.mark.parametrize(
    ("inside", "dtype", "channels"),
    [
        # Networks
        (box(3, 3), "uint8", 1),
        (box(3, 3), "float32", 3),
        (box(5, 5), "uint8", 1),
        (box(4, 2), "int16", 2),
        *exhaustive((RAGGED[:5, :7], "uint32", 4)),
        # Bit planes
        (DISK[::3, ::3], "uint8", 3),
        (box(15, 15), "uint16", 1),
        *exhaustive((np.kron(RAGGED[:5], box(3, 1)), "float32", 2)),
        # On a CPU, histograms and then ranks
        (box(21, 20), "uint8", 3),
        (DISK, "uint8", 1),
        (np.kron(RAGGED, box(2, 3)), "float32", 2),
        *exhaustive((box(40, 25), "int16", 1)),
    ],
    ids=lambda value: "x".join(map(str, value.shape)) if hasattr(value, "shape") else None,
)
def test_every_method_under_every_border(rng, inside, dtype, channels):
    for size in SIZES:
        image = with_specials(rng, noise(rng, *size, channels, dtype))
        for border in BORDERS:
            value = (7, 200, 31, 99)[:channels] if border == "constant" else None
            actual = clvision.median(image, element=inside, border=border, border_value=value)
            assert_same(actual, expected(image, inside, border, value), (size, border))


def test_every_pattern_of_two_values_in_three_by_three():
    # A network of minima and maxima that is right for two values is right for all.
    patterns = (np.arange(512)[:, None] >> np.arange(9) & 1).astype("uint8").reshape(-1, 3, 3)
    image = np.tile(np.hstack(list(patterns)), (4, 1))
    assert_same(clvision.median(image), ndimage.median_filter(image, 3, mode="nearest"))


@pytest.mark.parametrize(
    ("options", "inside", "dtype"),
    [
        ({"size": 5}, box(5, 5), "uint8"),
        ({"radius": 7}, box(15, 15), "uint16"),
        ({"size": (21, 20)}, box(21, 20), "uint8"),
        ({"radius": 20, "shape": "disk"}, DISK, "uint8"),
        *exhaustive(({"size": (40, 25)}, box(40, 25), "int16")),
    ],
)
def test_scipy_agrees_across_tiles_on_ramps_and_plateaus(rng, options, inside, dtype):
    y, x = np.mgrid[:70, :150]
    image = (x + y // 9 * 3 + rng.integers(0, 40, x.shape) * (x % 64 < 40)).astype(dtype)
    image[20:60, 90:135] = np.iinfo(dtype).max
    reference = ndimage.median_filter(image, footprint=inside, mode="nearest")
    assert_same(clvision.median(image, **options), reference)


def test_a_window_of_more_than_65535_pixels(rng):
    image = noise(rng, 5, 6)
    actual = clvision.median(image, size=(301, 259), border="reflect")
    assert_same(actual, expected(image, box(301, 259), "reflect"))


def test_a_gpu_takes_a_wide_window_in_bands(rng, monkeypatch):
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")
    monkeypatch.setattr(_large_median, "_LAUNCH_WORDS", 1)
    image = noise(rng, 71, 5, 2)
    actual = clvision.median(image, size=(129, 29), border="wrap")
    assert_same(actual, expected(image, box(129, 29), "wrap"))


def test_minus_zero_ranks_below_zero():
    image = np.zeros((3, 4, 3), "float32")
    image[:, ::2] = -0.0
    assert np.signbit(clvision.median(image, border="wrap"))[1, :, 0].tolist() == [0, 1, 0, 1]


def test_alpha_is_filtered_as_a_channel(rng):
    pixels = noise(rng, 6, 20, 2, "int16")
    result = clvision.median(clvision.Image(pixels, alpha=True), size=(4, 2))
    assert result.alpha
    assert_same(result, expected(pixels, box(4, 2)))


def test_too_large_a_window_is_refused(rng):
    with pytest.raises(clvision.UsageError, match="at most 2047 a side, not 2049x2049"):
        clvision.median(noise(rng, 2, 2), radius=1024)
