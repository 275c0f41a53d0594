"""trim and deskew."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.support.images import SAMPLES, assert_same, noise

PAGE_SKEW = 2.5


@pytest.fixture(scope="module")
def page():
    return cv2.imread(str(SAMPLES / "page.png"), cv2.IMREAD_GRAYSCALE)


def ink(page):
    return page < 0.6 * ndimage.maximum_filter(page, 15)


def slope_of_the_top_rule(page):
    """Degrees, from a line fitted to the top edge of the table, the largest piece of ink."""
    labels, _ = ndimage.label(ink(page), np.ones((3, 3)))
    table = labels == np.bincount(labels[labels > 0]).argmax()
    x = np.flatnonzero(table.any(0))[60:-60]
    return np.degrees(np.arctan(np.polyfit(x, table.argmax(0)[x], 1)[0]))


def test_deskew_levels_the_grey_page(page):
    assert slope_of_the_top_rule(page) == pytest.approx(-PAGE_SKEW, abs=0.05)
    result = clvision.deskew(page)
    assert slope_of_the_top_rule(result) == pytest.approx(0, abs=0.06)
    assert result[0, 0] == result[-1, -1] == pytest.approx(np.median(page), abs=3)
    assert_same(clvision.deskew(page, max_memory="400K"), result)


@pytest.mark.parametrize("paper", [0, 255])
def test_deskew_keeps_a_mask_a_mask(page, paper):
    result = clvision.deskew(np.where(ink(page), 255 - paper, paper).astype("uint8"))
    assert np.unique(result).tolist() == [0, 255] and result[0, 0] == paper
    assert slope_of_the_top_rule(result if paper else ~result) == pytest.approx(0, abs=0.06)


@pytest.mark.parametrize("turn", [-14, -3.1, 9])
def test_deskew_finds_other_angles(page, turn):
    turned = ndimage.rotate(page, turn, order=1, mode="nearest")
    assert slope_of_the_top_rule(clvision.deskew(turned)) == pytest.approx(0, abs=0.08)


def test_deskew_looks_no_further_than_it_is_told(page):
    steep = ndimage.rotate(page, 20, order=1, mode="nearest")
    assert_same(clvision.deskew(steep), steep)
    assert slope_of_the_top_rule(clvision.deskew(steep, max_angle=30)) == pytest.approx(0, abs=0.1)


def test_deskew_leaves_blank_and_level_pages_alone(rng):
    white = np.full((300, 400), 255, "uint8")
    dusty, ruled = white.copy(), white.copy()
    dusty[rng.integers(0, 300, 40), rng.integers(0, 400, 40)] = 0
    ruled[20::30, 30:-30] = 0
    y, x = np.indices(white.shape)
    shaded = (140 + 0.2 * y + 0.02 * x + rng.normal(0, 3, white.shape)).astype("uint8")
    for image in (white, dusty, shaded, ruled, noise(rng, 300, 400), white[:1, :1]):
        assert_same(clvision.deskew(image), image)


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 3), ("float32", 1)])
def test_trim_keeps_the_box_of_what_differs(rng, dtype, channels):
    for width in (2, 17, 33, 700):
        for _ in range(8):
            image = np.tile(noise(rng, 1, 1, channels, dtype).reshape(1, 1, -1), (40, width, 1))
            y, x = rng.choice(np.arange(1, 40), 2, replace=False), rng.integers(0, width, 2)
            image[y, x, rng.integers(0, channels, 2)] = image[0, 0].sum() % 7 + 0.5 * (
                dtype != "uint8"
            )
            rows, columns = np.nonzero((image != image[0, 0]).any(2))
            expected = image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
            assert_same(clvision.trim(image), expected)
            assert_same(clvision.trim(image, max_memory=image.nbytes // 3), expected)


def test_trim_tolerance_and_flat_images():
    image = np.full((10, 12), 250, "uint8")
    assert_same(clvision.trim(image), image)
    image[1, 1], image[3, 4], image[6, 8] = 255, 240, 239
    assert_same(clvision.trim(image, tolerance=9.5), image[3:7, 4:9])
    assert_same(clvision.trim(image, tolerance=10), image[6:7, 8:9])


def test_trim_takes_nan_and_transparency_as_margins(rng):
    floats = np.pad(np.float32([[1, np.inf]]), 3, constant_values=np.nan)
    assert_same(clvision.trim(floats), floats[3:4, 3:5])
    image = noise(rng, 10, 12, 4)
    image[..., 3] = np.pad(np.full((4, 2), 9), [(1, 5), (7, 3)])
    assert_same(clvision.trim(clvision.Image(image, alpha=True)), image[1:5, 7:9])
