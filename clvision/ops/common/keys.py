"""Integers in the order of the samples they stand for; see kernels/statistics/keys.h."""

from __future__ import annotations

from typing import Any

from clvision.core.image import PixelType
from clvision.core.lazy import NDArray, np

INFINITE_KEY = 0x7F800000


def keys_of(values: Any, type: PixelType) -> NDArray:
    if not type.is_float:
        return np.asarray(values, "int64")
    bits = np.asarray(values, "float32").view("int32").astype("int64")
    return np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)


def value_of(key: int, type: PixelType) -> float:
    if not type.is_float:
        return key
    size = float(np.uint32(abs(key)).view("float32"))
    return -size if key < 0 else size
