import numpy as np
import pytest
from skimage import filters

import clvision
from tests.support.images import noise


@pytest.mark.parametrize("sigma", [0.5, 1, 2.5, 25])
def test_it_is_scikit_images_sato(rng, sigma):
    image = noise(rng, 50, 77)
    for invert, options in ((False, {}), (True, {"mode": "constant"})):
        found = clvision.ridges(image, sigma=sigma, invert=invert, border=options.get("mode"))
        expected = filters.sato(image, [sigma], black_ridges=invert, **options)
        assert found.dtype == "float32" and expected.max() > 0.05
        np.testing.assert_allclose(found, expected, atol=1e-3)
