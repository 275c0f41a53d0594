import ctypes
import importlib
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

REPLICATE = cv2.BORDER_REPLICATE
# Neither symmetric nor a row times a column.
MATRIX = np.random.default_rng(7).integers(-2, 9, (7, 7))
NPP_MASK_5X5 = 201


@cache
def _on_gpu(name: str) -> Any:
    import cupy

    kernel = cv2.getGaussianKernel(25, 4).astype("float32")
    tables = {
        "bell": kernel,
        "binomial": np.array([1, 4, 6, 4, 1], "float32") / 16,
        "matrix": (MATRIX / MATRIX.sum()).astype("float32"),
        "flipped": MATRIX[::-1, ::-1].astype("int32"),
    }
    return cupy.array(tables[name])


def _radii(a: Any, radius: float) -> tuple[float, ...]:
    """pyclesperanto's x, y and z; it takes a colour image's channels for x."""
    return (radius, radius, 0) if a.ndim == 2 else (0, radius, radius)


def _box(size: int) -> Row:
    window = NppiSize(size, size), NppiPoint(size // 2, size // 2)

    def with_cupy(a: Any, out: Any) -> Any:
        return cupy_ndimage().uniform_filter(a, (size, size, 1)[: a.ndim], out, "nearest")

    def with_clesperanto(a: Any, out: Any) -> Any:
        return clesperanto().mean_filter(a, out, *_radii(a, size // 2), connectivity="box")

    peers = opencv(lambda a, out: cv2.blur(a, (size, size), out, borderType=REPLICATE), tolerance=1)
    if size < 50:
        peers |= {
            "npp": Peer(lambda a, out: npp_bordered("FilterBoxBorder_{}", a, out, *window), 1),
            "cupy": Peer(with_cupy, 2),
            "clesperanto": Peer(with_clesperanto, 2),
        }
    forms = EVERY_FORM if size < 50 else EVERY_FORM[:1]
    return Row(f"box {size}", "box", {"size": size}, peers, forms, headline=size < 50)


def _gaussian_5_with_cupy(a: Any, out: Any) -> Any:
    rows = cupy_ndimage().correlate1d(a, _on_gpu("binomial"), 0, mode="nearest")
    return cupy_ndimage().correlate1d(rows, _on_gpu("binomial"), 1, out, "nearest")


def _gaussian_5_with_npp(a: Any, out: Any) -> None:
    npp_bordered("FilterGaussBorder_{}", a, out, NPP_MASK_5X5)


def _opencv_gaussian(sigma: float, **how: Any) -> dict[str, Peer]:
    window = (int(6 * sigma) + 1,) * 2
    return opencv(lambda a, out: cv2.GaussianBlur(a, window, sigma, out, 0, REPLICATE), **how)


def _gaussian_4_with_cupy(a: Any, out: Any) -> Any:
    sigmas = (4, 4, 0)[: a.ndim]
    return cupy_ndimage().gaussian_filter(a, sigmas, output=out, mode="nearest", truncate=3)


def _gaussian_4_with_npp(a: Any, out: Any) -> None:
    npp_bordered("FilterGaussAdvancedBorder_{}", a, out, 25, _on_gpu("bell"))


def _convolve_with_cupy(a: Any, out: Any) -> Any:
    matrix = _on_gpu("matrix") if a.ndim == 2 else _on_gpu("matrix")[..., None]
    return cupy_ndimage().correlate(a, matrix, out, "nearest")


def _convolve_with_npp(a: Any, out: Any) -> None:
    window = NppiSize(7, 7), NppiPoint(3, 3)
    npp_bordered("FilterBorder_{}", a, out, _on_gpu("flipped"), *window, int(MATRIX.sum()))


def _opencv_filter(matrix: Array) -> dict[str, Peer]:
    weights = (matrix / matrix.sum()).astype("float32")
    return opencv(
        lambda a, out: cv2.filter2D(a, -1, weights, out, borderType=REPLICATE), tolerance=1
    )


def _convolve(name: str, matrix: Array) -> Row:
    return Row(f"convolve {name}", "convolve", {"matrix": matrix}, _opencv_filter(matrix))


def _sharpen_with_opencv(a: Any, out: Any) -> Any:
    blurred = cv2.GaussianBlur(a, (7, 7), 1, out, 0, REPLICATE)
    return cv2.addWeighted(a, 2, blurred, -1, 0, out)


def _bilateral_with_npp(a: Any, out: Any) -> None:
    variances = ctypes.c_float(25**2), ctypes.c_float(2**2)
    npp_bordered("FilterBilateralGaussBorder_{}", a, out, 3, 1, *variances)


def _with_psf(photograph: Array) -> list[Array]:
    """A disk, which is no row times a column."""
    y, x = np.ogrid[-7:8, -7:8]
    return [photograph, (7.5 - np.hypot(x, y)).clip(0, 1).astype("float32")]


def _richardson_lucy(a: Any, psf: Any, out: Any) -> Any:
    restoration = importlib.import_module("skimage.restoration")
    return restoration.richardson_lucy(a.astype("float32"), psf / psf.sum(), 5, clip=False)


ROWS = [
    *map(_box, (3, 31, 301)),
    Row("box 31 of floats", "box", {"size": 31}, _box(31).peers, images=lambda a: [a.astype("f4")]),
    Row(
        "box 301 of floats",
        "box",
        {"size": 301},
        _box(301).peers,
        images=lambda a: [a.astype("f4")],
    ),
    Row(
        "gaussian 5",
        "gaussian",
        {"size": 5},
        opencv(lambda a, out: cv2.GaussianBlur(a, (5, 5), 0, out, 0, REPLICATE), tolerance=1)
        | {
            "cupy": Peer(_gaussian_5_with_cupy, 2),
            "npp": Peer(_gaussian_5_with_npp, differs="its own 5×5 weights"),
        },
        EVERY_FORM,
        headline=True,
    ),
    Row(
        "gaussian sigma 4",
        "gaussian",
        {"sigma": 4},
        _opencv_gaussian(4, tolerance=3)
        | {
            "cupy": Peer(_gaussian_4_with_cupy, 2),
            "npp": Peer(_gaussian_4_with_npp, 2),
            "clesperanto": Peer(
                lambda a, out: clesperanto().gaussian_blur(a, out, *_radii(a, 4)),
                differs="a radius of 4σ",
            ),
        },
        EVERY_FORM,
        headline=True,
    ),
    Row("gaussian sigma 2", "gaussian", {"sigma": 2}, _opencv_gaussian(2, tolerance=2)),
    Row("gaussian sigma 50", "gaussian", {"sigma": 50}, _opencv_gaussian(50, tolerance=3)),
    Row("gaussian sigma 500", "gaussian", {"sigma": 500}),
    Row(
        "convolve 7x7",
        "convolve",
        {"matrix": MATRIX},
        _opencv_filter(MATRIX)
        | {
            "cupy": Peer(_convolve_with_cupy, differs="no clamping"),
            "npp": Peer(_convolve_with_npp, 1),
        },
        EVERY_FORM,
        headline=True,
    ),
    _convolve("3x3", MATRIX[:3, :3]),
    _convolve("15x15", np.random.default_rng(15).integers(-2, 9, (15, 15))),
    Row("sharpen", "sharpen", {}, opencv(_sharpen_with_opencv, tolerance=2)),
    Row(
        "bilateral 7",
        "bilateral",
        {"size": 7, "sigma_color": 25},
        opencv(lambda a, out: cv2.bilateralFilter(a, 7, 25, 2, out, REPLICATE), tolerance=1)
        | {"npp": Peer(_bilateral_with_npp, differs="a square window")},
        EVERY_FORM[:2],
    ),
    Row(
        "deconvolve 15x15",
        "deconvolve",
        {"iterations": 5},
        {"scipy": Peer(_richardson_lucy, 0.1)},
        images=_with_psf,
    ),
]
