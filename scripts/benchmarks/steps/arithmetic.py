import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.rows import EVERY_FORM, Array, Peer, Row, npp, npp_size, opencv

KUWAHARA = Path(__file__).resolve().parents[3] / "examples" / "kuwahara.cl"
CURVE = np.floor(255 * (np.arange(256) / 255) ** (1 / 2.2) + 0.5).astype("uint8")


def _pair(photograph: Array) -> Sequence[Array]:
    return [photograph, photograph[::-1].copy()]


@cache
def _elementwise(inputs: str, code: str) -> Any:
    import cupy

    return cupy.ElementwiseKernel(inputs, "T out", f"out = {code}")


def _cupy(code: str, inputs: str = "T a, T b", **how: Any) -> dict[str, Peer]:
    """One fused kernel, as CuPy's own operators neither saturate nor round."""
    return {"cupy": Peer(lambda *images: _elementwise(inputs, code)(*images), **how)}


def _npp(name: str, *args: Any, **how: Any) -> dict[str, Peer]:
    """NPP subtracts and divides its first image from and into its second."""

    def call(*images: Any) -> None:
        *sources, out = images
        npp(name, out, *([image] for image in reversed(sources)), [out], npp_size(out), *args)

    return {"npp": Peer(call, **how)}


def _paired(step: str, with_opencv: Callable[..., Any], name: str, code: str, **how: Any) -> Row:
    peers = opencv(with_opencv) | _npp(name, *[0] * name.endswith("Sfs")) | _cupy(code)
    return Row(step, step, {}, peers, images=_pair, **how)


@cache
def _curve_on_gpu() -> Any:
    import cupy

    return cupy.array(CURVE)


def _palette(a: Any, out: Any) -> None:
    npp("LUTPalette_{}", a, [a], [out], npp_size(a), _curve_on_gpu(), 8)


def _gain(a: Any, out: Any) -> None:
    scale, offset = ctypes.c_float(1.2), ctypes.c_float(0)
    twist = (ctypes.c_float * 12)(scale, 0, 0, offset)
    npp("ColorTwist32f_{}", a, [a], [out], npp_size(a), twist)


def _looked_up(a: Any, out: Any) -> Any:
    return _elementwise("T a, raw T table", "table[a]")(a, _curve_on_gpu(), out)


_LOOK_UP = opencv(lambda a, out: cv2.LUT(a, CURVE, out)) | {
    "npp": Peer(_palette),
    "cupy": Peer(_looked_up),
}

ROWS = [
    _paired("add", cv2.add, "Add_{}Sfs", "min(a + b, (int)(T)-1)", forms=EVERY_FORM, headline=True),
    _paired("subtract", cv2.subtract, "Sub_{}Sfs", "max(a - b, 0)"),
    _paired("absdiff", cv2.absdiff, "AbsDiff_{}", "abs(a - b)"),
    _paired("and", cv2.bitwise_and, "And_{}", "a & b"),
    _paired("or", cv2.bitwise_or, "Or_{}", "a | b"),
    _paired("xor", cv2.bitwise_xor, "Xor_{}", "a ^ b"),
    Row("min", "min", {}, opencv(cv2.min) | _cupy("min(a, b)"), images=_pair),
    Row("max", "max", {}, opencv(cv2.max) | _cupy("max(a, b)"), images=_pair),
    Row("not", "not", {}, opencv(cv2.bitwise_not) | _npp("Not_{}") | _cupy("~a", "T a")),
    Row(
        "multiply 1/255",
        "multiply",
        {"scale": "1/255"},
        opencv(lambda a, b, out: cv2.multiply(a, b, out, 1 / 255))
        | _npp("MulScale_{}", tolerance=1)
        | _cupy("(a * b + 127) / 255"),
        images=_pair,
    ),
    Row(
        "multiply by 1.2",
        "multiply",
        {"value": 1.2},
        opencv(lambda a, out: cv2.convertScaleAbs(a, out, 1.2))
        | {"npp": Peer(_gain, tolerance=1)}
        | _cupy("min((a * 6 + 2) / 5, 255)", "T a"),
    ),
    Row(
        "divide",
        "divide",
        {"scale": 128},
        opencv(lambda a, b, out: cv2.divide(a, b, out, 128), tolerance=1)
        | _cupy("b ? min(a * 128.0f / b + 0.5f, (float)(T)-1) : 0", tolerance=1),
        ("grey u8", "grey u16"),
        _pair,
    ),
    Row(
        "blend",
        "blend",
        {"weight": 0.3},
        opencv(lambda a, b, out: cv2.addWeighted(a, 0.7, b, 0.3, 0, out), tolerance=1)
        | _cupy("(7 * a + 3 * b + 5) / 10"),
        ("grey u8", "grey u16"),
        _pair,
    ),
    Row(
        "select",
        "select",
        {},
        opencv(lambda a, mask, out: cv2.copyTo(a, mask, out)) | _cupy("b ? a : 0"),
        images=lambda photograph: [photograph, photograph[::-1] & 128],
    ),
    Row(
        "expr",
        "expr",
        {"formula": "sqrt(v * v2) + 10"},
        _cupy("min(sqrtf(a * b) + 10.5f, 255.0f)", tolerance=1),
        images=_pair,
    ),
    Row("kernel kuwahara", "kernel", {"file": KUWAHARA}),
    Row(
        "depth to u8",
        "depth",
        {"to": "u8"},
        opencv(lambda a, out: cv2.convertScaleAbs(a, out, 1 / 257))
        | _cupy("(a + 128) / 257", "uint16 a"),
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
]
