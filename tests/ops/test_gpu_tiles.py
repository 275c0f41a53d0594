"""The GPU schedule's kernels for wide windows, on images of several tiles each way."""

import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.ops.filters.oracle import correlated, divided
from tests.ops.variants import exhaustive
from tests.support.devices import covering
from tests.support.images import BORDERS, assert_same, noise, padded

SIZES = ((1, 1), (3, 40), (37, 5), (70, 531))


@pytest.fixture(autouse=True)
def gpu_schedule(request, monkeypatch):
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")
    request.getfixturevalue("long_gpu_build")


def bordered_images(rng, dtype, channels):
    for size in SIZES:
        image = noise(rng, *size, channels, dtype)
        for border in BORDERS:
            value = 7 * (border == "constant")
            yield image, {"border": border, "border_value": value or None}, (border, value)


def disk(radius):
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return x * x + y * y <= radius * radius + radius


@pytest.mark.parametrize(
    ("dtype", "channels", "window", "step"),
    [
        ("uint8", 3, np.ones((8, 31), bool), "erode"),
        ("uint8", 1, disk(6), "dilate"),
        *exhaustive(
            ("uint8", 1, np.ones((31, 31), bool), "dilate"),
            ("uint8", 4, np.ones((33, 1), bool), "dilate"),
            ("int16", 2, np.ones((1, 33), bool), "dilate"),
            ("uint16", 4, np.ones((33, 32), bool), "erode"),
            ("uint8", 3, disk(15), "erode"),
            ("int16", 3, disk(3), "erode"),
            ("uint16", 4, disk(24), "dilate"),
        ),
    ],
    ids=lambda value: str(getattr(value, "shape", value)),
)
def test_extremes_equal_scipys(rng, dtype, channels, window, step):
    extreme = ndimage.maximum_filter if step == "dilate" else ndimage.minimum_filter
    for image, options, border in bordered_images(rng, dtype, channels):
        around = padded(image, (33, 33), (33, 33), *border)
        expected = extreme(around, footprint=window, axes=(0, 1))[33:-33, 33:-33]
        assert_same(getattr(clvision, step)(image, element=window, **options), expected, options)


@pytest.mark.parametrize(
    ("dtype", "channels", "size"),
    [
        ("uint8", 3, (14, 33)),
        *exhaustive(("uint8", 1, (31, 31)), ("int16", 2, (33, 2)), ("uint16", 4, (1, 7))),
    ],
)
def test_box_means_are_exact(rng, dtype, channels, size):
    for image, options, border in bordered_images(rng, dtype, channels):
        sums = correlated(image, np.ones(size[::-1], "int64"), *border)
        expected = divided(sums, size[0] * size[1], dtype)
        assert_same(clvision.box(image, size=size, **options), expected, options)


@pytest.mark.parametrize(
    ("dtype", "channels", "shape"),
    [
        ("uint8", 3, (6, 3)),
        *exhaustive(
            ("uint8", 1, (3, 3)),
            ("uint8", 4, (33, 12)),
            ("int16", 1, (4, 9)),
            ("uint16", 3, (7, 7)),
        ),
    ],
)
def test_matrices_of_bytes_are_exact(rng, dtype, channels, shape):
    matrix = rng.integers(-128, 128, shape)
    for image, options, border in bordered_images(rng, dtype, channels):
        expected = divided(correlated(image, matrix, *border), 37, "int32")
        actual = clvision.convolve(image, matrix=matrix, divisor=37, to="s32", **options)
        assert_same(actual, expected, options)


@pytest.mark.parametrize(
    ("dtype", "channels", "sigma"),
    [("uint8", 3, 1), *exhaustive(("uint8", 1, 5.3), ("uint16", 4, 4), ("int16", 1, 0.3))],
)
def test_blurs_equal_the_cpu_schedules(rng, monkeypatch, dtype, channels, sigma):
    for image, options, _ in bordered_images(rng, dtype, channels):
        actual = clvision.gaussian(image, sigma=sigma, **options)
        with monkeypatch.context() as patch:
            patch.setenv("CLVISION_SCHEDULE", "cpu")
            expected = clvision.gaussian(image, sigma=sigma, device="cpu", **options)
        assert_same(actual, expected, options)


@pytest.mark.parametrize(
    ("dtype", "channels", "factor"), covering(("uint8", "uint16"), (1, 3), (2, 3, 4))
)
def test_whole_squares_shrink_to_their_rounded_means(rng, either_schedule, dtype, channels, factor):
    image = rng.integers(0, np.iinfo(dtype).max, (9 * factor, 150 * factor, channels), dtype, True)
    sums = image.reshape(9, factor, 150, factor, channels).sum((1, 3))
    expected = ((sums + factor**2 // 2) // factor**2).astype(dtype)
    assert_same(clvision.resize(image, size="150x9"), expected)
    assert_same(clvision.resize(image, size="150x9", max_memory=image.nbytes), expected)


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 3), ("uint16", 1)])
def test_equalize_makes_its_table_on_the_device(rng, either_schedule, dtype, channels):
    image, white = rng.integers(40, 200, (30, 50, channels), dtype), np.iinfo(dtype).max
    image[..., 1:2] = 77
    expected = image.copy()
    for channel in range(0, channels, 2):
        plane = image[..., channel]
        ranks, darkest = (
            np.searchsorted(np.sort(plane, None), plane, "right"),
            (plane == plane.min()).sum(),
        )
        expected[..., channel] = np.floor(white * (ranks - darkest) / (plane.size - darkest) + 0.5)
    assert_same(clvision.equalize(image), expected)
