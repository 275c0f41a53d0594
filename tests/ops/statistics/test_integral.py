import numpy as np
import pytest

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import SIZES, assert_same, noise


def exact(image):
    return image.astype("int64").cumsum(axis=0).cumsum(axis=1)


@pytest.mark.parametrize(
    ("dtype", "channels", "to"),
    [
        ("uint8", 1, "uint32"),
        ("uint8", 3, "uint32"),
        ("int16", 1, "int32"),
        ("uint8", 1, "float32"),
        *exhaustive(("uint32", 2, "float32")),
    ],
)
def test_sums_are_exact(rng, dtype, channels, to):
    for size in (*SIZES, (70, 1100), (600, 5)):
        image = noise(rng, *size, channels, dtype)
        result = clvision.integral(image, to=to if to == "float32" else None)
        assert_same(result, exact(image).astype(to), size)


def test_the_largest_sum_fits_and_one_more_is_refused():
    image = np.zeros((4200, 4200), "uint8")
    image.ravel()[: (2**32 - 1) // 255] = 255
    assert clvision.integral(image)[-1, -1] == 2**32 - 1
    image[-1, -1] = 1
    with pytest.raises(clvision.ImageError, match=r"do not fit in u32.*--to f32"):
        clvision.integral(image)


def test_a_signed_sum_that_overflows_only_midway_is_refused():
    image = np.full((600, 300), 32767, "int16")
    image[300:] *= -1
    with pytest.raises(clvision.ImageError, match="do not fit in s32"):
        clvision.integral(image)
