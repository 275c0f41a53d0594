import numpy as np
from PIL import Image, ImageEnhance

import clvision
from tests.ops.layout.pictures import assert_rounded, each_form, fractions, image_of, picture
from tests.support.images import assert_same

LUMA = np.array([0.2126, 0.7152, 0.0722])


@each_form(("uint8", 3), ("int16", 1), ("float32", 4))
def test_the_factors_are_those_of_css(rng, dtype, channels):
    pixels = picture(rng, 9, 40, channels, dtype)
    saturate = 1.5 * np.eye(3) - 0.5 * LUMA
    expected = fractions(pixels)
    expected[..., :3] = (0.9 * expected[..., :3] * 0.7 + 0.15) @ saturate.T
    result = clvision.adjust(image_of(pixels), brightness=0.9, contrast="70%", saturation=1.5)
    lowest = -np.inf if np.dtype(dtype).kind != "u" else 0
    assert_rounded(result, expected.clip(lowest, np.inf if dtype == "float32" else 1))
    assert_same(clvision.adjust(image_of(pixels), brightness=1), pixels.squeeze())


def test_it_agrees_with_pillow_and_with_gray(rng):
    pixels = picture(rng, 30, 50, 3)
    expected = np.array(ImageEnhance.Brightness(Image.fromarray(pixels)).enhance(1.3), int)
    assert abs(clvision.adjust(pixels, brightness=1.3) - expected).max() <= 1
    grey = clvision.gray(pixels)[..., None].astype(int)
    assert abs(clvision.adjust(pixels, saturation=0) - grey).max() <= 1


def test_white_balance_makes_the_visible_mean_grey(rng):
    pixels = (picture(rng, 40, 60) * (0.7, 0.5, 0.35, 1)).astype("uint8")
    pixels[pixels[..., 3] == 0] = 0, 0, 255, 0
    result = np.asarray(clvision.adjust(image_of(pixels), white_balance="auto"))
    before, after = (
        np.average(each[..., :3].reshape(-1, 3), 0, pixels[..., 3].ravel())
        for each in (pixels, result)
    )
    np.testing.assert_allclose(after, before @ LUMA, atol=0.3)
    assert_same(result[..., 3], pixels[..., 3])
