import ctypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2

from benchmarks.peer_arrays import (
    formula_with_cupy,
)
from benchmarks.rows import EVERY_FORM, Array, Peer, Row, npp, npp_size, opencv

KUWAHARA = Path(__file__).resolve().parents[3] / "examples" / "kuwahara.cl"


def _pair(photograph: Array) -> Sequence[Array]:
    return [photograph, photograph[::-1].copy()]


def _npp(name: str, *args: Any, **how: Any) -> dict[str, Peer]:
    """NPP subtracts and divides its first image from and into its second."""

    def call(*images: Any) -> None:
        *sources, out = images
        npp(name, out, *([image] for image in reversed(sources)), [out], npp_size(out), *args)

    return {"npp": Peer(call, **how)}


def _paired(step: str, with_opencv: Callable[..., Any], name: str, code: str, **how: Any) -> Row:
    peers = opencv(with_opencv) | _npp(name, *[0] * name.endswith("Sfs")) | formula_with_cupy(code)
    return Row(step, step, {}, peers, images=_pair, **how)


def _gain(a: Any, out: Any) -> None:
    scale, offset = ctypes.c_float(1.2), ctypes.c_float(0)
    twist = (ctypes.c_float * 12)(scale, 0, 0, offset)
    npp("ColorTwist32f_{}", a, [a], [out], npp_size(a), twist)


ROWS = [
    _paired("add", cv2.add, "Add_{}Sfs", "min(a + b, (int)(T)-1)", forms=EVERY_FORM, headline=True),
    _paired("subtract", cv2.subtract, "Sub_{}Sfs", "max(a - b, 0)"),
    _paired("absdiff", cv2.absdiff, "AbsDiff_{}", "abs(a - b)"),
    _paired("and", cv2.bitwise_and, "And_{}", "a & b"),
    _paired("or", cv2.bitwise_or, "Or_{}", "a | b"),
    _paired("xor", cv2.bitwise_xor, "Xor_{}", "a ^ b"),
    Row("min", "min", {}, opencv(cv2.min) | formula_with_cupy("min(a, b)"), images=_pair),
    Row("max", "max", {}, opencv(cv2.max) | formula_with_cupy("max(a, b)"), images=_pair),
    Row(
        "not", "not", {}, opencv(cv2.bitwise_not) | _npp("Not_{}") | formula_with_cupy("~a", "T a")
    ),
    Row(
        "multiply 1/255",
        "multiply",
        {"scale": "1/255"},
        opencv(lambda a, b, out: cv2.multiply(a, b, out, 1 / 255))
        | _npp("MulScale_{}", tolerance=1)
        | formula_with_cupy("(a * b + 127) / 255"),
        images=_pair,
    ),
    Row(
        "multiply by 1.2",
        "multiply",
        {"value": 1.2},
        opencv(lambda a, out: cv2.convertScaleAbs(a, out, 1.2))
        | {"npp": Peer(_gain, tolerance=1)}
        | formula_with_cupy("min((a * 6 + 2) / 5, 255)", "T a"),
    ),
    Row(
        "divide",
        "divide",
        {"scale": 128},
        opencv(lambda a, b, out: cv2.divide(a, b, out, 128), tolerance=1)
        | formula_with_cupy("b ? min(a * 128.0f / b + 0.5f, (float)(T)-1) : 0", tolerance=1),
        ("grey u8", "grey u16"),
        _pair,
    ),
    Row(
        "blend",
        "blend",
        {"weight": 0.3},
        opencv(lambda a, b, out: cv2.addWeighted(a, 0.7, b, 0.3, 0, out), tolerance=1)
        | formula_with_cupy("(7 * a + 3 * b + 5) / 10"),
        ("grey u8", "grey u16"),
        _pair,
    ),
    Row(
        "select",
        "select",
        {},
        opencv(lambda a, mask, out: cv2.copyTo(a, mask, out)) | formula_with_cupy("b ? a : 0"),
        images=lambda photograph: [photograph, photograph[::-1] & 128],
    ),
    Row(
        "expr",
        "expr",
        {"formula": "sqrt(v * v2) + 10"},
        formula_with_cupy("min(sqrtf(a * b) + 10.5f, 255.0f)", tolerance=1),
        images=_pair,
    ),
    Row("kernel kuwahara", "kernel", {"file": KUWAHARA}),
]
