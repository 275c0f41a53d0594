"""What a format's reader gives, and what readers share.

A reader raises ValueError with the cause; `reading` adds the file's name.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from clvision.core import samples
from clvision.core.frame import Frame
from clvision.core.image import F32, S16, PixelType, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.text import counted
from clvision.io.options import ReadOptions
from clvision.io.storage.source import check_memory

_ANY_CANVAS, _MAX_UNDRAWN = 1 << 25, 64


class Stored(NamedTuple):
    """A frame as its file has it."""

    frame: Frame
    orientation: int = 1
    lossy: bool = False
    model: str | None = None
    """How the file stores colour, if not as grey or RGB: palette, CMYK or Lab."""
    profile: bytes | None = None
    """The file's ICC profile, if reading has applied it."""


def check_pixels(width: int, height: int, most: int) -> None:
    if width < 1 or height < 1:
        raise ValueError(f"its size is {width}x{height}")
    if width * height > most:
        raise ValueError(
            f"it is {width}x{height}, which is over the limit of {most} pixels; "
            "raise --max-pixels if that is no mistake"
        )


def check_canvas(width: int, height: int, drawn: int) -> None:
    """An animation's canvas costs its file nothing, so a few bytes could claim all the memory.

    `drawn` counts the pixels of all its frames' own rectangles.
    """
    if width * height > max(_ANY_CANVAS, _MAX_UNDRAWN * drawn):
        raise ValueError(f"it claims to be {width}x{height}, but has only {drawn} pixels to show")


def decoded_once(spec: Spec, decode: Callable[[], NDArray], *, repeatable: bool = False) -> Frame:
    """A frame that is decoded when any of it is first asked for, and kept.

    If `decode` is `repeatable`, the frame can `forget` its pixels.
    """
    lock = threading.Lock()
    pixels: list[NDArray] = []

    def read(box: Rect) -> NDArray:
        with lock:
            if not pixels:
                # The decoder's own buffers, or a result beside it, take as much again.
                check_memory(2 * spec.bytes)
                pixels.append(decode().reshape(spec.height, spec.width, spec.channels))
            return pixels[0][box.slices]

    frame = Frame(spec, read)
    if repeatable:
        frame.forget = pixels.clear
    return frame


def chosen_series(count: int, options: ReadOptions) -> range:
    if options.series is None:
        if count > 1:
            options.notice(f"its {count} series are read one after another; --series N picks one")
        return range(count)
    if options.series >= count:
        raise ValueError(
            f"--series {options.series} is not there: it has {counted(count, 'image')}, from 0"
        )
    return range(options.series, options.series + 1)


def chosen_level(count: int, options: ReadOptions) -> int:
    if options.level >= count:
        raise ValueError(
            f"--level {options.level} is not there: it has {counted(count, 'level')}, from 0"
        )
    return options.level


def loaded_type(dtype: np.dtype[Any]) -> PixelType:
    try:
        return samples.loaded_type(dtype)
    except ValueError as error:
        raise ValueError(f"it {error}") from None


def loaded_samples(stored: NDArray, options: ReadOptions) -> NDArray:
    """In their `loaded_type`."""
    try:
        return samples.supported(stored, options.notice)
    except ValueError as error:
        raise ValueError(f"it {error}") from None


def stated_maximum(bits: int) -> int | None:
    """Of unsigned samples that fill only a part of 16 bits."""
    return (1 << bits) - 1 if 8 < bits < 16 else None


def rescaled_type(
    stored: PixelType, limits: tuple[float, float], lines: Collection[tuple[float, float]]
) -> PixelType:
    """For values that a file stores with a slope and an intercept.

    `limits` bound the stored values, and `lines` are the slopes and intercepts in use.
    """
    if all(line == (1, 0) for line in lines):
        return stored
    are_integers = all(float(number).is_integer() for line in lines for number in line)
    ends = [slope * limit + intercept for slope, intercept in lines for limit in limits]
    fits = S16.lowest <= min(ends) and max(ends) <= S16.highest
    return S16 if are_integers and fits and not stored.is_float else F32
