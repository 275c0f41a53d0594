import cv2
import numpy as np
import pytest

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import BORDERS, PUBLIC, assert_same, needs_public_data, padded


def expected(image, size, border, mask=None):
    """From the definition, a neighbour at a time. NaN stands for what does not compete."""
    (across, down), (height, width) = size, image.shape[:2]
    rivals = image.astype("float64")
    if mask is not None:
        rivals[mask != 0] = np.nan
    rule = ("constant", np.nan) if border == "ignore" else (border, 0)
    around, beaten = padded(rivals, down // 2, across // 2, *rule), np.zeros(image.shape, bool)
    for y, x in np.ndindex(down, across):
        neighbour = around[y : y + height, x : x + width]
        if (y, x) < (down // 2, across // 2):
            beaten |= neighbour > rivals
        elif (y, x) > (down // 2, across // 2):
            beaten |= neighbour >= rivals
    suppressed = 0 if image.dtype.kind == "f" else np.iinfo(image.dtype).min
    return np.where(beaten, suppressed, image).astype(image.dtype)


@pytest.mark.parametrize(
    ("size", "dtype", "channels", "masked"),
    [
        ((3, 3), "uint8", 1, False),
        ((1, 5), "int16", 1, False),
        ((9, 7), "uint8", 1, False),
        ((1, 9), "uint8", 1, False),
        ((7, 1), "uint8", 1, False),
        ((7, 5), "float32", 3, True),
        *exhaustive(((5, 3), "float32", 2, False)),
    ],
)
def test_ties_borders_and_masks(rng, size, dtype, channels, masked):
    for shape in [(1, 1), (2, 3), (9, 33), (23, 70)]:
        values = rng.integers(0, 12, (*shape, channels)) - 6 * (dtype != "uint8")
        image = values.astype(dtype)
        if dtype == "float32":
            image[values == 2], image[values == 0] = np.nan, -np.inf
        masks = [(rng.random(shape) < 0.3).astype("uint8")] * masked
        for border in (*BORDERS, "ignore"):
            actual = clvision.nms(image, *masks, size=size, border=border)
            assert_same(actual, expected(image, size, border, *masks), (shape, border))


@needs_public_data
@pytest.mark.parametrize("name", ["nms_3_nomask", *exhaustive("nms_3_mask")])
def test_khronos_golden_images(name):
    def read(name):
        return cv2.imread(str(PUBLIC / "openvx" / f"{name}.bmp"), cv2.IMREAD_GRAYSCALE)

    image, inner = read("blurred_lena_gray"), np.s_[1:-1, 1:-1]
    mask = np.zeros_like(image)
    mask[::2, ::2] = 1
    masks = [mask] * (name == "nms_3_mask")
    assert_same(clvision.nms(image, *masks)[inner], read(name)[inner])


def test_an_even_window_is_refused():
    with pytest.raises(clvision.UsageError, match="odd size, not 4x3; try 5x3"):
        clvision.nms(np.zeros((2, 2), "uint8"), size=(4, 3))
