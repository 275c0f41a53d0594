from functools import cache
from typing import Any

import cv2
import numpy as np

from benchmarks.rows import (
    EVERY_FORM,
    Array,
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
]
