import numpy as np
from skimage.filters import unsharp_mask

import clvision
from tests.ops.filters.oracle import assert_near
from tests.support.images import assert_same, noise


def test_equals_scikit_image(rng):
    # It cuts its Gaussian at 4σ, and clamps only what has no negative sample.
    image = noise(rng, 30, 41, 1, "float32")
    exact = unsharp_mask(image.astype("float64"), 0.7, 1.5, preserve_range=True)
    actual = clvision.sharpen(image, sigma=0.7, amount=1.5, border="reflect")
    assert_near(actual, exact, "float32", 0.01)


def test_detail_below_the_threshold_is_spared(rng):
    image = noise(rng, 30, 41, 3)
    detail = image.astype(int) - clvision.gaussian(image, sigma=1)
    expected = np.floor(image + 0.5 * detail * (abs(detail) >= 40) + 0.5).clip(0, 255)
    assert_same(clvision.sharpen(image, amount=0.5, threshold=40), expected.astype("uint8"))


def test_what_is_not_finite_does_not_spread():
    image = np.ones((9, 9), "float32")
    image[2, 2], image[7, 7] = np.nan, np.inf
    assert_same(clvision.sharpen(image), image)
