import ctypes
import importlib
from functools import cache
from typing import Any

import cv2
import numpy as np

from benchmarks.rows import (
    EVERY_FORM,
    NPP_BORDER_REPLICATE,
    Array,
    Lacks,
    NppiPoint,
    Peer,
    Row,
    clesperanto,
    cupy_ndimage,
    npp,
    npp_bordered,
    npp_size,
    opencv,
)

REPLICATE = cv2.BORDER_REPLICATE
NPP_SOBEL, NPP_MASK_3X3, NPP_NORM_L1 = 0, 200, 1
_kept: dict[Any, Any] = {}


def _sobel_with_opencv(a: Any, out: Any) -> Any:
    """The derivatives' memory is kept from call to call, as its result's is."""
    key = type(a), getattr(a, "shape", None)
    gx, gy = _kept.get(key, (None, None))
    gx = cv2.Sobel(a, cv2.CV_32F, 1, 0, gx, borderType=REPLICATE)
    gy = cv2.Sobel(a, cv2.CV_32F, 0, 1, gy, borderType=REPLICATE)
    _kept.clear()
    _kept[key] = gx, gy
    return cv2.magnitude(gx, gy, gx)


def _sobel_with_cupy(a: Any, out: Any) -> Any:
    import cupy

    if a.ndim == 3:
        raise Lacks("it would smooth across the channels")
    gx, gy = (cupy_ndimage().sobel(a, axis, "float32", "nearest") for axis in (1, 0))
    return cupy.hypot(gx, gy, gx)


def _one_axis(size: int) -> dict[str, Peer]:
    return opencv(lambda a, out: cv2.Sobel(a, cv2.CV_16S, 1, 0, out, size, borderType=REPLICATE))


def _sobel_x_with_npp(a: Any, out: Any) -> None:
    npp_bordered("FilterSobelVertBorder_8u16s_C1R", a, out, NPP_MASK_3X3)


def _derivatives(image: Array) -> list[Array]:
    return [cv2.Sobel(image, cv2.CV_32F, x, 1 - x) for x in (1, 0)]


@cache
def _npp_canny_memory(pixels: int) -> Any:
    import cupy

    return cupy.empty(32 * pixels, "uint8")


def _canny_with_npp(a: Any, out: Any) -> None:
    size, thresholds = npp_size(a), (ctypes.c_int16(50), ctypes.c_int16(150))
    images = [a], size, NppiPoint(0, 0), [out], size
    how = NPP_SOBEL, NPP_MASK_3X3, *thresholds, NPP_NORM_L1, NPP_BORDER_REPLICATE
    npp("FilterCannyBorder_{}", a, *images, *how, _npp_canny_memory(a.size))


def _same_on_circle(ours: Array, theirs: Any) -> bool:
    theirs = theirs.get() if hasattr(theirs, "get") else theirs
    return bool(np.all(abs((ours - theirs + 180) % 360 - 180) < 0.5))


def _sato(a: Any, out: Any) -> Any:
    filters = importlib.import_module("skimage.filters")
    return filters.sato(a.astype("float32"), [2], black_ridges=False)


ROWS = [
    Row(
        "sobel",
        "sobel",
        {},
        opencv(_sobel_with_opencv, differs="the magnitude is left as floats")
        | {
            "cupy": Peer(_sobel_with_cupy, differs="the magnitude is left as floats"),
            "clesperanto": Peer(
                lambda a, out: clesperanto().sobel(a, out),
                differs="no rounding; colour as a volume",
            ),
        },
        EVERY_FORM,
        headline=True,
    ),
    Row(
        "sobel x",
        "sobel",
        {"axis": "x"},
        _one_axis(3) | {"npp": Peer(_sobel_x_with_npp, differs="the opposite sign")},
    ),
    Row("scharr x", "scharr", {"axis": "x"}, _one_axis(-1)),
    Row("derivative x", "derivative", {"axis": "x"}, _one_axis(1)),
    Row(
        "laplacian",
        "laplacian",
        {},
        opencv(lambda a, out: cv2.Laplacian(a, cv2.CV_16S, out, borderType=REPLICATE)),
    ),
    Row(
        "magnitude of floats",
        "magnitude",
        {},
        opencv(cv2.magnitude, tolerance=1e-3),
        images=_derivatives,
    ),
    Row(
        "phase of floats",
        "phase",
        {"to": "f32"},
        opencv(lambda x, y, out: cv2.phase(x, y, out, True), agrees=_same_on_circle),
        images=_derivatives,
    ),
    Row(
        "canny",
        "canny",
        {"low": 50, "high": 150},
        {
            "opencv": Peer(lambda a, out: cv2.Canny(a, 50, 150, out)),
            "umat": Peer(
                lambda a, out: cv2.Canny(a, 50, 150, out), differs="its own rule for directions"
            ),
            "npp": Peer(_canny_with_npp, differs="its own rules for ties and hysteresis"),
        },
        EVERY_FORM[:2],
        headline=True,
    ),
    Row("ridges 2", "ridges", {"sigma": 2}, {"scipy": Peer(_sato, 0.01)}),
]
