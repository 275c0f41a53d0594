"""The type in which a filter adds up, and how kernels/filters/scale.h turns a sum into a sample."""

from __future__ import annotations

import enum
from typing import NamedTuple

from clvision.core.image import F32, S16, S32, S64, U16, PixelType
from clvision.core.launch import Define, Scalar, Struct

# Below this, a float's product with a reciprocal is less than half a remainder's step off.
_EXACT_PRODUCTS = 2**22


class Division(enum.IntEnum):
    BY_ONE = 0
    BY_CONSTANT = 1
    BY_SHIFT = 2
    BY_RECIPROCAL = 3
    BY_ESTIMATE = 4
    BY_DIVIDING = 5


class Scale(NamedTuple):
    sum: PixelType
    defines: dict[str, Define]
    argument: Struct
    """The kernel's `Scale`."""

    def with_bias(self, bias: int) -> Scale:
        divisor, _, _, reciprocal = self.argument.members
        both = Scalar(self.sum, bias)
        return self._replace(argument=Struct((divisor, both, both, reciprocal)))

    def unscaled(self) -> Scale:
        """For a first pass, which hands its sums on as they are."""
        types: dict[str, Define] = {"SUM": self.sum, "OUT": self.sum}
        return self._replace(defines={**types, "DIVISION": int(Division.BY_ONE), "FITS": True})


def sum_range(type: PixelType, positive: float, negative: float = 0) -> tuple[float, float]:
    """The least and greatest sum, given the totals of the positive and the negative weights."""
    return (
        type.lowest * positive + type.highest * negative,
        type.highest * positive + type.lowest * negative,
    )


def sum_type(low: float, high: float, divisor: int = 1, *, narrow: bool) -> PixelType:
    """The smallest type with room for these sums and their rounding. Only CPUs gain by `narrow`."""
    if narrow and low >= 0 and max(high + divisor // 2, divisor) <= U16.highest:
        return U16
    most = max(-low, high) + divisor
    if narrow and most <= S16.highest:
        return S16
    return S32 if most < 2**30 else S64


def integer_scale(
    out: PixelType,
    sums: tuple[float, float],
    divisor: int,
    truncate: bool,
    *,
    narrow: bool = False,
    built_in: bool = False,
) -> Scale:
    """For exact sums in the range `sums`. With `built_in`, the divisor may cost a build."""
    low, high = sums
    type = sum_type(low, high, divisor, narrow=narrow)
    is_power = divisor.bit_count() == 1
    defines: dict[str, Define] = {}
    operand = divisor
    if divisor == 1:
        division = Division.BY_ONE
    elif out.is_float:
        division = Division.BY_DIVIDING
    elif built_in and (is_power or (low >= 0 and high + divisor <= U16.highest)):
        division, defines["DIVISOR"] = Division.BY_CONSTANT, divisor
    elif is_power:
        division, operand = Division.BY_SHIFT, divisor.bit_length() - 1
    elif max(-low, high) + divisor < _EXACT_PRODUCTS:
        division = Division.BY_RECIPROCAL
    else:
        division = Division.BY_ESTIMATE if out.size <= 2 else Division.BY_DIVIDING
    fits = out.lowest * divisor <= low and high <= out.highest * divisor
    defines |= {"SUM": type, "OUT": out, "DIVISION": int(division), "FITS": fits}
    biases = (0, divisor - 1) if truncate else (divisor // 2,) * 2
    members = (Scalar(type, value) for value in (operand, *biases))
    return Scale(type, defines, Struct((*members, Scalar(F32, 1 / divisor))))


def float_scale(
    out: PixelType, divisor: float = 1, truncate: bool = False, *, fits: bool = False
) -> Scale:
    division = Division.BY_ONE if divisor == 1 else Division.BY_DIVIDING
    defines: dict[str, Define] = {"SUM": F32, "OUT": out, "DIVISION": int(division)}
    defines["FITS"] = fits or out.is_float
    bias = 0.0 if truncate else 0.5
    return Scale(F32, defines, Struct(tuple(Scalar(F32, n) for n in (divisor, bias, bias, 0))))
