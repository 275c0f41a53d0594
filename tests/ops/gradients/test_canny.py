import cv2
import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.support.images import PUBLIC, SIZES, assert_same, needs_public_data, noise


def soft_noise(rng, height, width, channels=1):
    """Few levels, so that neighbours and channels often tie."""
    return cv2.blur(noise(rng, height, width, channels), (3, 3)) // 8 * 8


@pytest.mark.parametrize(
    ("channels", "size", "norm", "low", "high"),
    [
        (1, 3, "l1", 60, 250),
        (3, 3, "l1", 100.5, 300),
        (1, 3, "l2", 48, 200),
        (1, 5, "l1", 700, 2500),
    ],
)
def test_equals_opencv(rng, channels, size, norm, low, high):
    for shape in (*SIZES, (200, 300)):
        image = soft_noise(rng, *shape, channels)
        expected = cv2.Canny(image, low, high, apertureSize=size, L2gradient=norm == "l2")
        assert_same(
            clvision.canny(image, low=low, high=high, size=size, norm=norm), expected, shape
        )
    assert 0.02 < expected.mean() / 255 < 0.5


def test_defaults_follow_the_images_range(rng):
    image = soft_noise(rng, 60, 70)
    expected = cv2.Canny(image, 50, 150)
    for options in ({}, {"low": 50}, {"high": 150}):
        assert_same(clvision.canny(image, **options), expected)
    assert_same(clvision.canny(image.astype("uint16") * 257), expected)


def test_floats(rng):
    image = soft_noise(rng, 60, 70)
    floats = image.astype("float32") / 256
    actual = clvision.canny(floats, low=48 / 256, high=200 / 256, norm="l2")
    assert_same(actual, cv2.Canny(image, 48, 200, L2gradient=True))
    assert not clvision.canny(floats * np.nan, norm="l2").any()


def test_a_weak_edge_is_followed_to_its_end():
    image = np.zeros((600, 500), "uint8")
    for turn, y in enumerate(range(4, 584, 8)):
        image[y : y + 4, 4:-4] = 20
        image[y : y + 12, slice(4, 8) if turn % 2 else slice(-8, -4)] = 20
    assert not clvision.canny(image, low=40, high=150).any()
    image[4:8, 4:6] = 45
    edges = clvision.canny(image, low=40, high=150)
    assert_same(edges, cv2.Canny(image, 40, 150))
    labels, _ = ndimage.label(edges, np.ones((3, 3)))
    assert np.bincount(labels.flat)[1:].max() > 30000


def test_no_edge_is_seeded_from_the_undefined_border():
    image = np.zeros((12, 30), "uint8")
    image[6:], image[6:, 0] = 20, 255
    assert clvision.canny(image, low=40, high=150)[:, 10].any()
    assert not clvision.canny(image, low=40, high=150, border="undefined").any()


def test_thresholds_in_the_wrong_order():
    with pytest.raises(clvision.UsageError, match="--low 9 is above --high 3"):
        clvision.canny(np.zeros((3, 3), "uint8"), low=9, high=3)


@needs_public_data
def test_khronos_images_to_the_bit():
    image = cv2.imread(str(PUBLIC / "openvx" / "lena_gray.bmp"), cv2.IMREAD_GRAYSCALE)
    files = sorted((PUBLIC / "openvx").glob("canny_*.bmp"))
    assert len(files) == 10
    for file in files:
        _, window, low, high, norm, *_ = file.stem.split("_")
        size = int(window[0])
        inner = (slice(size // 2 + 1, -(size // 2 + 1)),) * 2
        actual = clvision.canny(image, low=int(low), high=int(high), size=size, norm=norm)
        assert_same(actual[inner], cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)[inner], file.name)
