import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import clvision
from clvision.ops.statistics.compare import Compare
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise


def check(row, a, b, span, tolerance=0):
    a, b = np.atleast_3d(a).astype("float64"), np.atleast_3d(b).astype("float64")
    assert row["changed"] == (abs(a - b) > tolerance).any(axis=2).sum()
    assert row["max_difference"] == pytest.approx(abs(a - b).max(), rel=1e-7)
    assert row["psnr"] == pytest.approx(peak_signal_noise_ratio(a, b, data_range=span), rel=1e-7)
    ssim = structural_similarity(a, b, data_range=span, channel_axis=2)
    assert row["ssim"] == pytest.approx(ssim, abs=1e-6)


@pytest.mark.parametrize(
    ("dtype", "channels", "span"),
    [("uint8", 4, 255), ("float32", 1, 2000), *exhaustive(("int16", 1, 65535))],
)
def test_as_scikit_image(rng, dtype, channels, span):
    for size in ((7, 7), (9, 17), (70, 131)):
        a = noise(rng, *size, channels, dtype)
        b = np.where(rng.random(a.shape) < 0.2, noise(rng, *size, channels, dtype), a)
        options = {"range": span} if dtype == "float32" else {}
        check(clvision.compare(a, b, tolerance=50, **options)[0], a, b, span, 50)


def test_faint_noise_on_a_bright_ground_does_not_cancel(rng):
    a, b = rng.normal(100, 0.03, (2, 30, 40)).astype("float32")
    [row] = clvision.compare(a, b)
    ssim = structural_similarity(a.astype("float64"), b.astype("float64"), data_range=1)
    assert row["ssim"] == pytest.approx(ssim, abs=1e-5)


def test_equal_images_and_the_tolerance(rng):
    a = noise(rng, 20, 30, 4) | 1
    table = clvision.compare(a, a)
    assert table.tolist() == [(0, 0, np.inf, 1)] and not Compare().differs(table)
    b = a.copy()
    b[5, 5, 3] -= 1
    a, b = clvision.Image(a, alpha=True), clvision.Image(b, alpha=True)
    assert Compare().differs(clvision.compare(a, b))
    assert not Compare().differs(clvision.compare(a, b, tolerance=1))


def test_grey_against_colour_with_alpha(rng):
    grey, colour = noise(rng, 20, 37), noise(rng, 20, 37, 4)
    [row] = clvision.compare(grey, clvision.Image(colour, alpha=True))
    check(row, np.dstack([grey, grey, grey, grey | 255]), colour, 255)


def test_nan_and_infinity():
    a = np.float32([[np.nan, np.inf, 1, 2]])
    np.testing.assert_array_equal(clvision.compare(a, a).tolist(), [(0, 0, np.inf, np.nan)])
    table = clvision.compare(a, np.float32([[0, np.inf, 1, np.nan]]))
    np.testing.assert_array_equal(table.tolist(), [(2, np.inf, -np.inf, np.nan)])


def test_images_that_cannot_be_paired(rng):
    with pytest.raises(clvision.DifferenceError, match="3x2 and 4x2"):
        clvision.compare(noise(rng, 2, 3), noise(rng, 2, 4))
    with pytest.raises(clvision.ImageError, match="cannot pair the channels"):
        clvision.compare(noise(rng, 2, 3, 2), noise(rng, 2, 3, 3))
    with pytest.raises(clvision.ImageError, match="no type holds both u32 and s16"):
        clvision.compare(noise(rng, 2, 3, 1, "uint32"), noise(rng, 2, 3, 1, "int16"))


def test_drawing_shows_the_changes_in_the_region(rng):
    a = noise(rng, 30, 40, 4)
    b, changed = a.copy(), rng.random((30, 40)) < 0.3
    b[changed, 1] ^= 1
    picture, [row] = clvision.compare(a, b, draw=True, roi="20x30+10+0")
    check(row, a[:, 10:30], b[:, 10:30], 255)
    changed[:, :10] = changed[:, 30:] = False
    assert_same((picture == (255, 0, 0)).all(axis=2), changed)
    assert picture[~changed].min() > 190
