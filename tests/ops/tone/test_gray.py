import numpy as np
import pytest

import clvision
from tests.support.devices import EXHAUSTIVE, covering
from tests.support.images import SIZES, TYPES, assert_same, noise

WEIGHTS = {"bt709": (2126, 7152, 722), "bt601": (2990, 5870, 1140)}


def expected(image, matrix="bt709", rounding="nearest"):
    total = image.astype("int64") @ WEIGHTS[matrix]
    luma = (
        (total + 5000) // 10000 if rounding == "nearest" else np.sign(total) * (abs(total) // 10000)
    )
    return luma.astype(image.dtype)


@pytest.mark.parametrize(
    ("dtype", "matrix", "rounding"),
    covering(TYPES[:5], WEIGHTS, ("truncate", "nearest", "nearest"))
    if EXHAUSTIVE
    else [("uint16", "bt709", "nearest"), ("int32", "bt601", "truncate")],
)
def test_whole_numbers_are_exact(rng, dtype, matrix, rounding):
    for size in SIZES:
        image = noise(rng, *size, 3, dtype)
        actual = clvision.gray(image, matrix=matrix, rounding=rounding)
        assert_same(actual, expected(image, matrix, rounding))


@pytest.mark.usefixtures("either_schedule")
def test_every_colour():
    colours = np.arange(1 << 24, dtype="<u4").view("uint8").reshape(4096, 4096, 4)[..., :3]
    assert_same(clvision.gray(colours), expected(colours))


def test_floats(rng):
    image = noise(rng, 9, 35, 3, "float32")
    image[0] = image[0, :, :1]
    result = clvision.gray(image)
    np.testing.assert_allclose(result, image @ np.array(WEIGHTS["bt709"]) / 10000, atol=2e-4)
    assert_same(result[0], image[0, :, 0])


def test_alpha_passes_through(rng):
    image = noise(rng, 5, 37, 4)
    result = clvision.gray(clvision.Image(image, alpha=True))
    assert result.alpha
    assert_same(result, np.dstack([expected(image[..., :3]), image[..., 3]]))


def test_grey_keeps_a_pngs_gamma():
    linear = (b"gAMA", (100000).to_bytes(4))
    metadata = clvision.Metadata(png_colour=(linear,))
    image = clvision.Image(np.zeros((4, 4, 3), "uint8"), metadata=metadata)
    assert clvision.gray(image).metadata.png_colour == (linear,)
