"""equalize, normalize and clahe."""

import cv2
import numpy as np
import pytest
from skimage import data

import clvision
from tests.ops.variants import exhaustive
from tests.support.images import SIZES, assert_same, noise


def equalized(plane, white):
    _, places, counts = np.unique(plane, return_inverse=True, return_counts=True)
    if len(counts) == 1:
        return plane
    share = white * (counts.cumsum() - counts[0]) / (plane.size - counts[0])
    return np.floor(share + 0.5).astype(plane.dtype)[places].reshape(plane.shape)


@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 3), ("uint16", 1)])
def test_equalize_by_the_definition(rng, dtype, channels):
    for size in SIZES:
        image = np.atleast_3d(noise(rng, *size, channels, dtype) // 3 + 9)
        planes = [equalized(image[..., c], np.iinfo(dtype).max) for c in range(channels)]
        assert_same(clvision.equalize(image), np.dstack(planes))


def test_equalize_as_opencv_also_in_tiles():
    image = data.coins()
    assert_same(clvision.equalize(image, max_memory="60K"), cv2.equalizeHist(image))


def test_equalize_sees_only_the_valid_region():
    image = clvision.Image(np.arange(100, 200, dtype="uint8").reshape(10, 10))
    partial = clvision.dilate(image, border="undefined")
    want = np.pad(equalized(np.asarray(partial)[1:-1, 1:-1], 255), 1)
    assert_same(clvision.equalize(partial), want)


def stretched(image, low, high, white):
    return (image.astype("float64").clip(low, high) - low) * white / (np.float64(high) - low)


@pytest.mark.parametrize(
    ("dtype", "channels", "to"), [("uint8", 3, "uint8"), *exhaustive(("int16", 1, "uint8"))]
)
def test_normalize_is_exact_for_narrow_types(rng, dtype, channels, to):
    image = np.atleast_3d(noise(rng, 41, 67, channels, dtype) // 3 + 9)
    for percents in ((0, 100), (2, 90.5)):
        for axis in (None, (0, 1)):
            low, high = np.percentile(image, percents, axis, method="inverted_cdf")
            result = clvision.normalize(image, percentile=percents, per_channel=bool(axis), to=to)
            assert_same(result, np.floor(stretched(image, low, high, 255) + 0.5).astype(to))


@pytest.mark.parametrize("dtype", ["float32", *exhaustive("uint32")])
def test_normalize_finds_exact_percentiles_of_wide_types(rng, dtype):
    for image in (noise(rng, 90, 131, 1, dtype), (rng.random((90, 131)) * 999 + 7e6).astype(dtype)):
        low, high = np.percentile(image, (3, 97), method="inverted_cdf")
        result = clvision.normalize(image, percentile=3, to="f32")
        np.testing.assert_allclose(result, stretched(image, low, high, 1), atol=2e-7)
        assert_same(result == 0, image <= low)


def test_normalize_of_awkward_images():
    def normalized(values, **options):
        return clvision.normalize(np.float32([values]), **options)[0]

    for percentile in (None, 1):
        values = [2, 4, 6, np.nan, np.inf, -np.inf]
        assert_same(
            normalized(values, percentile=percentile), np.float32([0, 0.5, 1, np.nan, 1, 0])
        )
        assert_same(normalized([np.nan], percentile=percentile), np.float32([np.nan]))
        assert_same(normalized([0.25] * 2, percentile=percentile), np.float32([0.25] * 2))
    assert_same(normalized([-3e38, 0, 3e38]), np.float32([0, 0.5, 1]))
    assert_same(normalized([1, 2, 3, np.nan], to="u8"), np.uint8([0, 128, 255, 0]))
    flat = np.full((3, 5), 200, "uint8")
    assert_same(clvision.normalize(flat), flat)
    assert_same(clvision.equalize(flat), flat)


@pytest.mark.parametrize("percentile", [50, (9, 3), (0, 101), (1, 2, 3), np.nan])
def test_normalize_refuses_percentiles_out_of_order(percentile):
    with pytest.raises(clvision.UsageError, match="LOW,HIGH"):
        clvision.normalize(np.zeros((2, 2), "uint8"), percentile=percentile)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_clahe_as_opencv(rng, dtype):
    image = np.dstack([data.coins()] * 3) // np.uint8([1, 2, 5])
    if dtype == "uint16":
        image = image[..., :1].astype(dtype) * 256 + noise(rng, *image.shape[:2])[..., None]
    for (height, width), grid, clip in (
        ((303, 384), (8, 8), 2),
        ((300, 384), (4, 3), 400),
        ((33, 67), (5, 1), 0),
        ((2, 3), (4, 4), 3.5),
    ):
        part = image[:height, :width]
        planes = [cv2.createCLAHE(clip, grid).apply(plane) for plane in cv2.split(part)]
        assert_same(clvision.clahe(part, grid=grid, clip=clip), np.dstack(planes), grid)


def test_clahe_sees_only_the_valid_region(rng):
    partial = clvision.dilate(clvision.Image(noise(rng, 30, 40, 3)), border="undefined")
    inner = clvision.clahe(np.asarray(partial)[1:-1, 1:-1], grid=2)
    assert_same(clvision.clahe(partial, grid=2), np.pad(inner, ((1, 1), (1, 1), (0, 0))))


def test_a_stated_maximum_is_white(rng, tmp_path):
    counts = (noise(rng, 16, 24, 1, "uint16") >> 7) + 100
    (tmp_path / "ten.pgm").write_bytes(b"P5 24 16 1023\n" + counts.astype(">u2").tobytes())
    image = clvision.read(tmp_path / "ten.pgm")
    assert_same(clvision.equalize(image), equalized(counts, 1023))
    assert clvision.histogram(image)["value"][-1] == 1020
    for step in (clvision.equalize, clvision.normalize, clvision.clahe):
        clvision.write(tmp_path / "out.pgm", step(image))
        words = (tmp_path / "out.pgm").read_bytes().split(maxsplit=4)
        assert words[3] == b"1023" and np.asarray(step(image)).max() == 1023
