"""min, max, select and the bitwise steps."""

import numpy as np
import pytest

import clvision
from tests.ops.variants import only_exhaustive
from tests.support.images import assert_same, noise


def test_extremes_pass_over_nan(rng):
    a, b = (noise(rng, 3, 37, 1, "float32") for _ in range(2))
    a[0, :2] = b[0, 1:3] = np.nan
    assert_same(clvision.max(a, b), np.fmax(a, b))
    small = noise(rng, 3, 37)
    expected = np.floor(np.fmin(small, b.astype(float)) + 0.5).clip(0, 255).astype("uint8")
    assert_same(clvision.min(small, b), expected)


def test_extremes_with_constants_that_the_type_lacks(rng):
    image = noise(rng, 3, 37, 3)
    expected = np.maximum(image, np.array([0, 100, 255], "uint8"))
    assert_same(clvision.max(image, value=(-np.inf, 99.5, 300)), expected)


def test_bitwise(rng):
    a = noise(rng, 3, 37, 3)
    assert_same(clvision.and_(a, value="0xC0"), a & 0xC0)
    assert_same(clvision.or_(a, value=(128, 0, 1)), a | np.uint8([128, 0, 1]))
    assert_same(clvision.xor(a, value="0x80"), a ^ 0x80)
    assert_same(clvision.not_(a[..., 0]), ~a[..., 0])


def test_two_images_bit_by_bit(rng):
    a, b = (noise(rng, 3, 37, 1, "int16") for _ in range(2))
    assert_same(clvision.and_(a, b), a & b)


@only_exhaustive
def test_bitwise_on_signed_samples(rng):
    a = noise(rng, 3, 37, 1, "int16")
    assert_same(clvision.or_(a, value="0x0F0F"), a | 0x0F0F)
    assert_same(clvision.xor(a, value=-256), a ^ -256)
    assert_same(clvision.not_(a), ~a)


def test_select(rng):
    image, other = noise(rng, 3, 37, 3), noise(rng, 3, 37, 3, "int16") // 64
    mask = noise(rng, 3, 37, 1, "uint32") & 1 << 20
    chosen = mask[..., None] != 0
    expected = np.where(chosen, image, other.clip(0, 255).astype("uint8"))
    assert_same(clvision.select(image, mask, other), expected)
    assert_same(clvision.select(image, mask, invert=True), image * ~chosen)
    assert_same(clvision.select(image, mask, invert=True, value=9), np.where(chosen, 9, image))


def test_refusals(rng):
    image = noise(rng, 2, 2)
    with pytest.raises(clvision.Error, match="one type, but got u8 and u16"):
        clvision.and_(image, image.astype("uint16"))
    with pytest.raises(clvision.Error, match="256 is not a u8 value"):
        clvision.xor(image, value=256)
    with pytest.raises(clvision.Error, match="at most 1 --with"):
        clvision.select(image, image, image, value=1)
