import ctypes
import importlib
from functools import cache
from typing import Any

import cv2
import numpy as np

from benchmarks.peer_arrays import (
    GREYS,
    Form,
    cupy,
    on_gpu,
    on_host,
)
from benchmarks.rows import EVERY_FORM, Array, Lacks, Peer, Row, npp, npp_size, opencv


def _histogram_with_opencv(a: Any, out: None) -> list[Array]:
    span = [0, Form.levels]
    return [on_host(cv2.calcHist([a], [c], None, [256], span)) for c in range(Form.channels)]


def _histogram_with_cupy(a: Any, out: None) -> list[Array]:
    planes = [a] if a.ndim == 2 else [a[..., c] for c in range(3)]
    tops = (plane if a.itemsize == 1 else plane >> 8 for plane in planes)
    return [cupy().bincount(top.ravel(), minlength=256).get() for top in tops]


def _histogram_with_npp(a: Any, out: None) -> list[Array]:
    counts, work = on_gpu(3 * 256, "int32"), on_gpu(1 << 26, "uint8")
    tables: Any = counts
    levels: list[Any] = [257, 0, Form.levels]
    if a.ndim == 3:
        tables = (ctypes.c_void_p * 3)(*(counts.data.ptr + 1024 * c for c in range(3)))
        levels = [(ctypes.c_int * 3)(n, n, n) for n in levels]
    npp("HistogramEven_{}", a, [a], npp_size(a), tables, *levels, work)
    return [counts.get()[: 256 * Form.channels]]


def _same_counts(ours: Array, theirs: list[Array]) -> bool:
    return bool(np.allclose(ours["count"], np.ravel(theirs), rtol=1e-6))


def _summable(photograph: Array) -> list[Array]:
    """Darkened until the sum fits in the peers' s32."""
    while photograph.sum(axis=(0, 1), dtype="int64").max() >= 2**31:
        photograph = photograph >> 1
    return Form.noted(photograph)


@cache
def _opencv_table(on_gpu: bool, levels: int, channels: int) -> list[Any]:
    return [None]


def _integral_with_opencv(a: Any, out: Any) -> Any:
    # It has no 32-bit sums of 16-bit samples.
    depth = cv2.CV_32S if Form.levels == 256 else cv2.CV_64F
    kept = _opencv_table(isinstance(a, cv2.UMat), Form.levels, Form.channels)
    kept[0] = cv2.integral(a, kept[0], depth)
    return kept[0]


def _integral_with_npp(a: Any, out: Any) -> Any:
    if a.ndim == 3 or a.itemsize > 1:
        raise Lacks("grey u8 only")
    height, width = a.shape
    table = on_gpu((height + 1) * (width + 32), "int32").reshape(height + 1, -1)
    npp("Integral_8u32s_C1R", a, [a], [table], npp_size(a), 0)
    return table[:, : width + 1]


def _same_sums(ours: Array, theirs: Any) -> bool:
    return np.array_equal(ours, on_host(theirs)[1:, 1:])


@cache
def _mask_like(shape: tuple[int, ...]) -> Array:
    return np.zeros(shape, "uint8")


def _extremes_counted_with_opencv(a: Array, out: None) -> list[tuple[float, int]]:
    mask = _mask_like(a.shape)
    return [
        (value, cv2.countNonZero(cv2.compare(a, (value, 0, 0, 0), cv2.CMP_EQ, mask)))
        for value in cv2.minMaxLoc(a)[:2]
    ]


ROWS = [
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
        Form.noted,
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
            lambda a, out: [on_host(values) for values in cv2.meanStdDev(a)],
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
        "minmax and its counts",
        "minmax",
        {},
        {
            "opencv": Peer(
                _extremes_counted_with_opencv,
                agrees=lambda ours, theirs: ours[["value", "count"]].tolist() == theirs,
            )
        },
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
]
