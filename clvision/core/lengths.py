"""Options whose lengths are pixels, or a percentage of a size that the image gives."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from clvision.core.image import MAX_SIDE
from clvision.core.params import Default, Param, integer, parts_of, real

_MAX_PERCENT = 1e6


@dataclass(frozen=True)
class Percent:
    value: float

    def __str__(self) -> str:
        return f"{self.value:.12g}%"


Length = int | Percent


def length(value: Any, low: int = 0, high: int = MAX_SIDE) -> Length:
    """From `20` or `5%`. Raises ValueError."""
    if isinstance(value, Percent):
        return value
    if not (isinstance(value, str) and value.strip().endswith("%")):
        return integer(value, low, high)
    percent = real(value.strip()[:-1])
    if not abs(percent) <= _MAX_PERCENT:
        raise ValueError(f"{value} is not a usable percentage")
    if (low > 0 and percent <= 0) or (low == 0 and percent < 0):
        raise ValueError(f"{value} must be {'above' if low else 'at least'} 0%")
    return Percent(percent)


def lengths(value: Any, low: int = 0) -> tuple[Length, ...]:
    """One or several, with commas between."""
    if isinstance(value, str):
        value = re.split(r"\s*[,;]\s*|\s+", value.strip())
    return tuple(length(each, low) for each in (value if isinstance(value, Iterable) else [value]))


def scaled(side: int, factor: float) -> int:
    """To the nearest pixel. 0.15 × 10 is a half, whatever the float says."""
    return math.floor(round(side * factor, 7) + 0.5)


def pixels(given: Length, reference: int) -> int:
    """A percentage is one of `reference` pixels."""
    return scaled(reference, given.value / 100) if isinstance(given, Percent) else given


def side(given: Length, reference: int) -> int:
    """As `pixels`, and at least 1."""
    return max(pixels(given, reference), 1)


class OneLength(Param[Length | Default]):
    metavar = "N|P%"
    annotation = "int | str"

    def __init__(self, default: Default, *, help: str, low: int = 0, high: int = MAX_SIDE) -> None:
        super().__init__(default, help=help)
        self.low, self.high = low, high

    def convert(self, value: Any) -> Length:
        return length(value, self.low, self.high)


class OpenSize(Param[tuple[Length | None, Length | None] | None]):
    """(width, height), of which one may be left open. One length serves for both."""

    metavar = "N|WxH|Wx|xH"
    annotation = "int | str | tuple[int | str | None, int | str | None]"

    def convert(self, value: Any) -> tuple[Length | None, Length | None]:
        sides = parts_of(value)
        if len(sides) not in (1, 2) or all(each in ("", None) for each in sides):
            raise ValueError(f"{value!r} is not a size such as 640x480, 640x, x480, 640 or 50%")
        width, height = (None if n in ("", None) else length(n, 1) for n in (sides[0], sides[-1]))
        return width, height

    def show(self, value: Any) -> str:
        return "x".join(str(each or "") for each in value)


def size_in(size: tuple[Length | None, Length | None], width: int, height: int) -> tuple[int, int]:
    """In pixels, for an image of `width` and `height`. An open side is the image's."""
    return side(size[0] or width, width), side(size[1] or height, height)


class Factor(Param[float | Default]):
    metavar = "X|P%"
    annotation = "float | str"

    def __init__(
        self, default: Default, *, help: str, high: int = MAX_SIDE, may_be_zero: bool = False
    ) -> None:
        super().__init__(default, help=help)
        self.high, self.may_be_zero = high, may_be_zero

    def convert(self, value: Any) -> float:
        percent = isinstance(value, str) and value.endswith("%")
        factor = real(value[:-1]) / 100 if percent else real(value)
        if not (0 < factor <= self.high or (factor == 0 and self.may_be_zero)):
            low = "0" if self.may_be_zero else "above 0"
            raise ValueError(
                f"{value} is not a factor from {low} to {self.high}, such as 0.5 or 50%"
            )
        return factor
