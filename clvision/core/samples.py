"""How arrays of other shapes and types become clvision's. Errors continue "the array ..."."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from clvision.core.image import BY_DTYPE, F32, MAX_CHANNELS, MAX_SIDE, S16, S32, U8, PixelType, Spec
from clvision.core.lazy import NDArray, np


def frames_shape(shape: tuple[int, ...]) -> tuple[int, int, int, int]:
    """(frames, height, width, channels) of an array of two to four axes."""
    if not 2 <= len(shape) <= 4 or 0 in shape:
        raise ValueError(f"has the shape {shape}; an image is (H, W), (H, W, C) or (N, H, W, C)")
    frames, height, width, channels = {2: (1, *shape, 1), 3: (1, *shape), 4: shape}[len(shape)]
    if channels > MAX_CHANNELS:
        raise ValueError(
            f"has {channels} channels, and at most {MAX_CHANNELS} are supported; "
            "a stack of grey frames is (N, H, W, 1)"
        )
    return frames, height, width, channels


def as_frames(array: NDArray) -> NDArray:
    return array.reshape(frames_shape(array.shape))


@cache
def loaded_type(dtype: np.dtype[Any]) -> PixelType:
    widened = {"bool": U8, "int8": S16, "int64": S32, "uint64": S32}
    found = F32 if dtype.kind == "f" else BY_DTYPE.get(dtype.name) or widened.get(dtype.name)
    if found is None:
        raise ValueError(f"holds {dtype} values, which are not pixels")
    return found


def supported(array: NDArray, notice: Callable[[str], None]) -> NDArray:
    """`array` itself if its type is one of ours, else its values in the nearest that is."""
    type = loaded_type(array.dtype)
    if array.dtype == type.dtype:
        return array
    if array.dtype.kind == "b":
        return np.where(array, np.uint8(255), np.uint8(0))
    if array.dtype.kind == "f" and array.itemsize > 4:
        notice("64-bit floats are processed as f32")
    elif array.itemsize == 8 and not type.lowest <= array.min() <= array.max() <= type.highest:
        raise ValueError("holds 64-bit integers that do not fit in s32")
    with np.errstate(over="ignore", invalid="ignore"):
        return array.astype(type.dtype)


def described(pixels: NDArray, alpha: bool = False) -> Spec:
    """Of (height, width, channels) pixels of a supported type."""
    height, width, channels = pixels.shape
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"is {width}x{height}, and a side can be at most {MAX_SIDE}")
    if alpha and channels == 1:
        raise ValueError("has one channel, which cannot be alpha")
    return Spec(width, height, channels, loaded_type(pixels.dtype), alpha)
