import ctypes
from functools import cache
from typing import Any

import cv2
import numpy as np

import clvision
from benchmarks.peer_arrays import cupy, on_host
from benchmarks.rows import (
    EVERY_FORM,
    Array,
    NppiRect,
    Peer,
    Row,
    clesperanto,
    cupy_ndimage,
    npp,
    npp_size,
    opencv,
)

NPP_NEAREST, NPP_LINEAR, NPP_SUPER, NPP_LANCZOS = 1, 2, 8, 16
GREY_AND_RGB = EVERY_FORM[:2]
# A turn of 10 degrees that enlarges a little, so that nearly all of the result is interpolated.
TURN = np.array([[1.083, -0.191, 150.0], [0.191, 1.083, -550.0]])
SLANT = np.array([[1.1, 0.08, -150.0], [0.02, 1.15, -120.0], [1e-5, 2e-5, 1.0]])
COARSE_PLACES = "it rounds places more coarsely"
_sizes: dict[str, tuple[int, int]] = {}


def _rect(image: Any) -> ctypes.Structure:
    return NppiRect(0, 0, image.shape[1], image.shape[0])


def _remember(name: str, image: Array, scale: float = 1) -> tuple[int, int]:
    """The result's size, for OpenCV's UMat, which does not tell its own."""
    _sizes[name] = round(image.shape[1] * scale), round(image.shape[0] * scale)
    return _sizes[name]


def _in_sixes(photograph: Array) -> list[Array]:
    """So that a third, a half and 1.5 times are whole sizes."""
    height, width = photograph.shape[:2]
    return [photograph[: height - height % 6, : width - width % 6].copy()]


def _with_float_places(peer: Peer) -> Peer:
    """Far from the origin, a place in single floats is too coarse for 16 bits: see `_nearly`."""

    def agrees(ours: Array, theirs: Any) -> bool:
        theirs = on_host(theirs)
        if ours.itemsize > 1:
            return _nearly(ours, theirs)
        return bool(cv2.absdiff(ours, theirs).max() <= peer.tolerance)

    return Peer(peer.call, agrees=agrees)


def _resize(name: str, scale: float, how: str, theirs: int, of_npp: int, **peer: Any) -> Row:
    def with_npp(a: Any, out: Any) -> None:
        npp("Resize_{}", a, [a], npp_size(a), _rect(a), [out], npp_size(out), _rect(out), of_npp)

    def with_cupy(a: Any, out: Any) -> Any:
        if how == "area":
            blocks = a.reshape(out.shape[0], 3, out.shape[1], 3, *a.shape[2:])
            return cupy().rint(blocks.mean((1, 3), "float32")).astype(a.dtype)
        zoom = (scale, scale, 1)[: a.ndim]
        return cupy_ndimage().zoom(a, zoom, out, 1, "nearest", grid_mode=True)

    peers = opencv(lambda a, out: cv2.resize(a, _sizes[name], out, interpolation=theirs), **peer)
    peers["npp"] = Peer(with_npp, differs="its own sampling grid")
    headline = how in ("area", "bilinear")
    if headline:
        peers["cupy"] = Peer(with_cupy, tolerance=1)
    if how == "bilinear":
        peers["cupy"], peers["umat"] = map(_with_float_places, (peers["cupy"], peers["umat"]))
    return Row(
        f"resize {name}",
        "resize",
        lambda image: {"size": _remember(name, image, scale), "interpolation": how},
        peers,
        EVERY_FORM if headline else GREY_AND_RGB,
        _in_sixes,
        headline,
    )


@cache
def _cupy_matrix(axes: int) -> Any:
    """From output to input, with the axes in NumPy's order."""
    matrix = np.eye(axes, axes + 1)
    inverse = cv2.invertAffineTransform(TURN)
    matrix[:2, :2], matrix[:2, -1] = inverse[::-1, 1::-1], inverse[::-1, 2]
    return cupy().array(matrix)


def _affine_with_cupy(a: Any, out: Any) -> Any:
    matrix = _cupy_matrix(a.ndim)
    return cupy_ndimage().affine_transform(a, matrix, output=out, order=1, mode="grid-constant")


def _warp(step: str, matrix: Array, theirs: Any, of_npp: str) -> Row:
    numbers = (ctypes.c_double * matrix.size)(*matrix.ravel())

    def options(image: Array) -> dict[str, Any]:
        _remember(step, image)
        return {"matrix": matrix}

    def with_npp(a: Any, out: Any) -> None:
        step_of_a = a.strides[0]
        npp(of_npp, a, a, npp_size(a), step_of_a, _rect(a), [out], _rect(out), numbers, NPP_LINEAR)

    def with_opencv(a: Any, out: Any) -> Any:
        return theirs(a, matrix, _sizes[step], out)

    peers = {
        "opencv": Peer(with_opencv, agrees=_nearly),
        "umat": Peer(with_opencv, differs=COARSE_PLACES),
        "npp": Peer(with_npp, differs="it leaves the pixels outside as they are"),
    }
    if step == "affine":
        peers["cupy"] = _with_float_places(Peer(_affine_with_cupy, tolerance=2))
        return Row(step, step, options, peers, EVERY_FORM, headline=True)
    return Row(step, step, options, peers, GREY_AND_RGB)


def _nearly(ours: Array, theirs: Array) -> bool:
    """OpenCV's places are single floats, which are good to about 0.001 of a pixel here."""
    return bool(np.abs(ours.astype(int) - theirs).max() <= 1 + 0.002 * np.iinfo(ours.dtype).max)


def _transpose_with_clesperanto(a: Any, out: Any) -> Any:
    if a.ndim == 3:
        return clesperanto().transpose_yz(a, out)
    return clesperanto().transpose_xy(a, out)


def _with_ripples(photograph: Array) -> list[Array]:
    y, x = np.indices(photograph.shape[:2], "float32")
    return [photograph, x + 9 * np.sin(y / 40), y + 9 * np.sin(x / 40)]


def _framed(photograph: Array) -> list[Array]:
    return [np.pad(photograph[300:-300, 300:-300] | 1, 300)]


def _trim_with_opencv(a: Array, out: Any) -> Array:
    left, top, width, height = cv2.boundingRect(a)
    np.copyto(out, a[top : top + height, left : left + width])
    return out


def _as_page(photograph: Array) -> list[Array]:
    y, x = np.ogrid[: photograph.shape[0], : photograph.shape[1]]
    return [np.where((y + x * 0.04) % 60 < 20, photograph // 4, 235).astype("uint8")]


def _pyramid_with_opencv(a: Any, out: Any) -> Any:
    for _ in range(3):
        a = cv2.pyrDown(a, borderType=cv2.BORDER_REPLICATE)
    return a


ROWS = [
    _resize("area 1/3", 1 / 3, "area", cv2.INTER_AREA, NPP_SUPER, tolerance=1),
    _resize("bilinear 1.5", 1.5, "bilinear", cv2.INTER_LINEAR, NPP_LINEAR, tolerance=2),
    _resize(
        "nearest 1.5", 1.5, "nearest", cv2.INTER_NEAREST_EXACT, NPP_NEAREST, differs="its own ties"
    ),
    _resize(
        "lanczos 1/6",
        1 / 6,
        "lanczos",
        cv2.INTER_AREA,
        NPP_LANCZOS,
        differs="area, as its Lanczos aliases",
    ),
    _warp("affine", TURN, cv2.warpAffine, "WarpAffine_{}"),
    _warp("perspective", SLANT, cv2.warpPerspective, "WarpPerspective_{}"),
    Row(
        "transpose",
        "transpose",
        {},
        opencv(lambda a, out: cv2.transpose(a, out))
        | {
            "npp": Peer(lambda a, out: npp("Transpose_{}", a, [a], [out], npp_size(a))),
            "cupy": Peer(lambda a, out: cupy().copyto(out, a.swapaxes(0, 1))),
            "clesperanto": Peer(_transpose_with_clesperanto),
        },
        EVERY_FORM,
        headline=True,
    ),
    Row(
        "rotate 90",
        "rotate",
        {"angle": 90},
        opencv(lambda a, out: cv2.rotate(a, cv2.ROTATE_90_CLOCKWISE, out)),
        GREY_AND_RGB,
    ),
    Row(
        "flip",
        "flip",
        {},
        opencv(lambda a, out: cv2.flip(a, 1, out))
        | {"npp": Peer(lambda a, out: npp("Mirror_{}", a, [a], [out], npp_size(a), 1))},
        GREY_AND_RGB,
    ),
    Row(
        "pad",
        "pad",
        {"by": 50},
        opencv(lambda a, out: cv2.copyMakeBorder(a, 50, 50, 50, 50, cv2.BORDER_CONSTANT, out)),
        GREY_AND_RGB,
    ),
    Row("crop", "crop", {"region": "2000x2000+101+100"}),
    Row(
        "remap",
        "remap",
        {},
        {
            "opencv": Peer(lambda a, x, y, out: cv2.remap(a, x, y, cv2.INTER_LINEAR, out), 1),
            "umat": Peer(
                lambda a, x, y, out: cv2.remap(a, x, y, cv2.INTER_LINEAR, out),
                differs=COARSE_PLACES,
            ),
        },
        images=_with_ripples,
    ),
    Row("trim", "trim", {}, {"opencv": Peer(_trim_with_opencv)}, images=_framed),
    Row("deskew", "deskew", images=_as_page),
    Row("pyramid", "pyramid", {}, opencv(_pyramid_with_opencv, differs="it keeps the even pixels")),
    Row("pyramid laplacian", "pyramid", {"kind": "laplacian"}),
    Row(
        "reconstruct",
        "reconstruct",
        images=lambda photograph: [clvision.pyramid(clvision.Image(photograph), kind="laplacian")],
    ),
]
