import ctypes
from functools import cache
from typing import Any

import cv2
import numpy as np

from benchmarks.peer_arrays import (
    GREYS,
    Form,
    cupy,
    elementwise,
    formula_with_cupy,
)
from benchmarks.rows import EVERY_FORM, Array, Lacks, Peer, Row, npp, npp_size, opencv

CURVE = np.floor(255 * (np.arange(256) / 255) ** (1 / 2.2) + 0.5).astype("uint8")
RGB = ("RGB u8",)
_CLAHE = cv2.createCLAHE(2, (8, 8))


@cache
def _curve_on_gpu() -> Any:
    import cupy

    return cupy.array(CURVE)


def _palette(a: Any, out: Any) -> None:
    npp("LUTPalette_{}", a, [a], [out], npp_size(a), _curve_on_gpu(), 8)


def _looked_up(a: Any, out: Any) -> Any:
    return elementwise("T a, raw T table", "table[a]")(a, _curve_on_gpu(), out)


_LOOK_UP = opencv(lambda a, out: cv2.LUT(a, CURVE, out)) | {
    "npp": Peer(_palette),
    "cupy": Peer(_looked_up),
}


def _color(name: str, options: dict[str, str], code: int, **how: Any) -> Row:
    peers = opencv(lambda a, out: cv2.cvtColor(a, code, out), **how)
    return Row(f"color {name}", "color", options, peers, RGB)


def _planes(photograph: Array) -> list[Array]:
    return [np.ascontiguousarray(photograph[..., channel]) for channel in range(3)]


def _gray_with_npp(a: Any, out: Any) -> None:
    name, weights = "ColorToGray_8u_C3C1R", (ctypes.c_float * 3)(0.299, 0.587, 0.114)
    npp(name, a, [a], [out], npp_size(a), weights)


def _equalize_with_opencv(a: Any, out: Any) -> Any:
    if Form.levels > 256:
        raise Lacks("8 bits only")
    if Form.channels == 1:
        return cv2.equalizeHist(a, out)
    return cv2.merge([cv2.equalizeHist(plane) for plane in cv2.split(a)], out)


def _equalize_with_cupy(a: Any, out: Any) -> None:
    planes = [(a, out)] if a.ndim == 2 else [(a[..., c], out[..., c]) for c in range(3)]
    for plane, result in planes:
        counts = cupy().bincount(plane.ravel())
        brighter = counts.cumsum() - counts[(counts > 0).argmax()]
        table = brighter.clip(0) * (Form.levels - 1) / brighter[-1] + 0.5
        table.astype(a.dtype).take(plane, out=result)


ROWS = [
    Row(
        "depth to u8",
        "depth",
        {"to": "u8"},
        opencv(lambda a, out: cv2.convertScaleAbs(a, out, 1 / 257))
        | formula_with_cupy("(a + 128) / 257", "uint16 a"),
        ("grey u16",),
    ),
    Row(
        "depth to u8, counting what is clipped",
        "depth",
        {"to": "u8", "shift": 4},
        opencv(lambda a, out: cv2.convertScaleAbs(a, out, 1 / 16), differs="counts nothing"),
        ("grey u16",),
    ),
    Row("lut", "lut", {"entries": CURVE}, _LOOK_UP),
    Row("gamma", "gamma", {}, _LOOK_UP),
    Row("gamma", "gamma", {}, forms=("grey u16",)),
    Row(
        "gray",
        "gray",
        {"matrix": "bt601"},
        opencv(lambda a, out: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, out), tolerance=1)
        | {"npp": Peer(_gray_with_npp, tolerance=1)},
        RGB,
        headline=True,
    ),
    Row("invert", "invert", {}, opencv(lambda a, out: cv2.bitwise_not(a, out))),
    Row("copy", "copy"),
    _color("to yuv", {"to": "yuv", "matrix": "bt601"}, cv2.COLOR_RGB2YCrCb, differs="V before U"),
    _color("from yuv", {"from_": "yuv"}, cv2.COLOR_YCrCb2RGB, differs="V before U, BT.601"),
    _color("to hsv", {"to": "hsv"}, cv2.COLOR_RGB2HSV_FULL, differs="a turn of hue may be 255"),
    _color("to lab", {"to": "lab"}, cv2.COLOR_RGB2Lab, tolerance=3),
    _color("to rgba", {"to": "rgba"}, cv2.COLOR_RGB2RGBA),
    Row(
        "channel", "channel", {"pick": 1}, opencv(lambda a, out: cv2.extractChannel(a, 1, out)), RGB
    ),
    Row("merge", "merge", {}, opencv(lambda *a: cv2.merge(a[:3], a[3])), RGB, images=_planes),
    Row(
        "equalize",
        "equalize",
        {},
        opencv(_equalize_with_opencv, tolerance=1) | {"cupy": Peer(_equalize_with_cupy, 1)},
        EVERY_FORM,
        Form.noted,
        headline=True,
    ),
    Row(
        "normalize",
        "normalize",
        {},
        opencv(lambda a, out: cv2.normalize(a, out, 0, 255, cv2.NORM_MINMAX), tolerance=1),
        images=lambda photograph: [photograph // 2],
    ),
    Row("clahe", "clahe", {}, opencv(lambda a, out: _CLAHE.apply(a, out), tolerance=1), GREYS),
]
