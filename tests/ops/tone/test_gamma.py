import numpy as np
import pytest
from skimage.exposure import adjust_gamma

import clvision
from tests.support.images import assert_same


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
@pytest.mark.parametrize("gamma", [2.2, 0.4, 1])
def test_every_whole_value(dtype, gamma):
    limits = np.iinfo(dtype)
    image = np.arange(limits.min, limits.max + 1, dtype=dtype).reshape(4, -1)
    curve = adjust_gamma(abs(image / limits.max), 1 / gamma) * limits.max * np.sign(image)
    expected = np.round(curve).clip(limits.min, limits.max).astype(dtype)
    assert_same(clvision.gamma(image, gamma=gamma), expected)


def test_floats(rng):
    image = (rng.uniform(-1, 1, (4, 500)) * 10 ** rng.uniform(-9, 4, (4, 500))).astype("float32")
    image[0, :5] = 0, 1, np.inf, -np.inf, np.nan
    result = clvision.gamma(image, gamma="1/2.5")
    np.testing.assert_allclose(result, np.sign(image) * abs(image.astype(float)) ** 2.5, 5e-7)
    assert_same(result[0, :5], image[0, :5])
