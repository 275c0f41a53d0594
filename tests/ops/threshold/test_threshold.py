import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from skimage import data
from skimage.filters import threshold_otsu, threshold_sauvola

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import BORDERS, SAMPLES, SIZES, assert_same, noise, padded


def mask(passes):
    return passes.astype("uint8") * 255


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32"])
def test_fixed_levels_inside_and_beyond_the_type(rng, dtype):
    image, limits = noise(rng, 9, 67, 1, dtype), np.iinfo(dtype)
    image[0, :5] = limits.min, limits.max, 99, 100, 101
    exact = image.astype("float64")
    for value in (100, 99.5, -0.5, limits.min - 1, limits.min, limits.max, 1e12):
        assert_same(clvision.threshold(image, value=value), mask(exact > value), value)
        for upper in (value, value + 1.2, 1e13):
            inside = (exact >= value) & (exact <= upper)
            assert_same(clvision.threshold(image, value=value, upper=upper), mask(inside), upper)


def test_floats():
    image = np.float32([[0.1, np.nextafter(np.float32(0.1), 1), np.nan, np.inf, -np.inf, -0.0]])
    assert clvision.threshold(image, value=0.1).tolist() == [[0, 255, 0, 255, 0, 0]]
    assert clvision.threshold(image, value=0, upper=0.1).tolist() == [[255, 0, 0, 0, 0, 255]]


def test_colour_is_luma_and_the_results_can_be_chosen():
    image = clvision.Image(np.uint8([[[255, 0, 0, 9], [0, 255, 0, 9]]]), alpha=True)
    result = clvision.threshold(image, value=100, true_value=7, false_value=3, invert=True)
    assert_same(result, np.uint8([[7, 3]]))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "uint32", "float32"])
def test_otsu_has_the_level_of_scikit_image(rng, dtype):
    scale, shift = {"uint8": (1, 0), "int16": (100, -9000), "float32": (0.37, -20)}.get(
        dtype, (200, 0)
    )
    for _ in range(10):
        modes = rng.choice(rng.uniform(60, 190, 2), (90, 131))
        image = (rng.normal(modes, 20).clip(0, 255) * scale + shift).astype(dtype)
        assert_same(clvision.threshold(image, otsu=True), mask(image > threshold_otsu(image)))


def test_otsu_across_tiles_and_in_a_region():
    image = data.coins()
    want = image.copy()
    want[100:, 50:250] = mask(image[100:, 50:250] > threshold_otsu(image[100:, 50:250]))
    assert_same(clvision.threshold(image, otsu=True, roi="200x203+50+100", max_memory="60K"), want)


def test_otsu_of_awkward_images():
    def otsu(values, dtype):
        return clvision.threshold(np.array([values], dtype), otsu=True)[0].tolist()

    assert otsu([9, 9], "uint8") == otsu([2.5, 2.5], "float32") == [0, 0]
    assert otsu([np.nan, np.nan], "float32") == [0, 0]
    assert otsu([1, 5, np.nan, np.inf, -np.inf], "float32") == [0, 255, 0, 255, 0]
    assert otsu([-3.4e38, 3.3e38, 3.4e38], "float32") == [0, 255, 255]
    assert otsu([0, 7, 4_000_000_000, 2**32 - 1], "uint32") == [0, 0, 255, 255]


def test_adaptive_mean_and_gaussian_as_opencv(rng):
    image = noise(rng, 40, 67)
    for offset in (0, 2.5, -4):
        want = cv2.adaptiveThreshold(image, 255, cv2.ADAPTIVE_THRESH_MEAN_C, 0, 7, offset)
        assert_same(clvision.threshold(image, adaptive="mean", size=7, offset=offset), want)
        mean = cv2.GaussianBlur(image, (5, 5), 0, borderType=cv2.BORDER_REPLICATE)
        result = clvision.threshold(image, adaptive="gaussian", radius=2, offset=offset)
        assert_same(result, mask(image > mean.astype(float) - offset))


def assert_sauvola(result, image, level):
    """But for pixels that lie within single precision of their level."""
    clear = abs(image - level) > 1e-6 * level
    assert_same(result[clear], mask(image > level)[clear])


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_sauvola_by_the_definition(rng, dtype):
    white = np.iinfo(dtype).max
    for size in (*SIZES, (80, 40)):
        image = noise(rng, *size, 1, dtype)
        for border, (width, height) in zip(
            BORDERS, ((25, 25), (4, 7), (3, 40), (41, 2), (9, 9)), strict=True
        ):
            rows, columns = (height // 2, (height - 1) // 2), (width // 2, (width - 1) // 2)
            around = padded(image, rows, columns, border, 200).astype("float64")
            windows = sliding_window_view(around, (height, width))
            level = windows.mean((2, 3)) * (1 + 0.3 * (windows.std((2, 3)) / (white / 2) - 1))
            edge = {"border_value": 200} if border == "constant" else {"border": border}
            result = clvision.threshold(
                image, adaptive="sauvola", size=(width, height), k=0.3, **edge
            )
            assert_sauvola(result, image, level)


@pytest.mark.parametrize("size", [25, 401, *exhaustive(361)])
def test_sauvola_as_scikit_image(rng, size):
    page = cv2.imread(str(SAMPLES / "page.png"), cv2.IMREAD_GRAYSCALE)
    # The widest spread there can be, with a few greys to show where the level is.
    harsh = np.where(rng.random(page.shape) < 0.001, page, mask(rng.random(page.shape) < 0.5))
    for image in (page, harsh):
        result = clvision.threshold(image, adaptive="sauvola", size=size, border="reflect101")
        assert_sauvola(result, image, threshold_sauvola(image, size))


def test_sauvola_keeps_blank_paper_white_and_black_black():
    for value, want in ((255, 255), (90, 255), (0, 0)):
        assert (
            clvision.threshold(np.full((9, 40), value, "uint8"), adaptive="sauvola") == want
        ).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --value"),
        ({"value": 1, "otsu": True}, "not both"),
        ({"otsu": True, "upper": 3}, "without --value"),
        ({"value": 5, "upper": 3}, "below --value"),
        ({"value": 5, "size": 3}, "without --adaptive"),
        ({"adaptive": "mean", "k": 1}, "--k has no use"),
        ({"adaptive": "sauvola", "offset": 1}, "--offset has no use"),
        ({"adaptive": "gaussian", "size": 4}, "odd --size"),
    ],
)
def test_options_that_do_not_go_together(options, message):
    with pytest.raises(clvision.UsageError, match=message):
        clvision.threshold(np.zeros((2, 2), "uint8"), **options)
