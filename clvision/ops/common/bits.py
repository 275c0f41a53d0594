"""Steps that only move samples share their builds among the types of one size."""

from __future__ import annotations

from clvision.core.border import Border
from clvision.core.image import U8, U16, U32, PixelType
from clvision.core.lazy import np


def bits_of(type: PixelType) -> PixelType:
    return {1: U8, 2: U16, 4: U32}[type.size]


def border_as_bits(border: Border) -> Border:
    bits = bits_of(border.type)
    values = np.array(border.values, border.type.dtype).view(bits.dtype)
    return Border(border.mode, tuple(values.tolist()), bits)
