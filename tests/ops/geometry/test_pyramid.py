from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import SIZES, assert_same, noise

BINOMIAL = np.array([1, 4, 6, 4, 1])


def levels_of(image, **options):
    return [np.asarray(f) for f in clvision.pyramid(clvision.Image(image), **options).frames]


def blurred(image, half=128, mode="nearest"):
    sums = image.astype("int64")
    for axis in (0, 1):
        sums = ndimage.correlate1d(sums, BINOMIAL, axis, mode=mode)
    return ((sums + half) >> 8).astype(image.dtype)


def halved(image, **how):
    return blurred(image, **how)[1 - image.shape[0] % 2 :: 2, 1 - image.shape[1] % 2 :: 2]


@pytest.mark.parametrize(
    ("dtype", "channels"), [("uint8", 1), ("uint8", 3), ("uint16", 1), *exhaustive(("int16", 1))]
)
def test_half_levels_are_exact(rng, dtype, channels):
    for size in (*SIZES[1:], (70, 131), *((7, width) for width in range(34, 40))):
        levels = levels_of(expected := noise(rng, *size, channels, dtype), levels=3)
        assert len(levels) == 3
        for level in levels:
            assert_same(level, expected, size)
            expected = halved(expected)


def test_half_with_truncation_and_another_border(rng):
    image = noise(rng, 30, 41)
    assert_same(levels_of(image, rounding="truncate")[1], halved(image, half=0))
    assert_same(levels_of(image, border="reflect101")[1], halved(image, mode="mirror"))


def test_a_pyramid_ends_at_one_pixel(rng):
    shapes = [level.shape for level in levels_of(noise(rng, 3, 5), levels=20)]
    assert shapes == [(3, 5), (2, 3), (1, 2), (1, 1)]


def test_orb_levels(rng):
    levels = levels_of(noise(rng, 60, 101), kind="orb", levels=6)
    shapes = [(60, 101), (51, 85), (43, 72), (36, 61), (30, 51), (26, 43)]
    assert [level.shape for level in levels] == shapes
    for larger, smaller in pairwise(levels):
        sides = zip(larger.shape, smaller.shape, strict=True)
        kept = [((np.arange(new) + 0.5) * old / new).astype(int) for old, new in sides]
        assert_same(smaller, blurred(larger)[np.ix_(*kept)])


def test_laplacian_levels_are_what_the_next_one_lacks(rng):
    image = noise(rng, 30, 41)
    detail, last = levels_of(image, kind="laplacian", levels=2)
    assert_same(last, halved(image))
    y, x = np.indices(image.shape)
    enlarged = ndimage.map_coordinates(last, [(y - 1) / 2, x / 2], float, 1, "nearest")
    assert_same(detail, (image - np.floor(enlarged + 0.5)).astype("int16"))


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 3), *exhaustive(("int16", 1))])
def test_reconstruct_is_the_exact_inverse(rng, dtype, channels):
    for size in (*SIZES, (70, 131)):
        image = noise(rng, *size, channels, dtype)
        levels = clvision.pyramid(clvision.Image(image), kind="laplacian", levels=5)
        assert_same(clvision.reconstruct(levels), image, size)


def test_reconstruct_gives_each_frame_and_hidden_colour_back(rng):
    frames = np.stack([noise(rng, 20, 33, 4) for _ in range(3)])
    frames[:, :9, :, 3] = 0
    levels = clvision.pyramid(clvision.Image(frames, alpha=True), kind="laplacian")
    result = clvision.reconstruct(levels)
    assert result.alpha
    assert_same(result, frames)


def test_reconstruct_is_exact_through_a_tiff(rng, tmp_path):
    image = noise(rng, 37, 50, 3)
    clvision.write(
        tmp_path / "levels.tif", clvision.pyramid(clvision.Image(image), kind="laplacian")
    )
    assert_same(clvision.reconstruct(clvision.read(tmp_path / "levels.tif")), image)


def test_reconstruct_refuses_other_pyramids(rng):
    image = clvision.Image(noise(rng, 20, 33))
    with pytest.raises(clvision.ImageError, match="signed but for the last"):
        clvision.reconstruct(clvision.pyramid(image))
    with pytest.raises(clvision.ImageError, match="the next level is 17x10"):
        clvision.reconstruct(clvision.pyramid(image, kind="orb"))
