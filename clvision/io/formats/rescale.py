"""The type for values that a file stores with a slope and an intercept."""

from __future__ import annotations

from collections.abc import Collection

from clvision.core.image import F32, S16, PixelType


def rescaled_type(
    stored: PixelType, limits: tuple[float, float], lines: Collection[tuple[float, float]]
) -> PixelType:
    """`limits` bound the stored values, and `lines` are the slopes and intercepts in use."""
    if all(line == (1, 0) for line in lines):
        return stored
    are_integers = all(float(number).is_integer() for line in lines for number in line)
    ends = [slope * limit + intercept for slope, intercept in lines for limit in limits]
    fits = S16.lowest <= min(ends) and max(ends) <= S16.highest
    return S16 if are_integers and fits and not stored.is_float else F32
