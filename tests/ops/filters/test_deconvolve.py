import numpy as np
import pytest
from skimage import restoration

import clvision
from tests.support.images import noise


def expected(image, psf, iterations):
    return restoration.richardson_lucy(image.astype(float), psf / psf.sum(), iterations, clip=False)


def test_it_is_scikit_images_richardson_lucy(rng):
    image = noise(rng, 40, 77, 3)
    bell = np.exp(-(np.arange(-4, 5.0) ** 2) / 4)
    for psf in (rng.random((5, 7)), rng.random((4, 6)), np.outer(bell, bell), np.ones((1, 1))):
        found = clvision.deconvolve(image, psf.astype("float32"), iterations=8)
        assert found.dtype == "float32"
        for channel in range(3):
            np.testing.assert_allclose(
                found[..., channel], expected(image[..., channel], psf, 8), 1e-4, 1e-3
            )


def test_a_reflecting_border_leaves_a_flat_image_flat(rng):
    flat, psf = np.full((20, 30, 3), 90, "uint8"), rng.random((5, 7), "float32")
    np.testing.assert_allclose(clvision.deconvolve(flat, psf, border="reflect"), 90, 1e-5)


def test_samples_that_are_no_light_count_as_zero_and_it_says_so(rng):
    image, psf = rng.random((20, 30), "float32"), rng.random((5, 7), "float32")
    image[3, 4:7] = 0
    clean = clvision.deconvolve(image, psf)
    image[3, 4:7] = -1, np.nan, np.inf
    with pytest.warns(match="negative or not finite"):
        np.testing.assert_array_equal(clvision.deconvolve(image, psf), clean)


@pytest.mark.parametrize(
    ("psf", "message"),
    [
        ([[0, 0]], "all 0"),
        ([[2, -1]], "no negative"),
        ([[1, np.nan]], "NaN"),
        ([[1] * 256], "255x255"),
    ],
)
def test_a_psf_that_cannot_be_one_is_refused(psf, message):
    with pytest.raises(clvision.ImageError, match=message):
        clvision.deconvolve(np.ones((9, 9), "float32"), np.array(psf, "float32"))


def test_a_region_is_of_the_image_and_not_of_the_psf(rng):
    image, psf = noise(rng, 30, 40).astype("float32"), noise(rng, 3, 5) | 1
    result = clvision.deconvolve(image, psf, iterations=2, roi=(10, 8, 20, 9))
    np.testing.assert_allclose(result[8:17, 10:30], expected(image, psf, 2)[8:17, 10:30], rtol=1e-4)
    np.testing.assert_array_equal(result[:8], image[:8])
