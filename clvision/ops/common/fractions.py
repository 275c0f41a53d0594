"""Options whose numbers are kept as fractions, so that 0.1 and 1/255 are exact."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar

from clvision.core.colours import CssColour, colour_in
from clvision.core.numbers import number
from clvision.core.params import Bounded, Param, real, reals

Default = TypeVar("Default")
Exact = Fraction | float
"""Only infinities and NaN stay floats."""

HALF = Fraction(1, 2)
ONE = Fraction(1)
ZERO = Fraction(0)
# A float that needs more digits than this was computed, and not typed.
_TYPED_DIGITS = 12


@lru_cache(maxsize=256)
def _meant_by(value: float) -> Fraction:
    """The decimal that was typed, or else a simple fraction that rounds to `value`."""
    typed = f"{value:.{_TYPED_DIGITS}g}"
    if float(typed) == value:
        return Fraction(typed)
    limit = 1
    while float(simple := Fraction(value).limit_denominator(limit)) != value:
        limit *= 16
    return simple


def exact(value: Any) -> Exact:
    """From a number, or from text such as 0.1, 1/255 or 0xF0."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, str) and re.fullmatch(r"\s*0[xX][\da-fA-F]+\s*", value):
        return Fraction(int(value, 16))
    if isinstance(value, str) and "/" in value:
        above, below = (exact(number(part)) for part in value.split("/", 1))
        if not below:
            raise ValueError(f"{value} divides by 0")
        return above / below
    found = real(value)
    if isinstance(found, int):
        return Fraction(found)
    return _meant_by(found) if math.isfinite(found) else found


def _checked(value: Any) -> Exact:
    found = exact(value)
    if isinstance(found, Fraction) and abs(found) > 3.4028235e38:
        raise ValueError(f"{value} is too large for any type")
    return found


def shown(value: Exact) -> str:
    """As a decimal if a short one is exact, else as a fraction."""
    decimal = f"{float(value):.{_TYPED_DIGITS}g}"
    return decimal if isinstance(value, float) or Fraction(decimal) == value else str(value)


class Ratio(Bounded[Fraction | Default]):
    metavar = "X|N/D"
    annotation = "float | str"

    def __init__(self, default: Default, *, help: str, **bounds: Any) -> None:
        super().__init__(default, help=help, **bounds)

    def convert(self, value: Any) -> Fraction:
        found = _checked(value)
        self.checked(float(found), value)
        return Fraction(found)

    def show(self, value: Any) -> str:
        return shown(value)


class Constants(Param[tuple[Exact, ...] | None]):
    """One number, one a channel, or a colour."""

    metavar = "COLOR|V[,V...]"
    annotation = "float | str | Sequence[float]"

    def __init__(self, *, help: str) -> None:
        super().__init__(None, help=help)

    def convert(self, value: Any) -> tuple[Exact, ...]:
        if colour := colour_in(value):
            return colour
        if isinstance(value, str):
            value = value.split(",") if re.search("[/xX]", value) else reals(value)
        values = tuple(map(_checked, value if isinstance(value, Iterable) else [value]))
        if not 1 <= len(values) <= 4:
            raise ValueError("give one number, or one a channel")
        return values

    def canonical(self, value: Any) -> Any:
        return str(value) if isinstance(value, CssColour) else value

    def show(self, value: Any) -> str:
        return str(value) if isinstance(value, CssColour) else ",".join(map(shown, value))
