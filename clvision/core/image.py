"""The description of an image, without its pixels."""

from __future__ import annotations

import enum
import math
from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.region import Rect
from clvision.core.text import counted


class PixelType(NamedTuple):
    """A sample type. Kernels know it by the same name."""

    name: str
    dtype: str
    size: int
    lowest: float
    highest: float

    @property
    def is_float(self) -> bool:
        return self.name == "f32"

    @property
    def is_signed(self) -> bool:
        return self.lowest < 0

    @property
    def white(self) -> float:
        """Full brightness and full opacity."""
        return 1.0 if self.is_float else self.highest

    def holds(self, value: float) -> bool:
        if self.is_float:
            return not math.isfinite(value) or abs(value) <= 3.4028235e38
        return self.lowest <= value <= self.highest and value == int(value)

    def __str__(self) -> str:
        return self.name


U8 = PixelType("u8", "uint8", 1, 0, 2**8 - 1)
U16 = PixelType("u16", "uint16", 2, 0, 2**16 - 1)
S16 = PixelType("s16", "int16", 2, -(2**15), 2**15 - 1)
U32 = PixelType("u32", "uint32", 4, 0, 2**32 - 1)
S32 = PixelType("s32", "int32", 4, -(2**31), 2**31 - 1)
F32 = PixelType("f32", "float32", 4, -math.inf, math.inf)
# For sums and scratch inside an op; no image has these types.
S64 = PixelType("s64", "int64", 8, -(2**63), 2**63 - 1)
U64 = PixelType("u64", "uint64", 8, 0, 2**64 - 1)

ALL_TYPES = (U8, U16, S16, U32, S32, F32)
INTEGER_TYPES = (U8, U16, S16, U32, S32)
FILTER_TYPES = (U8, U16, S16, F32)
BY_NAME = {type.name: type for type in ALL_TYPES}
BY_DTYPE = {type.dtype: type for type in ALL_TYPES}

MAX_CHANNELS = 4
# Kernels count the samples of a row, and rows, in 32 bits, with room for a window's reach.
MAX_SIDE = 2**28
MAX_PIXELS = 4_000_000_000
"""Of an input or a result, unless `--max-pixels` says otherwise."""


class Kind(enum.Enum):
    """What the values mean."""

    PICTURE = "picture"
    MASK = "mask"
    LABELS = "labels"
    INDEXED = "indexed"
    CLASSES = "classes"
    """Computed from labels: only the pixels tell whether they are still labels, or now a mask."""

    @property
    def is_classes(self) -> bool:
        """Whether values name classes, so that one between two others would be invented."""
        return self in (Kind.LABELS, Kind.INDEXED, Kind.CLASSES)


class Spec(NamedTuple):
    """One frame's size, type and meaning."""

    width: int
    height: int
    channels: int
    type: PixelType
    alpha: bool = False
    kind: Kind = Kind.PICTURE
    maximum: int | None = None
    """White, where that is not the type's own: 1023 for 10-bit counts, 255 for f32 made of u8."""
    valid: Rect | None = None
    """The part that `--border undefined` has left, or None for all of it."""
    zoom: tuple[float, float] | None = (1.0, 1.0)
    """Pixels for each of the file's, across and down; None once a warp has lost the scale."""
    turned: bool = False
    """Whether the file's across is now down."""
    profiled: bool = True
    """Whether the values are still colours in the file's ICC profile."""
    white_is_unknown: bool = False
    """For f32 that arithmetic made of integers, whose white may well not be 1."""

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def valid_rect(self) -> Rect:
        return self.rect if self.valid is None else self.valid

    @property
    def white(self) -> float:
        return self.maximum or self.type.white

    @property
    def opaque(self) -> float:
        """Full opacity. For f32 it is 1, whatever the colours' white."""
        return 1.0 if self.type.is_float else self.white

    @property
    def row_bytes(self) -> int:
        return self.width * self.channels * self.type.size

    @property
    def bytes(self) -> int:
        return self.row_bytes * self.height

    def retyped(self, type: PixelType) -> Spec:
        """With values of `type` that no longer answer to a stated maximum."""
        is_unknown = type.is_float and (self.white != 1 or self.white_is_unknown)
        return self._replace(type=type, maximum=None, white_is_unknown=is_unknown)

    def converted(self, type: PixelType) -> Spec:
        """With the same values in `type`. Floats keep the white that they had."""
        if type is self.type:
            return self
        if type.is_float and self.type in (U8, U16):
            return self._replace(type=type, maximum=int(self.white))
        return self.retyped(type)

    def with_own_white(self, type: PixelType) -> Spec:
        """With values from 0 to the white of `type`."""
        return self._replace(type=type, maximum=None, white_is_unknown=False)

    def plane(self, type: PixelType) -> Spec:
        """One channel of `type` with this size: a mask, labels, a response."""
        return self.with_own_white(type)._replace(channels=1, alpha=False, profiled=False)

    def sized(self, width: int, height: int) -> Spec:
        """With another size, all of it valid, at the same scale."""
        return self._replace(width=width, height=height, valid=None)

    def zoomed(self, across: float, down: float) -> Spec:
        zoom = self.zoom and (self.zoom[0] * across, self.zoom[1] * down)
        return self._replace(zoom=zoom)

    def transposed(self) -> Spec:
        zoom = self.zoom and (self.zoom[1], self.zoom[0])
        return self.sized(self.height, self.width)._replace(zoom=zoom, turned=not self.turned)

    def valid_in(self, valid: Rect) -> Spec:
        return self._replace(valid=None if valid == self.rect else valid)

    def per_channel(self, values: tuple[float, ...], option: str) -> tuple[float, ...]:
        """An option's one value, or one a channel, as one a channel."""
        if len(values) not in (1, self.channels):
            raise ImageError(
                f"{option} has {len(values)} numbers but the image has "
                f"{counted(self.channels, 'channel')}; give one number, or one a channel"
            )
        return values * (self.channels // len(values))

    def pixel(self, values: tuple[float, ...], option: str) -> tuple[float, ...]:
        """As `per_channel`, for values that the image's type must hold."""
        for value in values:
            if not self.type.holds(value):
                raise ImageError(
                    f"{option} {value:g} is not a {self.type} value; "
                    f"give an integer from {self.type.lowest} to {self.type.highest}"
                    if not self.type.is_float
                    else f"{option} {value:g} is too large for f32"
                )
        return self.per_channel(values, option)

    def __str__(self) -> str:
        channels = "" if self.channels == 1 else f"x{self.channels}"
        return f"{self.width}x{self.height} {self.type}{channels}"
