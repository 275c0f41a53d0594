import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise

LOPSIDED = np.array([[1, 0, 0, 0], [1, 1, 0, 1], [0, 1, 0, 0]], bool)


@pytest.mark.parametrize("size", [(3, 3), (8, 9)])
def test_scipy_agrees(rng, size):
    image = noise(rng, 21, 45)
    for step, oracle in [
        (clvision.open, ndimage.grey_opening),
        (clvision.close, ndimage.grey_closing),
        (clvision.gradient, ndimage.morphological_gradient),
        (clvision.tophat, ndimage.white_tophat),
        (clvision.blackhat, ndimage.black_tophat),
    ]:
        assert_same(step(image, size=size, border="wrap"), oracle(image, size[::-1], mode="wrap"))


@pytest.mark.parametrize("window", [{"size": (8, 6)}, *exhaustive({"element": LOPSIDED})], ids=list)
def test_opening_and_closing_are_one_sided_and_idempotent(rng, window):
    for size in [(1, 1), (3, 2), (21, 45)]:
        image = noise(rng, *size)
        opened, closed = clvision.open(image, **window), clvision.close(image, **window)
        assert (opened <= image).all() and (closed >= image).all()
        assert_same(clvision.open(opened, **window), opened)
        assert_same(clvision.close(closed, **window), closed)
    assert (opened < image).any() and (closed > image).any()


def test_iterations_repeat_each_half(rng):
    image = noise(rng, 21, 45)
    expected = ndimage.grey_opening(image, 9, mode="nearest")
    assert_same(clvision.open(image, iterations=4), expected)


def test_undefined_border_blanks_both_reaches(rng):
    image = noise(rng, 12, 45)
    expected = np.pad(ndimage.white_tophat(image, 3)[2:-2, 2:-2], 2)
    assert_same(clvision.tophat(image, border="undefined"), expected)


def test_a_signed_range_saturates():
    image = np.array([[-30000, 30000]], "int16")
    assert_same(clvision.gradient(image), np.full_like(image, 32767))


def test_alpha_is_opened_but_passes_through_a_difference(rng):
    pixels = noise(rng, 12, 45, 2)
    image = clvision.Image(pixels, alpha=True)
    opened = ndimage.grey_opening(pixels, (9, 9, 1), mode="nearest")
    assert_same(clvision.open(image, size=9), opened)
    expected = np.dstack([(pixels - opened)[..., 0], pixels[..., 1]])
    assert_same(clvision.tophat(image, size=9), expected)
