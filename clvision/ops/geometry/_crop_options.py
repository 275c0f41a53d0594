"""The ways to tell `crop` what to keep."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from clvision.core.image import Spec
from clvision.core.lengths import Length, Percent, length, pixels, side
from clvision.core.params import Param, Region
from clvision.core.region import Rect
from clvision.ops.common.fractions import Ratio


class Aspect(Ratio[None]):
    """Width over height."""

    metavar = "W:H"
    annotation = "float | str | tuple[float, float]"

    def convert(self, value: Any) -> Fraction:
        text = ":".join(map(str, value)) if isinstance(value, tuple | list) else value
        try:
            return super().convert(re.sub("[:xX×]", "/", text) if isinstance(text, str) else text)
        except ValueError:
            raise ValueError(f"{value!r} is not an aspect ratio such as 16:9 or 1.5") from None

    def show(self, value: Any) -> str:
        return f"{value.numerator}:{value.denominator}"


class RelativeRect(NamedTuple):
    """A region of which some lengths are percentages."""

    left: Length
    top: Length
    width: Length
    height: Length

    def __str__(self) -> str:
        return f"{self.width}x{self.height}+{self.left}+{self.top}"

    def of(self, image: Spec) -> Rect:
        left, width = span_in(self.left, self.width, image.width)
        top, height = span_in(self.top, self.height, image.height)
        return Rect(left, top, width, height)


def span_in(start: Length, size: Length, extent: int) -> tuple[int, int]:
    """Where both are percentages, the far edge is rounded, so that 50%+50% ends with the image."""
    first = pixels(start, extent)
    if isinstance(start, Percent) and isinstance(size, Percent):
        first = min(first, extent - 1) if start.value < 100 else first
        return first, max(pixels(Percent(start.value + size.value), extent) - first, 1)
    return first, side(size, extent)


class Block(NamedTuple):
    """A region of some of a volume's slices."""

    region: Rect | RelativeRect
    front: Length
    depth: Length

    def __str__(self) -> str:
        size, place = str(self.region).split("+", 1)
        return f"{size}x{self.depth}+{place}+{self.front}"


class CropRegion(Param[Rect | RelativeRect | Block | None]):
    metavar = Region.metavar
    annotation = "str | tuple[int | str, ...]"

    def convert(self, value: Any) -> Rect | RelativeRect | Block:
        if isinstance(value, str):
            found = re.fullmatch(r"(.+)[xX×](.+)[xX×](.+)\+(.+)\+(.+)\+(.+)", value)
            sides = found.group(4, 5, 6, 1, 2, 3) if found else ()
        else:
            sides = tuple(value) if isinstance(value, Sequence) else ()
        if len(sides) != 6:
            return self._flat(value)
        left, top, front, width, height, depth = sides
        return Block(self._flat((left, top, width, height)), length(front), length(depth, 1))

    def has_depth(self, value: Any) -> bool:
        return isinstance(value, Block)

    def _flat(self, value: Any) -> Rect | RelativeRect:
        if "%" not in str(value):
            return Region(None, help="").convert(value)
        found = (
            re.fullmatch(r"(.+)[xX×](.+)\+(.+)\+(.+)", value) if isinstance(value, str) else None
        )
        sides = found.group(3, 4, 1, 2) if found else value
        if isinstance(sides, str) or len(sides) != 4:
            raise ValueError(f"{value!r} is not a region such as 50%x50%+25%+0")
        return RelativeRect(*(length(each, n // 2) for n, each in enumerate(sides)))
