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
    npp_bordered,
    opencv,
)

_Y, _X = np.ogrid[-15:16, -15:16]
DISK = (_X * _X + _Y * _Y <= 15 * 15 + 15).astype("uint8")


@cache
def _disk_on_gpu() -> Any:
    import cupy

    return cupy.array(DISK)


def _opencv(element: Array) -> dict[str, Peer]:
    return opencv(lambda a, out: cv2.dilate(a, element, out))


def _box(size: int) -> Row:
    radius = size // 2

    def with_npp(a: Any, out: Any) -> None:
        if size == 3:
            return npp_bordered("Dilate3x3Border_{}", a, out)
        window = NppiSize(size, size), NppiPoint(radius, radius)
        return npp_bordered("FilterMaxBorder_{}", a, out, *window)

    def with_cupy(a: Any, out: Any) -> Any:
        window = (size, size, 1)[: a.ndim]
        return cupy_ndimage().maximum_filter(a, window, output=out, mode="nearest")

    def with_clesperanto(a: Any, out: Any) -> Any:
        radii = (radius, radius, 0) if a.ndim == 2 else (0, radius, radius)
        return clesperanto().maximum_filter(a, out, *radii, connectivity="box")

    peers = _opencv(np.ones((size, size), "uint8"))
    peers |= {"npp": Peer(with_npp), "cupy": Peer(with_cupy), "clesperanto": Peer(with_clesperanto)}
    return Row(
        f"dilate box {size}", "dilate", {"size": size}, peers, EVERY_FORM, headline=size < 50
    )


def _disk_with_cupy(a: Any, out: Any) -> Any:
    footprint = _disk_on_gpu() if a.ndim == 2 else _disk_on_gpu()[..., None]
    return cupy_ndimage().maximum_filter(a, footprint=footprint, output=out, mode="nearest")


def _disk_with_npp(a: Any, out: Any) -> None:
    npp_bordered("DilateBorder_{}", a, out, _disk_on_gpu(), NppiSize(31, 31), NppiPoint(15, 15))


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
        peers["cupy"] = Peer(with_cupy)
    if size <= 5:  # beyond that both take seconds, and NPP overruns the scratch memory given here
        peers |= {"npp": Peer(with_npp), "clesperanto": Peer(with_clesperanto)}
    return Row(
        f"median {size}", "median", {"size": size}, peers, forms, headline=size in (3, 5, 15)
    )


def _compound(step: str, operation: int) -> Row:
    box = np.ones((15, 15), "uint8")
    peers = opencv(lambda a, out: cv2.morphologyEx(a, operation, box, out))
    return Row(f"{step} box 15", step, {"size": 15}, peers)


ROWS = [
    _box(3),
    _box(31),
    Row(
        "dilate disk 31",
        "dilate",
        {"size": 31, "shape": "disk"},
        _opencv(DISK) | {"cupy": Peer(_disk_with_cupy), "npp": Peer(_disk_with_npp)},
        EVERY_FORM,
        headline=True,
    ),
    # How the cost grows with the window.
    *(Row(f"dilate box {size}", "dilate", {"size": size}) for size in (101, 301, 1001)),
    *(Row(f"dilate disk {n}", "dilate", {"size": n, "shape": "disk"}) for n in (101, 301)),
    Row("erode box 3", "erode", {}, opencv(lambda a, out: cv2.erode(a, None, out))),
    *(_median(size) for size in (3, 5, 15)),
    *(_median(size, ("grey u8", "grey u16")) for size in (7, 31)),
    _median(101, ("grey u8",)),
    _compound("open", cv2.MORPH_OPEN),
    _compound("close", cv2.MORPH_CLOSE),
    _compound("gradient", cv2.MORPH_GRADIENT),
    _compound("tophat", cv2.MORPH_TOPHAT),
    _compound("blackhat", cv2.MORPH_BLACKHAT),
    *(Row(f"nms {size}", "nms", {"size": size}) for size in (3, 15)),
]
