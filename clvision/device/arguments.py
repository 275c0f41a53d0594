"""Kernel arguments, in the layouts of kernels/lib/view.h and border.h."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import lru_cache

from clvision.core.border import KERNEL_MODES, Border
from clvision.core.image import PixelType
from clvision.core.launch import Argument, Scalar, Struct
from clvision.core.lazy import np
from clvision.core.view import Array, View
from clvision.device.loader import cl

_LAYOUT = struct.Struct("=8q").pack
_S32 = struct.Struct("=i").pack
_CODES = {"u8": "B", "u16": "H", "s16": "h", "u32": "I", "s32": "i", "u64": "Q", "s64": "q"}


def _f32(value: float) -> bytes:
    try:
        return struct.pack("=f", value)
    except OverflowError:
        return np.float32(np.inf if value > 0 else -np.inf).tobytes()


def _scalar(type: PixelType, value: float) -> bytes:
    return _f32(value) if type.is_float else struct.pack("=" + _CODES[type.name], int(value))


@lru_cache(maxsize=64)
def _rule(mode: str) -> bytes:
    return struct.pack("=i12x", KERNEL_MODES.index(mode))


def _border(border: Border) -> bytes:
    data = _rule(border.mode)
    for value in border.values:
        data += _f32(value) if border.type.is_float else struct.pack("=I", int(value) & 0xFFFFFFFF)
    return data.ljust(32, b"\0")


@lru_cache(maxsize=256)
def _struct(value: Struct) -> tuple[bytes, int]:
    """Its bytes as C lays them out, and its alignment."""
    data, widest = b"", 1
    for member in value.members:
        if isinstance(member, Struct):
            part, alignment = _struct(member)
        else:
            part, alignment = _scalar(*member), member.type.size
        data += bytes(-len(data) % alignment) + part
        widest = max(widest, alignment)
    return data + bytes(-len(data) % widest), widest


def encode(args: Sequence[Argument]) -> list[cl.Buffer | bytes]:
    encoded: list[cl.Buffer | bytes] = []
    for arg in args:
        if type(arg) is int:
            encoded.append(_S32(arg))
        elif type(arg) is Array:
            encoded.append(arg.memory.block.buffer)
        elif type(arg) is View:
            spec = arg.spec
            counts = spec.channels | arg.frames << 8
            layout = _LAYOUT(arg.offset, *arg.strides, spec.width, spec.height, counts)
            encoded += (arg.memory.block.buffer, layout)
        elif isinstance(arg, Border):
            encoded.append(_border(arg))
        elif isinstance(arg, Scalar):
            encoded.append(_scalar(*arg))
        elif isinstance(arg, Struct):
            encoded.append(_struct(arg)[0])
        elif isinstance(arg, int | np.integer):
            encoded.append(_S32(arg))
        else:
            encoded.append(_f32(arg))  # type: ignore[arg-type]
    return encoded
