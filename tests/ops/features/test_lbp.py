import numpy as np
import pytest

import clvision
from tests.ops.features.pictures import khronos
from tests.ops.variants import exhaustive
from tests.support.images import BORDERS, SIZES, assert_same, needs_public_data, noise, padded

CLOCKWISE = (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)


def by_definition(image, kind, size, border):
    height, width = image.shape
    framed, ring = padded(image, 2, 2, border).astype("float64"), []
    for dx, dy in CLOCKWISE:
        far = size // 2 if kind == "modified" or not dx * dy else 1
        ring.append(framed[2 + dy * far :, 2 + dx * far :][:height, :width])
    ring = np.array(ring)
    bits = ring > (ring.sum(axis=0) + 1) // 8 if kind == "modified" else ring >= image
    code = np.packbits(bits, axis=0, bitorder="little")[0]
    if kind == "uniform":
        code[(bits != np.roll(bits, 1, axis=0)).sum(axis=0) > 2] = 9
    return code


@pytest.mark.parametrize(
    ("kind", "size", "dtype"),
    [("uniform", 3, "uint8"), ("modified", 5, "int16"), ("standard", 5, "float32")],
)
def test_codes_follow_the_definition(rng, kind, size, dtype):
    for shape in SIZES:
        for image in (noise(rng, *shape, dtype=dtype), rng.integers(-2, 3, shape).astype(dtype)):
            for border in BORDERS:
                result = clvision.lbp(image, kind=kind, size=size, border=border)
                assert_same(result, by_definition(image, kind, size, border), (shape, border))


@needs_public_data
@pytest.mark.parametrize(
    ("size", "kind"), [(3, "standard"), *exhaustive((5, "standard"), (5, "modified"))]
)
def test_khronos_images_to_the_bit(size, kind):
    inner = (slice(size // 2, -(size // 2)),) * 2
    result = clvision.lbp(khronos("lena.bmp"), size=size, kind=kind)
    assert_same(result[inner], khronos(f"lbp_{size}x{size}_{kind}_golden.bmp")[inner])
