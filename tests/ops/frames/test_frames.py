"""accumulate and project."""

import numpy as np
import pytest
import tifffile

import clvision
from clvision.ops.frames import _fold, _projections
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, noise


def stack(rng, count, dtype, channels=3):
    return np.stack([np.atleast_3d(noise(rng, 7, 37, channels, dtype)) for _ in range(count)])


def test_running_sums(rng, monkeypatch):
    monkeypatch.setattr(_fold, "_FRAMES_IN_S32", 3)
    frames = stack(rng, 5, "int16")
    assert_same(clvision.accumulate(frames), frames.cumsum(axis=0).astype("int32"))
    frames = stack(rng, 5, "uint16")
    want = (frames.astype("int64") ** 2 >> 3).cumsum(axis=0).astype("uint32")
    assert_same(clvision.accumulate(frames, method="squared", shift=3), want)


def test_a_sum_that_does_not_fit_is_refused():
    with pytest.raises(clvision.ImageError, match="at frame 1 a sum no longer fits in u32"):
        clvision.accumulate(np.full((2, 3, 3, 1), 65535, "uint16"), method="squared")
    with pytest.raises(clvision.ImageError, match="at frame 0 a sum no longer fits in u32"):
        clvision.accumulate(np.int16([[-1]]), to="u32")


def test_weighted_average(rng):
    frames = stack(rng, 9, "uint8")
    exact, cut = [frames[0].astype("float64")], [frames[0].astype("float64")]
    for frame in frames[1:]:
        exact.append(0.75 * exact[-1] + 0.25 * frame)
        cut.append(np.trunc(0.75 * cut[-1] + 0.25 * frame))
    result = clvision.accumulate(frames, method="weighted", weight=0.25)
    assert_same(result, np.floor(np.array(exact) + 0.5).astype("uint8"))
    result = clvision.accumulate(frames, method="weighted", weight=0.25, rounding="truncate")
    assert_same(result, np.array(cut, "uint8"))


def test_a_background_stays_still_and_reaches_a_small_change():
    frames = np.full((100, 1, 2, 1), 255, "uint8")
    frames[0, 0, 1] = 252
    result = clvision.accumulate(frames, method="weighted")
    assert (result[:, 0, 0] == 255).all() and result[-1, 0, 1] == 255


def test_mean_of_whole_numbers(rng):
    frames = stack(rng, 7, "uint16")
    assert_same(clvision.project(frames)[0], frames.mean(axis=0).astype("float32"))
    still = frames[:1, :2, :9].repeat(301, axis=0)
    assert_same(clvision.project(still), still[:1].astype("float32"))


def test_mean_of_floats_loses_nothing_to_a_large_one():
    frames = np.float32([[1e9, 1, 1], [3, np.inf, np.nan], [-1e9, 1, 1]]).reshape(3, 1, 3, 1)
    assert_same(clvision.project(frames).ravel(), np.float32([1, np.inf, np.nan]))


def test_extremes(rng):
    frames = stack(rng, 4, "uint8")
    assert_same(clvision.project(frames, method="max")[0], frames.max(axis=0))
    frames = stack(rng, 4, "float32")
    frames[::2, 0] = np.nan
    assert_same(clvision.project(frames, method="min")[0], np.nanmin(frames, axis=0))


@pytest.mark.parametrize(
    ("dtype", "counts"), [("int16", (1, 2, 9)), *exhaustive(("uint8", (256,)))]
)
def test_median(rng, monkeypatch, dtype, counts):
    monkeypatch.setattr(_projections, "_STACK_BYTES", 4 * 37 * 3 * counts[-1])
    for count in counts:
        frames = stack(rng, count, dtype)
        assert_same(clvision.project(frames, method="median")[0], np.sort(frames, 0)[count // 2])


def test_median_passes_over_nan(rng):
    frames = stack(rng, 5, "float32")
    frames[rng.random(frames.shape) < 0.5] = np.nan
    frames[0, 0] = -np.inf
    middle = (~np.isnan(frames)).sum(axis=0, keepdims=True) // 2
    want = np.take_along_axis(np.sort(frames, axis=0), middle, axis=0)
    assert_same(clvision.project(frames, method="median"), want)


def test_alpha_passes_through(rng):
    frames = stack(rng, 3, "uint8", 4)
    result = clvision.project(clvision.Image(frames, alpha=True), method="max")
    assert result.alpha
    assert_same(result, np.dstack([frames[..., :3].max(axis=0), frames[-1, ..., 3]]))


@pytest.mark.parametrize(
    ("method", "dtype", "images"), [("max", "uint8", 3), ("median", "int16", 41)]
)
def test_what_is_held_counts_against_the_budget(rng, method, dtype, images):
    frames = stack(rng, 20, dtype)
    least = images * frames[0].nbytes
    with pytest.raises(clvision.ImageError, match="the least that works") as refusal:
        clvision.project(frames, method=method, max_memory=least - 1)
    with pytest.raises(clvision.ImageError) as earlier_refusal:
        clvision.project(frames, method=method, max_memory=2 * frames[0].nbytes)
    assert str(earlier_refusal.value) == str(refusal.value)
    result = clvision.project(frames, method=method, max_memory=least)
    assert_same(result[0], np.sort(frames, 0)[10 if method == "median" else -1])


def test_frames_of_different_sizes(rng, tmp_path):
    path = tmp_path / "frames.tif"
    with tifffile.TiffWriter(path) as file:
        file.write(noise(rng, 4, 5))
        file.write(noise(rng, 4, 6))
    with pytest.raises(clvision.ImageError, match=r"frame 1 is 6x4 u8 .* are 5x4 u8"):
        clvision.project(clvision.read(path), method="max")


@pytest.mark.parametrize("options", [{"weight": 0.5}, {"method": "weighted", "shift": 1}])
def test_options_of_another_method_are_refused(options):
    with pytest.raises(clvision.UsageError, match="has no use with --method"):
        clvision.accumulate(np.zeros((2, 2), "uint8"), **options)


def test_integers_stay_exact_around_nodata():
    large = 2**24 + 1
    frames = np.array([[large, -1, -1], [large + 2, 5, -1]], "int32")[:, None]
    image = clvision.Image(frames, axes="tyx", nodata=-1)
    for method, first in (("min", large), ("max", large + 2), ("sum", 2 * large + 2)):
        assert np.ravel(clvision.project(image, method=method)).tolist() == [first, 5, -1]


def test_a_sum_of_zero_is_not_taken_for_nodata():
    frames = np.array([[0, 255, 255], [0, 9, 255]], "uint8")[:, None]
    total = clvision.project(clvision.Image(frames, axes="tyx", nodata=255), method="sum")
    assert np.ravel(total).tolist() == [0, 9, 2**32 - 1]
