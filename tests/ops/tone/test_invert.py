import pytest

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", *exhaustive("uint32")])
def test_negative(rng, dtype):
    image = noise(rng, 7, 37, 3, dtype)
    assert_same(clvision.invert(image), 1 - image if dtype == "float32" else ~image)


def test_region(rng):
    image = noise(rng, 20, 70, 3)
    want = image.copy()
    want[3:8, 30:65] ^= 255
    assert_same(clvision.invert(image, roi="35x5+30+3"), want)
