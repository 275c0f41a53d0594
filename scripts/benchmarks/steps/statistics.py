import ctypes
import importlib
from functools import cache
from typing import Any

import cv2
import numpy as np

from benchmarks.rows import (
    EVERY_FORM,
    Array,
    Lacks,
    Peer,
    Row,
    clesperanto,
    npp,
    npp_size,
    opencv,
)

GREYS = ("grey u8", "grey u16")
FRAMES = 8


def _cupy() -> Any:
    return importlib.import_module("cupy")


@cache
def _on_gpu(length: int, dtype: str) -> Any:
    """Memory that is allocated before the clock starts."""
    return _cupy().zeros(length, dtype)


def _host(values: Any) -> Array:
    return np.asarray(values.get() if hasattr(values, "get") else values)


class _Form:
    """The benchmark's current image, since OpenCV's UMat does not tell its type."""

    channels, levels = 1, 256

    @classmethod
    def noted(cls, photograph: Array) -> list[Array]:
        cls.channels, cls.levels = np.atleast_3d(photograph).shape[2], 1 << 8 * photograph.itemsize
        return [photograph]


def _threshold_with_npp(a: Any, out: Any) -> None:
    level = (ctypes.c_uint8 if a.itemsize == 1 else ctypes.c_uint16)(100)
    greater = 4
    npp("CompareC_{}", a, [a], level, [out], npp_size(a), greater)


def _threshold_with_opencv(a: Any, out: Any) -> Any:
    if _Form.channels == 3:
        grey = cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, out)
        return cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY, out)[1]
    if _Form.levels == 256:
        return cv2.threshold(a, 100, 255, cv2.THRESH_BINARY, out)[1]
    return cv2.compare(a, (100, 0, 0, 0), cv2.CMP_GT, out)


def _histogram_with_opencv(a: Any, out: None) -> list[Array]:
    span = [0, _Form.levels]
    return [_host(cv2.calcHist([a], [c], None, [256], span)) for c in range(_Form.channels)]


def _histogram_with_cupy(a: Any, out: None) -> list[Array]:
    planes = [a] if a.ndim == 2 else [a[..., c] for c in range(3)]
    tops = (plane if a.itemsize == 1 else plane >> 8 for plane in planes)
    return [_cupy().bincount(top.ravel(), minlength=256).get() for top in tops]


def _histogram_with_npp(a: Any, out: None) -> list[Array]:
    counts, work = _on_gpu(3 * 256, "int32"), _on_gpu(1 << 26, "uint8")
    tables: Any = counts
    levels: list[Any] = [257, 0, _Form.levels]
    if a.ndim == 3:
        tables = (ctypes.c_void_p * 3)(*(counts.data.ptr + 1024 * c for c in range(3)))
        levels = [(ctypes.c_int * 3)(n, n, n) for n in levels]
    npp("HistogramEven_{}", a, [a], npp_size(a), tables, *levels, work)
    return [counts.get()[: 256 * _Form.channels]]


def _same_counts(ours: Array, theirs: list[Array]) -> bool:
    return bool(np.allclose(ours["count"], np.ravel(theirs), rtol=1e-6))


def _equalize_with_opencv(a: Any, out: Any) -> Any:
    if _Form.levels > 256:
        raise Lacks("8 bits only")
    if _Form.channels == 1:
        return cv2.equalizeHist(a, out)
    return cv2.merge([cv2.equalizeHist(plane) for plane in cv2.split(a)], out)


def _equalize_with_cupy(a: Any, out: Any) -> None:
    planes = [(a, out)] if a.ndim == 2 else [(a[..., c], out[..., c]) for c in range(3)]
    for plane, result in planes:
        counts = _cupy().bincount(plane.ravel())
        brighter = counts.cumsum() - counts[(counts > 0).argmax()]
        table = brighter.clip(0) * (_Form.levels - 1) / brighter[-1] + 0.5
        table.astype(a.dtype).take(plane, out=result)


def _summable(photograph: Array) -> list[Array]:
    """Darkened until the sum fits in the peers' s32."""
    while photograph.sum(axis=(0, 1), dtype="int64").max() >= 2**31:
        photograph = photograph >> 1
    return _Form.noted(photograph)


@cache
def _opencv_table(on_gpu: bool, levels: int, channels: int) -> list[Any]:
    return [None]


def _integral_with_opencv(a: Any, out: Any) -> Any:
    # It has no 32-bit sums of 16-bit samples.
    depth = cv2.CV_32S if _Form.levels == 256 else cv2.CV_64F
    kept = _opencv_table(isinstance(a, cv2.UMat), _Form.levels, _Form.channels)
    kept[0] = cv2.integral(a, kept[0], depth)
    return kept[0]


def _integral_with_npp(a: Any, out: Any) -> Any:
    if a.ndim == 3 or a.itemsize > 1:
        raise Lacks("grey u8 only")
    height, width = a.shape
    table = _on_gpu((height + 1) * (width + 32), "int32").reshape(height + 1, -1)
    npp("Integral_8u32s_C1R", a, [a], [table], npp_size(a), 0)
    return table[:, : width + 1]


def _same_sums(ours: Array, theirs: Any) -> bool:
    return np.array_equal(ours, _host(theirs)[1:, 1:])


def _sauvola_with_opencv(a: Any, out: Any) -> Any:
    window = {"ksize": (25, 25), "borderType": cv2.BORDER_REPLICATE}
    mean = cv2.boxFilter(a, cv2.CV_32F, **window)  # type: ignore[call-overload]
    squares = cv2.sqrBoxFilter(a, cv2.CV_32F, **window)  # type: ignore[call-overload]
    deviation = cv2.sqrt(cv2.absdiff(squares, cv2.multiply(mean, mean)))
    level = cv2.multiply(mean, cv2.addWeighted(deviation, 0.2 / 127.5, deviation, 0, 0.8))
    return cv2.compare(cv2.subtract(level, a, dtype=cv2.CV_32F), (0, 0, 0, 0), cv2.CMP_LT, out)


def _nearly_same_mask(ours: Array, theirs: Any) -> bool:
    return bool((ours != _host(theirs)).mean() < 1e-4)


def _adaptive(name: str, method: int) -> Row:
    def call(a: Any, out: Any) -> Any:
        return cv2.adaptiveThreshold(a, 255, method, cv2.THRESH_BINARY, 25, 5, out)

    options = {"adaptive": name, "offset": 5}
    return Row(f"threshold {name} 25", "threshold", options, opencv(call, agrees=_nearly_same_mask))


def _stack(photograph: Array) -> list[Array]:
    part = photograph[:2048, :2048]
    return [np.stack([np.roll(part, n, axis=1)[..., None] for n in range(FRAMES)])]


def _frames_with_opencv(frames: Array, out: None) -> list[Array]:
    average, results = frames[0].astype("float32"), []
    for frame in frames:
        results.append(cv2.convertScaleAbs(cv2.accumulateWeighted(frame, average, 0.05)))
    return results


def _same_frames(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(np.squeeze(np.asarray(ours)), np.squeeze(_host(theirs)), atol=1))


def _projection(method: str, call: Any) -> Row:
    peer = Peer(lambda frames, out: call(frames), agrees=_same_frames)
    peers = {"scipy": peer, "cupy": peer}
    return Row(f"project {method} of {FRAMES}", "project", {"method": method}, peers, GREYS, _stack)


_CLAHE = cv2.createCLAHE(2, (8, 8))

ROWS = [
    Row(
        "threshold",
        "threshold",
        {"value": 100},
        opencv(_threshold_with_opencv)
        | {
            "npp": Peer(_threshold_with_npp),
            "cupy": Peer(lambda a, out: _cupy().greater(a, 100, out.view("?")), differs="0 and 1"),
            "clesperanto": Peer(
                lambda a, out: clesperanto().greater_constant(a, out, 100), differs="0 and 1"
            ),
        },
        GREYS,
        _Form.noted,
        headline=True,
    ),
    Row(
        "threshold",
        "threshold",
        {"value": 100},
        opencv(_threshold_with_opencv, differs="BT.601 luma"),
        ("RGB u8",),
        _Form.noted,
        headline=True,
    ),
    Row(
        "threshold otsu",
        "threshold",
        {"otsu": True},
        opencv(lambda a, out: cv2.threshold(a, 0, 255, cv2.THRESH_OTSU, out)[1]),
    ),
    _adaptive("mean", cv2.ADAPTIVE_THRESH_MEAN_C),
    _adaptive("gaussian", cv2.ADAPTIVE_THRESH_GAUSSIAN_C),
    Row(
        "threshold sauvola 25",
        "threshold",
        {"adaptive": "sauvola"},
        opencv(_sauvola_with_opencv, agrees=_nearly_same_mask),
    ),
    Row(
        "histogram",
        "histogram",
        {},
        opencv(_histogram_with_opencv, agrees=_same_counts)
        | {
            "cupy": Peer(_histogram_with_cupy, agrees=_same_counts),
            "npp": Peer(_histogram_with_npp, agrees=_same_counts),
        },
        EVERY_FORM,
        _Form.noted,
        headline=True,
    ),
    Row(
        "equalize",
        "equalize",
        {},
        opencv(_equalize_with_opencv, tolerance=1) | {"cupy": Peer(_equalize_with_cupy, 1)},
        EVERY_FORM,
        _Form.noted,
        headline=True,
    ),
    Row(
        "integral",
        "integral",
        {},
        opencv(_integral_with_opencv, agrees=_same_sums)
        | {
            "npp": Peer(_integral_with_npp, agrees=_same_sums),
            "cupy": Peer(lambda a, out: a.cumsum(1, "int32").cumsum(0, "int32", out)),
        },
        EVERY_FORM,
        _summable,
        headline=True,
    ),
    Row(
        "stats",
        "stats",
        {},
        opencv(
            lambda a, out: [_host(values) for values in cv2.meanStdDev(a)],
            agrees=lambda ours, theirs: bool(np.allclose(ours["stddev"], theirs[1].ravel())),
        ),
        EVERY_FORM,
    ),
    Row(
        "minmax",
        "minmax",
        {},
        opencv(
            lambda a, out: cv2.minMaxLoc(a),
            agrees=lambda ours, theirs: tuple(ours["value"]) == theirs[:2],
            differs="no counts",
        ),
        GREYS,
    ),
    Row(
        "compare",
        "compare",
        {},
        {
            "scipy": Peer(
                lambda a, b, out: importlib.import_module("skimage.metrics").structural_similarity(
                    a, b
                ),
                agrees=lambda ours, theirs: bool(abs(ours["ssim"][0] - theirs) < 1e-6),
            )
        },
        images=lambda photograph: [photograph, np.roll(photograph, 1, axis=1)],
    ),
    Row(
        "normalize",
        "normalize",
        {},
        opencv(lambda a, out: cv2.normalize(a, out, 0, 255, cv2.NORM_MINMAX), tolerance=1),
        images=lambda photograph: [photograph // 2],
    ),
    Row("clahe", "clahe", {}, opencv(lambda a, out: _CLAHE.apply(a, out), tolerance=1), GREYS),
    Row(
        f"accumulate weighted of {FRAMES}",
        "accumulate",
        {"method": "weighted"},
        {"opencv": Peer(_frames_with_opencv, agrees=_same_frames)},
        images=_stack,
    ),
    _projection("mean", lambda frames: frames.mean(axis=0, dtype="float32")),
    _projection("median", lambda frames: np.partition(frames, FRAMES // 2, axis=0)[FRAMES // 2]),
]
