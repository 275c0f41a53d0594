"""Morphology, filters and gradients in volumes, against SciPy and scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import filters, metrics, restoration

import clvision
from tests.volumes.support import SCIPY_MODES, SHAPE, balls, calibrated, noise, same

pytestmark = pytest.mark.usefixtures("either_schedule")


def ball(radius):
    return ((np.indices([2 * radius + 1] * 3) - radius) ** 2).sum(0) <= radius**2 + radius


def rounded(values, dtype):
    return np.floor(values + 0.5).clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


WINDOWS = [
    ({}, np.ones((3, 3, 3), bool)),
    ({"size": "8x1x4"}, np.ones((4, 1, 8), bool)),
    ({"radius": 4, "shape": "disk"}, ball(4)),
    ({"shape": "cross"}, ndimage.generate_binary_structure(3, 1)),
    ({"radius": 2, "shape": "diamond"}, abs(np.indices((5, 5, 5)) - 2).sum(0) <= 2),
]


@pytest.mark.parametrize(("options", "footprint"), WINDOWS)
def test_extremes_and_medians(rng, options, footprint):
    volume = noise(rng)
    for step, oracle in [
        (clvision.dilate, ndimage.grey_dilation),
        (clvision.erode, ndimage.grey_erosion),
        (clvision.median, ndimage.median_filter),
    ]:
        expected = oracle(volume, footprint=footprint, mode="nearest")
        same(step(volume, volume=True, **options), expected)


@pytest.mark.filterwarnings("ignore:--3d finds no z")
@pytest.mark.parametrize("border", SCIPY_MODES)
@pytest.mark.parametrize("shape", [SHAPE, (2, 3, 2), (1, 5, 4)])
def test_every_border_rule(rng, border, shape):
    volume, element = noise(rng, shape=shape), rng.random((4, 3, 7)) < 0.6
    value = {"border_value": 900} if border == "constant" else {}
    ours = {"border": border, "volume": True, **value}
    theirs = {"mode": SCIPY_MODES[border], "cval": 900}
    for step, oracle in [
        (clvision.dilate, ndimage.grey_dilation),
        (clvision.median, ndimage.median_filter),
    ]:
        same(step(volume, element=element, **ours), oracle(volume, footprint=element, **theirs))
    sums = ndimage.correlate(volume.astype("int64"), np.ones((5, 4, 3), "int64"), **theirs)
    same(clvision.box(volume, size=(3, 4, 5), **ours), ((sums + 30) // 60).astype("uint16"))
    matrix = rng.integers(-9, 9, (3, 2, 5))
    sums = ndimage.correlate(volume.astype("int32"), matrix, **theirs)
    same(clvision.convolve(volume, matrix=matrix, divisor=1, to="s32", **ours), sums)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
@pytest.mark.parametrize("size", [3, 5])
def test_medians_of_other_types(rng, dtype, size):
    volume = noise(rng, dtype)
    expected = ndimage.median_filter(volume, size, mode="nearest")
    same(clvision.median(volume, size=size, volume=True), expected)


def test_each_channel_is_a_volume(rng):
    volume = noise(rng, shape=(*SHAPE, 3))
    expected = ndimage.grey_opening(volume, size=(3, 3, 3, 1), mode="nearest")
    same(clvision.open(volume, volume=True), expected)
    expected = ndimage.median_filter(volume, size=(3, 3, 3, 1), mode="nearest")
    same(clvision.median(volume, volume=True), expected)


def test_iterations_repeat(rng):
    volume = noise(rng)
    expected = ndimage.grey_erosion(volume, size=5, mode="nearest")
    same(clvision.erode(volume, iterations=2, volume=True), expected)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_gaussian(rng, dtype):
    volume = noise(rng, dtype)
    expected = ndimage.gaussian_filter(volume.astype(float), (1, 2, 3), mode="nearest", truncate=3)
    blurred = clvision.gaussian(volume, sigma="3x2x1", volume=True)
    assert blurred.dtype == dtype
    assert abs(blurred - expected).max() < (1e-4 if dtype == "float32" else 0.52)


def test_gaussian_sizes_are_exact(rng):
    volume, weights = noise(rng), np.array([1, 4, 6, 4, 1])
    cube = np.einsum("i,j,k", weights, weights, weights)
    sums = ndimage.correlate(volume.astype("int64"), cube, mode="nearest")
    same(clvision.gaussian(volume, size=5, volume=True), rounded(sums / 4096, "uint16"))


def test_a_flat_volume_stays_flat():
    volume = np.full(SHAPE, 0.1, "float32")
    same(clvision.gaussian(volume, sigma=1.7, volume=True), volume)
    same(clvision.box(volume, size=7, volume=True), volume)


def test_nan_spreads_only_to_the_windows_that_hold_it(rng):
    volume = noise(rng, "float32")
    volume[4, 10, 30] = np.nan
    assert np.isnan(clvision.box(volume, size=(2, 4, 2), volume=True)).sum() == 16


def test_lengths_with_a_unit_follow_each_axis(rng):
    volume = noise(rng)
    image = calibrated(volume)
    expected = clvision.gaussian(volume, sigma=(4, 2, 0.5), volume=True)
    same(clvision.gaussian(image, sigma="1um", volume=True), expected)
    z, y, x = np.ogrid[-1:2, -4:5, -8:9]
    ellipsoid = (z / 1.5) ** 2 + (y / 4.5) ** 2 + (x / 8.5) ** 2 < 1
    expected = ndimage.grey_dilation(volume, footprint=ellipsoid, mode="nearest")
    same(clvision.dilate(image, radius="2um", shape="disk", volume=True), expected)


def test_a_separable_matrix_and_a_flipped_one(rng):
    volume, matrix = noise(rng), np.einsum("i,j,k", [1, -3], [2, 0, 5], [1, 2, -1, 4])
    options = {"matrix": matrix, "divisor": 1, "to": "s32", "volume": True}
    signed = volume.astype("int32")
    same(clvision.convolve(volume, **options), ndimage.correlate(signed, matrix, mode="nearest"))
    expected = ndimage.convolve(signed, matrix, mode="nearest")
    same(clvision.convolve(volume, flip=True, **options), expected)


def test_a_matrix_as_text_and_in_a_file(rng, tmp_path):
    volume, path = noise(rng), tmp_path / "matrix.txt"
    path.write_text("# front\n1 2\n3 4\n\n\n5 6\n7 9\n")
    expected = clvision.convolve(volume, matrix=[[[1, 2], [3, 4]], [[5, 6], [7, 9]]], volume=True)
    same(clvision.convolve(volume, matrix="1,2/3,4//5,6/7,9", volume=True), expected)
    same(clvision.convolve(volume, matrix=path, volume=True), expected)
    by_slice = np.stack([clvision.convolve(each, matrix="1,2/3,4") for each in volume])
    same(clvision.convolve(volume, matrix="1,2/3,4", volume=True), by_slice)


@pytest.mark.parametrize(("dtype", "signed"), [("uint8", "int16"), ("uint16", "int32")])
def test_derivatives(rng, dtype, signed):
    volume = noise(rng, dtype)
    parts = [ndimage.sobel(volume.astype(signed), axis, mode="nearest") for axis in range(3)]
    for axis, expected in zip("zyx", parts, strict=True):
        same(clvision.sobel(volume, axis=axis, volume=True), expected)
    length = np.linalg.norm(np.array(parts, float), axis=0)
    same(clvision.sobel(volume, to="u32", volume=True), rounded(length, "uint32"))
    expected = ndimage.laplace(volume.astype(signed), mode="nearest")
    same(clvision.laplacian(volume, volume=True), expected)


def test_a_derivative_that_would_overflow_is_refused(rng):
    with pytest.raises(clvision.ImageError, match="would overflow s32"):
        clvision.sobel(noise(rng), size=7, volume=True)


@pytest.mark.parametrize("invert", [False, True])
def test_ridges(rng, invert):
    volume = ndimage.gaussian_filter(noise(rng, "float32"), 1)
    expected = filters.sato(volume.astype(float), [1.5], black_ridges=invert, mode="reflect")
    ridges = clvision.ridges(volume, sigma=1.5, invert=invert, volume=True)
    # The root of a small eigenvalue magnifies its rounding.
    np.testing.assert_allclose(ridges**2, expected**2, atol=1e-5 * expected.max() ** 2)


@pytest.mark.parametrize("is_separable", [False, True])
def test_deconvolve(rng, is_separable):
    volume = (noise(rng, "uint8") + np.uint16(1)).astype("uint16")
    psf = np.einsum("i,j,k", [1, 2, 1], [1, 3, 4, 3, 1], [2, 5, 1]).astype("float32")
    psf = psf if is_separable else psf + rng.random(psf.shape, "float32")
    expected = restoration.richardson_lucy(volume.astype(float), psf / psf.sum(), 4, clip=False)
    result = clvision.deconvolve(volume, psf, iterations=4, volume=True)
    np.testing.assert_allclose(result, expected, rtol=1e-4)


def test_thresholds_see_the_whole_volume(rng):
    volume = noise(rng, "uint8") // 4 + 20 * np.arange(9, dtype="uint8")[:, None, None]
    expected = volume > filters.threshold_otsu(volume)
    same(clvision.threshold(volume, otsu=True, volume=True) > 0, expected)
    mean = rounded(ndimage.uniform_filter(volume.astype(float), 5, mode="nearest"), "uint8")
    same(clvision.threshold(volume, adaptive="mean", size=5, volume=True) > 0, volume > mean)
    level = filters.threshold_sauvola(volume, 5, k=0.2, r=127.5)
    mask = clvision.threshold(volume, adaptive="sauvola", size=5, border="reflect101", volume=True)
    is_clear = abs(volume - level) > 1e-2
    same((mask > 0)[is_clear], (volume > level)[is_clear])


def test_peaks(rng):
    volume = rng.permutation(np.prod(SHAPE)).reshape(SHAPE).astype("uint16")
    is_peak = (volume == ndimage.maximum_filter(volume, (3, 5, 7))) & (volume > 100)
    table = clvision.peaks(volume, size=(7, 5, 3), threshold=100, volume=True)
    assert table.dtype.names == ("x", "y", "z", "value")
    assert (
        np.column_stack([table[axis] for axis in "zyx"]).tolist() == np.argwhere(is_peak).tolist()
    )
    same(table["value"], volume[is_peak])


def test_a_plateau_has_one_peak():
    volume = balls((7, 9, 9), (3, 4, 4, 1))
    assert clvision.peaks(volume, size=5, volume=True).tolist() == [(4, 4, 4, 255)]


def test_statistics(rng):
    volume = noise(rng, shape=(9, 30, 40))
    [row] = clvision.stats(volume, volume=True)
    assert (row["sum"], row["max"]) == (volume.sum(), volume.max())
    lowest = clvision.minmax(volume, volume=True)[0]
    assert [lowest[axis] for axis in "zyx"] == np.argwhere(volume == volume.min())[0].tolist()
    other = clvision.gaussian(volume, size=3, volume=True)
    [row] = clvision.compare(volume, other, volume=True)
    similarity = metrics.structural_similarity(volume, other, data_range=65535)
    assert row["ssim"] == pytest.approx(similarity, abs=1e-5)
    assert row["psnr"] == pytest.approx(metrics.peak_signal_noise_ratio(volume, other))


def test_nodata_is_left_out_of_a_mean(rng):
    volume = noise(rng, "uint8") | 1
    volume[rng.random(SHAPE) < 0.3] = 0
    sums, counts = (
        ndimage.uniform_filter(v * 1.0, 3, mode="nearest") for v in (volume, volume > 0)
    )
    mean = np.asarray(clvision.box(calibrated(volume, nodata=0), volume=True))
    same(mean == 0, volume == 0)
    assert abs(mean - sums / counts.clip(1e-9))[volume > 0].max() < 0.501
