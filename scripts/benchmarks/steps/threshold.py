import ctypes
from typing import Any

import cv2

from benchmarks.peer_arrays import (
    GREYS,
    Form,
    cupy,
    on_host,
)
from benchmarks.rows import Array, Peer, Row, clesperanto, npp, npp_size, opencv


def _threshold_with_npp(a: Any, out: Any) -> None:
    level = (ctypes.c_uint8 if a.itemsize == 1 else ctypes.c_uint16)(100)
    greater = 4
    npp("CompareC_{}", a, [a], level, [out], npp_size(a), greater)


def _threshold_with_opencv(a: Any, out: Any) -> Any:
    if Form.channels == 3:
        grey = cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, out)
        return cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY, out)[1]
    if Form.levels == 256:
        return cv2.threshold(a, 100, 255, cv2.THRESH_BINARY, out)[1]
    return cv2.compare(a, (100, 0, 0, 0), cv2.CMP_GT, out)


def _sauvola_with_opencv(a: Any, out: Any) -> Any:
    window = {"ksize": (25, 25), "borderType": cv2.BORDER_REPLICATE}
    mean = cv2.boxFilter(a, cv2.CV_32F, **window)  # type: ignore[call-overload]
    squares = cv2.sqrBoxFilter(a, cv2.CV_32F, **window)  # type: ignore[call-overload]
    deviation = cv2.sqrt(cv2.absdiff(squares, cv2.multiply(mean, mean)))
    level = cv2.multiply(mean, cv2.addWeighted(deviation, 0.2 / 127.5, deviation, 0, 0.8))
    return cv2.compare(cv2.subtract(level, a, dtype=cv2.CV_32F), (0, 0, 0, 0), cv2.CMP_LT, out)


def _nearly_same_mask(ours: Array, theirs: Any) -> bool:
    return bool((ours != on_host(theirs)).mean() < 1e-4)


def _adaptive(name: str, method: int) -> Row:
    def call(a: Any, out: Any) -> Any:
        return cv2.adaptiveThreshold(a, 255, method, cv2.THRESH_BINARY, 25, 5, out)

    options = {"adaptive": name, "offset": 5}
    return Row(f"threshold {name} 25", "threshold", options, opencv(call, agrees=_nearly_same_mask))


ROWS = [
    Row(
        "threshold",
        "threshold",
        {"value": 100},
        opencv(_threshold_with_opencv)
        | {
            "npp": Peer(_threshold_with_npp),
            "cupy": Peer(lambda a, out: cupy().greater(a, 100, out.view("?")), differs="0 and 1"),
            "clesperanto": Peer(
                lambda a, out: clesperanto().greater_constant(a, out, 100), differs="0 and 1"
            ),
        },
        GREYS,
        Form.noted,
        headline=True,
    ),
    Row(
        "threshold",
        "threshold",
        {"value": 100},
        opencv(_threshold_with_opencv, differs="BT.601 luma"),
        ("RGB u8",),
        Form.noted,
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
]
