"""Medians, compound morphology, suppression and colour."""

import ctypes
from functools import cache
from typing import Any

import cv2
import numpy as np

from benchmarks.rows import (
    EVERY_FORM,
    Array,
    Lacks,
    NppiPoint,
    NppiSize,
    Peer,
    Row,
    clesperanto,
    cupy_ndimage,
    npp,
    npp_bordered,
    npp_size,
    opencv,
)

RGB = ("RGB u8",)


@cache
def _npp_buffer() -> Any:
    import cupy

    return cupy.empty(1 << 30, "uint8")


def _median(size: int, forms: tuple[str, ...] = EVERY_FORM) -> Row:
    radius = size // 2

    def with_opencv(a: Any, out: Any) -> Any:
        try:
            return cv2.medianBlur(a, size, out)
        except cv2.error:
            raise Lacks("windows over 5 are for 8 bits only") from None

    def with_npp(a: Any, out: Any) -> None:
        window = NppiSize(size, size), NppiPoint(radius, radius)
        npp_bordered("FilterMedianBorder_{}", a, out, *window, _npp_buffer())

    def with_cupy(a: Any, out: Any) -> Any:
        return cupy_ndimage().median_filter(
            a, (size, size, 1)[: a.ndim], output=out, mode="nearest"
        )

    def with_clesperanto(a: Any, out: Any) -> Any:
        radii = (radius, radius, 0) if a.ndim == 2 else (0, radius, radius)
        return clesperanto().median(a, out, *radii, connectivity="box")

    peers = opencv(with_opencv)
    if size <= 15:
        peers |= {"npp": Peer(with_npp), "cupy": Peer(with_cupy)}
    if size <= 5:  # beyond that it takes seconds
        peers["clesperanto"] = Peer(with_clesperanto)
    return Row(
        f"median {size}", "median", {"size": size}, peers, forms, headline=size in (3, 5, 15)
    )


def _compound(step: str, operation: int) -> Row:
    box = np.ones((15, 15), "uint8")
    peers = opencv(lambda a, out: cv2.morphologyEx(a, operation, box, out))
    return Row(f"{step} box 15", step, {"size": 15}, peers)


def _color(name: str, options: dict[str, str], code: int, **how: Any) -> Row:
    peers = opencv(lambda a, out: cv2.cvtColor(a, code, out), **how)
    return Row(f"color {name}", "color", options, peers, RGB)


def _planes(photograph: Array) -> list[Array]:
    return [np.ascontiguousarray(photograph[..., channel]) for channel in range(3)]


def _gray_with_npp(a: Any, out: Any) -> None:
    name, weights = "ColorToGray_8u_C3C1R", (ctypes.c_float * 3)(0.299, 0.587, 0.114)
    npp(name, a, [a], [out], npp_size(a), weights)


ROWS = [
    *(_median(size) for size in (3, 5, 15)),
    *(_median(size, ("grey u8", "grey u16")) for size in (7, 31)),
    _median(101, ("grey u8",)),
    _compound("open", cv2.MORPH_OPEN),
    _compound("close", cv2.MORPH_CLOSE),
    _compound("gradient", cv2.MORPH_GRADIENT),
    _compound("tophat", cv2.MORPH_TOPHAT),
    _compound("blackhat", cv2.MORPH_BLACKHAT),
    *(Row(f"nms {size}", "nms", {"size": size}) for size in (3, 15)),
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
]
