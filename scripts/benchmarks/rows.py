"""How a step's benchmark is declared, and the peers' common ground."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
GREY = ("grey u8",)
EVERY_FORM = ("grey u8", "RGB u8", "grey u16")


class Lacks(Exception):
    """The peer has no such operation for this kind of image."""


@dataclass
class Peer:
    """A peer's best honest form of a row.

    `call(image, *operands, out)` gets its images already on the peer's device, and an `out` like
    clvision's result (None for a table). It returns its result, or None if that is `out`.
    """

    call: Callable[..., Any]
    tolerance: float = 0
    margin: int = 0
    """Pixels at each edge that are not compared, where the border rules differ."""
    differs: str = ""
    """What it computes instead, if the results cannot be compared. This is printed."""
    agrees: Callable[[Array, Any], bool] | None = None
    """For tables: whether clvision's result and the peer's say the same."""


@dataclass
class Row:
    """Peers are opencv and scipy on a CPU; umat, cupy, clesperanto and npp on a GPU."""

    name: str
    step: str
    options: Mapping[str, Any] | Callable[[Array], Mapping[str, Any]] = field(default_factory=dict)
    peers: Mapping[str, Peer] = field(default_factory=dict)
    forms: Sequence[str] = GREY
    images: Callable[[Array], Sequence[Array]] = lambda photograph: [photograph]
    headline: bool = False
    """Whether it is one of the set over which the geometric means are taken."""


def opencv(call: Callable[..., Any], **how: Any) -> dict[str, Peer]:
    """One call that serves for OpenCV's arrays on a CPU and for its UMat on a GPU."""
    return {"opencv": Peer(call, **how), "umat": Peer(call, **how)}


def _structure(*fields: tuple[str, Any]) -> type[ctypes.Structure]:
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


NppiSize = _structure(("width", ctypes.c_int), ("height", ctypes.c_int))
NppiPoint = _structure(("x", ctypes.c_int), ("y", ctypes.c_int))
NppiRect = _structure(*((name, ctypes.c_int) for name in ("x", "y", "width", "height")))
NPP_BORDER_REPLICATE = 2
_NppStreamContext = _structure(
    ("stream", ctypes.c_void_p),
    *((name, ctypes.c_int) for name in ("device", "processors", "threads", "block_threads")),
    ("block_memory", ctypes.c_size_t),
    *((name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")),
)
_NPP_LIBRARIES = ("nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppitc")


@cache
def _npp_context() -> ctypes.Structure:
    import cupy

    card = cupy.cuda.runtime.getDeviceProperties(0)
    names = "multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock"
    names += "sharedMemPerBlock", "major", "minor"
    return _NppStreamContext(None, 0, *(card[name] for name in names), 0, 0)


@cache
def _npp_function(name: str) -> Any:
    for library in _NPP_LIBRARIES:
        if function := getattr(ctypes.CDLL(f"lib{library}.so.13"), name, None):
            return function
    raise Lacks(name)


def npp(name: str, like: Any, *args: Any) -> None:
    """Call nppi<name>_Ctx, where {} in `name` is `like`'s type and layout, such as 8u_C3R.

    A CuPy array among `args` becomes its pointer, and a list [array] its pointer and row step.
    """
    layout = f"{like.itemsize * 8}{like.dtype.kind}_C{like.shape[2] if like.ndim == 3 else 1}R"
    words: list[Any] = []
    for arg in args:
        if isinstance(arg, list):
            words += [ctypes.c_void_p(arg[0].data.ptr), arg[0].strides[0]]
        else:
            words.append(ctypes.c_void_p(arg.data.ptr) if hasattr(arg, "device") else arg)
    status = _npp_function(f"nppi{name.format(layout)}_Ctx")(*words, _npp_context())
    if status < 0:
        raise Lacks(f"NPP status {status}")


def npp_size(image: Any) -> ctypes.Structure:
    return NppiSize(image.shape[1], image.shape[0])


def npp_bordered(name: str, image: Any, out: Any, *args: Any) -> None:
    """One of NPP's filters that take a border rule, under `replicate`."""
    size = npp_size(image)
    npp(name, image, [image], size, NppiPoint(0, 0), [out], size, *args, NPP_BORDER_REPLICATE)


def cupy_ndimage() -> Any:
    from cupyx.scipy import ndimage

    return ndimage


def clesperanto() -> Any:
    import pyclesperanto

    return pyclesperanto
