"""The description of an image, without its pixels."""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from clvision.core.axes import Stack
from clvision.core.colours import BLACK, TRANSPARENT, CssColour, PixelValue
from clvision.core.description import Colour, Grid, Pair, Scale, Tags
from clvision.core.errors import ImageError
from clvision.core.lazy import np
from clvision.core.region import Rect
from clvision.core.text import counted

Item = TypeVar("Item")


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

    # Enum's own hashes the name, in Python. Each call from the API looks a kind up twice.
    __hash__ = object.__hash__

    @property
    def is_classes(self) -> bool:
        """Whether values name classes, so that one between two others would be invented."""
        return self in (Kind.LABELS, Kind.INDEXED, Kind.CLASSES)


class Spec(NamedTuple):
    """A frame's or a volume's description: all that its values mean. Each `infer` transforms it."""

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
    white_is_unknown: bool = False
    """For f32 that arithmetic made of integers, whose white may well not be 1."""
    nodata: float | None = None
    """The value that marks a pixel as missing."""
    colour: Colour | None = None
    palette: bytes | None = None
    """RGBA entries, under `--indexed`."""
    grid: Grid = Grid()
    stack: Stack | None = None
    tags: Tags = Tags()
    from_palette: bool = False
    """Whether its file is a still with a palette, as masks of classes often are."""
    quantized: bool = False
    """Whether it is to be stored with a palette, if it still has few enough colours."""
    drafted_from: tuple[int, int] | None = None
    """Its width and height in the file, if it was decoded smaller for the step that is next."""
    file_name: str = ""
    """Set only for a step that shows it, and by a reader that is given several files."""
    slice_height: int = 0
    """Of a volume, whose slices lie one below the other and make up `height`; otherwise 0."""

    @property
    def depth(self) -> int:
        """The number of a volume's slices."""
        return self.height // (self.slice_height or self.height)

    @property
    def sides(self) -> tuple[int, ...]:
        """The width and the height, and a volume's depth."""
        if self.slice_height:
            return self.width, self.slice_height, self.depth
        return self.width, self.height

    @property
    def size_text(self) -> str:
        return "x".join(map(str, self.sides))

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def form(self) -> tuple[object, ...]:
        """All that may decide which operations a step is made of, except the size."""
        values = self.type.name, self.maximum, self.white_is_unknown
        is_slice = self.stack is not None and self.length("z") > 1
        is_on_map = self.grid.georeference is not None
        meaning = self.palette, self.from_palette, self.nodata, is_slice, is_on_map
        # Volumes have no `size_key`, so two share a plan only if all but their places agree.
        volume = self.slice_height and (self._replace(stack=None), self.z_scale)
        return self.channels, self.alpha, self.kind, self.valid, values, meaning, volume

    @property
    def z_scale(self) -> Scale | None:
        return self.stack.axis("z").scale if self.stack else None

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

    @property
    def channel_names(self) -> tuple[str, ...]:
        """Of all the image's channels, whether they are planes or interleaved; or none."""
        if not self.stack:
            return ()
        axis = self.stack.axis("c")
        return axis.labels if len(axis.labels) == axis.length * self.channels else ()

    @property
    def interleaved_volumes(self) -> int:
        """How many volumes, such as its channels, take turns slice by slice in the file."""
        if not (self.slice_height and self.stack):
            return 1
        faster = itertools.takewhile(lambda axis: axis.name != "z", self.stack.axes)
        return math.prod(axis.length for axis in faster) if self.depth > 1 else 1

    @property
    def bands_to_come(self) -> int:
        """Of a raster with many bands: how many of them follow this one. They share its page."""
        if not self.stack or self.stack.style != "bands":
            return 0
        return self.length("c") - 1 - self.stack.axis("c").position

    def length(self, axis: str) -> int:
        """The number of planes along c, z or t."""
        return self.stack.axis(axis).length if self.stack else 1

    def with_nodata(self, value: float) -> Spec:
        """Raises ValueError if no sample can have that value."""
        if self.type.is_float and math.isnan(value):
            value = math.nan  # one object, so that descriptions compare equal
        elif self.type.is_float:
            with np.errstate(over="ignore"):
                value = float(np.float32(value))
        elif not self.type.holds(value):
            raise ValueError(f"{value:g} is not a {self.type} value")
        return self._replace(nodata=value)

    def without_display_ranges(self) -> Spec:
        """For values on another scale. The channels keep their colours."""
        if not (self.stack and (displays := self.stack.axis("c").displays)):
            return self
        displays = tuple(display._replace(range=None) for display in displays)
        return self._replace(stack=self.stack.changed("c", displays=displays))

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
        return self.with_own_white(type)._replace(channels=1, alpha=False, colour=None)

    def as_rgb(self) -> Spec:
        """An 8-bit colour picture of this image."""
        colour = self.colour if self.channels - self.alpha == 3 else None
        picture = self.plane(U8)._replace(channels=3, kind=Kind.PICTURE, colour=colour)
        return picture._replace(valid=None, nodata=None)

    def sized(self, width: int, height: int) -> Spec:
        """With another size, all of it valid, at the same scale."""
        return self._replace(width=width, height=height, valid=None)

    def rows(self, top: int, bottom: int) -> Rect:
        return Rect(0, top, self.width, bottom - top)

    def resampled(self, width: int, height: int, first: Pair, step: Pair = (1, 1)) -> Spec:
        """With another size, whose pixel (x, y) lies at `first` + (x, y) × `step` of this one."""
        grid = self.grid.resampled(first, step)
        return self._replace(width=width, height=height, valid=None, grid=grid, drafted_from=None)

    def slices(self, front: int, back: int) -> Rect:
        """The rows of a volume's slices from `front` up to `back`."""
        return self.rows(front * self.slice_height, back * self.slice_height)

    def one_slice(self) -> Spec:
        """A volume's slice, as a flat image."""
        return self._replace(height=self.slice_height, slice_height=0)

    def stacked(self, depth: int) -> Spec:
        """A volume of so many slices like this flat image."""
        return self._replace(height=self.height * depth, slice_height=self.height)

    def resampled_volume(
        self, sides: Sequence[int], first: Sequence[float], step: Sequence[float]
    ) -> Spec:
        """As `resampled`, along x, y and z."""
        flat = self.one_slice().resampled(
            sides[0], sides[1], (first[0], first[1]), (step[0], step[1])
        )
        if self.stack and (scale := self.z_scale):
            scale = scale.starting_at(first[2]).every(step[2])
            flat = flat._replace(stack=self.stack.changed("z", scale=scale))
        return flat.stacked(sides[2])

    def cropped(self, box: Rect) -> Spec:
        return self.resampled(box.width, box.height, (box.left, box.top))

    def resized(self, width: int, height: int) -> Spec:
        """With another number of pixels between the same edges."""
        across, down = self.width / width, self.height / height
        return self.resampled(width, height, ((across - 1) / 2, (down - 1) / 2), (across, down))

    def mirrored(self, across: bool, down: bool) -> Spec:
        first = self.width - 1 if across else 0, self.height - 1 if down else 0
        step = -1 if across else 1, -1 if down else 1
        return self.resampled(self.width, self.height, first, step)

    def transposed(self) -> Spec:
        return self.sized(self.height, self.width)._replace(grid=self.grid.transposed())

    def in_place_of(self, other: Spec) -> Spec:
        """With all that `other` has from its file, but for what its values mean."""
        return self._replace(grid=other.grid, stack=other.stack, tags=other.tags)

    def valid_in(self, valid: Rect) -> Spec:
        return self._replace(valid=None if valid == self.rect else valid)

    def per_channel(self, values: PixelValue, option: str) -> tuple[float, ...]:
        """An option's colour, one value, or one a channel, as one a channel."""
        if isinstance(values, CssColour):
            return self._class_of(values, option) if self.kind.is_classes else self._scaled(values)
        if len(values) not in (1, self.channels):
            raise ImageError(
                f"{option} has {len(values)} numbers but the image has "
                f"{counted(self.channels, 'channel')}; give one number, or one a channel"
            )
        return values * (self.channels // len(values))

    def _scaled(self, colour: CssColour) -> tuple[float, ...]:
        parts = colour[:3] if self.channels > 2 else (colour.luma,)
        values = [part * self.white / 255 for part in parts]
        values += [colour.alpha * self.opaque / 255] * (self.channels - len(parts))
        return tuple(value if self.type.is_float else math.floor(value + 0.5) for value in values)

    def _class_of(self, colour: CssColour, option: str) -> tuple[float, ...]:
        palette = (self.palette if self.kind is Kind.INDEXED else None) or b""
        if not palette and colour in (BLACK, TRANSPARENT):
            return (0,) * self.channels
        for start in range(0, len(palette), 4):
            entry = CssColour(*palette[start : start + 4])
            if entry == colour or entry.alpha == colour.alpha == 0:
                return (start // 4,)
        cause = "the palette has no such colour" if palette else "labels have no colours"
        raise ImageError(f"{option} {colour}: {cause}; give the class's number")

    def pixel(self, values: PixelValue, option: str) -> tuple[float, ...]:
        """As `per_channel`, for values that the image's type must hold."""
        for value in () if isinstance(values, CssColour) else values:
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
        return f"{self.size_text} {self.type}{channels}"


def by_picture(items: Iterable[Item], spec: Callable[[Item], Spec]) -> Iterator[list[Item]]:
    """Each frame alone, but a raster's bands together."""
    bands: list[Item] = []
    for item in items:
        if bands and spec(item).bands_to_come >= spec(bands[-1]).bands_to_come:
            yield bands
            bands = []
        bands.append(item)
        if not spec(item).bands_to_come:
            yield bands
            bands = []
    if bands:
        yield bands
