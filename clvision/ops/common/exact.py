"""Picks the cheapest kernel that gives an integer formula's exact result.

A formula is (term × weight + b × other_weight + offset) / divisor, rounded down, where the term is
made of the samples a and b. The range of the numerator decides how wide the lanes have to be.
"""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import F32, S16, S32, S64, U8, U16, U32, U64, PixelType
from clvision.core.kinds import PerChannel, PixelFunction
from clvision.core.launch import Define, Scalar
from clvision.core.sizes import ceil_div
from clvision.ops.common.fractions import HALF

_UNSIGNED = {1: U8, 2: U16, 4: U32, 8: U64}
_WORK_TYPES = (U16, S16, U32, S32, U64, S64)
# Below this, an f32 estimate of the quotient is less than a half out.
_ESTIMABLE = 1 << 19
# Below this, a numerator's f32 error is less than half of one, or for a quotient a quarter.
_CERTAIN = 1 << 20
_CERTAIN_QUOTIENT = 1 << 18
_LARGEST_WEIGHT = 1 << 62


class Term(enum.IntEnum):
    """In the order of the numbers in kernels/arithmetic/term.h."""

    FIRST = 0
    SUM = 1
    DIFFERENCE = 2
    PRODUCT = 3
    MIX = 4
    """The first sample, beside which the second has a weight of its own."""
    QUOTIENT = 5
    """The first sample, with the second as a factor of the divisor."""


class Linear(NamedTuple):
    """One channel's real result: term × weight + b × other_weight + offset."""

    weight: Fraction
    other_weight: Fraction = Fraction(0)
    offset: Fraction = Fraction(0)


class Formula(NamedTuple):
    term: Term
    channels: tuple[Linear, ...]
    first: PixelType
    second: PixelType
    result: PixelType
    truncates: bool = False
    wraps: bool = False
    absolute: bool = False
    """Whether the result's sign is dropped. Only for integer weights."""


class _Integers(NamedTuple):
    """A `Linear` over one divisor, with the rounding in its offset."""

    weight: int
    other_weight: int
    offset: int
    negative_extra: int
    """What a negative numerator gains, so that it goes towards zero or mirrors."""
    divisor: int


@lru_cache(maxsize=256)
def exact_function(formula: Formula) -> PixelFunction:
    function = None
    if formula.term is not Term.QUOTIENT:
        divisor = math.lcm(*map(_divisor, formula.channels))
        function = _narrow(formula, [_integers(formula, one, divisor) for one in formula.channels])
    return function or _general(
        formula, [_integers(formula, one, _divisor(one)) for one in formula.channels]
    )


def _divisor(linear: Linear) -> int:
    return math.lcm(linear.weight.denominator, linear.other_weight.denominator)


def _integers(formula: Formula, linear: Linear, divisor: int) -> _Integers:
    half = 0 if formula.truncates or formula.term is Term.QUOTIENT else HALF
    offset = math.floor((linear.offset + half) * divisor)
    if formula.absolute:
        extra = offset + math.floor(half - linear.offset)
    else:
        extra = math.ceil(linear.offset * divisor) - offset + divisor - 1
    weights = int(linear.weight * divisor), int(linear.other_weight * divisor)
    return _Integers(*weights, offset, extra, divisor)


def _term_range(formula: Formula) -> tuple[int, int]:
    ends = [
        {Term.SUM: a + b, Term.DIFFERENCE: a - b, Term.PRODUCT: a * b}.get(formula.term, a)
        for a in (formula.first.lowest, formula.first.highest)
        for b in (formula.second.lowest, formula.second.highest)
    ]
    return int(min(ends)), int(max(ends))


def _numerator_range(formula: Formula, channels: Sequence[_Integers]) -> tuple[int, int]:
    ends = [
        term * one.weight + int(b) * one.other_weight + one.offset
        for one in channels
        for term in _term_range(formula)
        for b in (formula.second.lowest, formula.second.highest)
    ]
    if formula.absolute:
        ends += [1 - min(ends), -1 - max(ends)]
    return min(ends), max(ends)


def _narrow(formula: Formula, channels: list[_Integers]) -> PixelFunction | None:
    """The kernel that needs no estimate, if some lane type has room for the numerator."""
    divisor = channels[0].divisor
    low, high = _numerator_range(formula, channels)
    # Without a sign in the result, a negative one saturates however it is rounded.
    keeps_negatives = formula.result.is_signed or formula.wraps
    toward_zero = formula.truncates and low < 0 and keeps_negatives and not formula.absolute

    def function(
        work: PixelType, weights: list[_Integers], shift: int, by: int = 0
    ) -> PixelFunction:
        ring = _UNSIGNED[work.size]
        defines = _defines(formula)
        defines |= {
            "WORK": work,
            "RING": ring,
            "WEIGHTED": any(one.weight != 1 for one in weights),
            "TOWARD_ZERO": toward_zero,
            "ABSOLUTE": formula.absolute,
            "SHIFTS": shift > 0,
            "DIVIDES": by > 0,
        }
        columns = _columns(ring, weights)[:4]
        return PixelFunction("arithmetic/narrow.cl", (*columns, Scalar(ring, by), shift), defines)

    if divisor == 1 and formula.wraps and not (toward_zero or formula.absolute):
        return function(_UNSIGNED[formula.result.size], channels, 0)
    if divisor.bit_count() == 1:
        work = next((type for type in _WORK_TYPES if _has_room(type, low, high, divisor)), None)
        return work and function(work, channels, divisor.bit_length() - 1)
    for work in (U16, S16, U32, S32):
        if work is U32 and (fixed := _fixed_point(formula, channels)):
            return function(work, *fixed)
        if work is U32 and _certain(formula, channels):
            return None
        shift = divisor.bit_length() - 1
        unit = 1 << 8 * work.size + shift
        reciprocal = ceil_div(unit, divisor)
        exact = max(high, -low) * (reciprocal * divisor - unit) < unit
        if exact and _has_room(work, low, high, divisor):
            return function(work, channels, shift, reciprocal)
    if _has_room(S64, low, high, divisor) and not _estimable(formula):
        return function(S64, channels, 0, divisor)
    return None


def _has_room(work: PixelType, *numbers: int) -> bool:
    return work.lowest <= min(numbers) and max(numbers) <= work.highest


def _fixed_point(formula: Formula, channels: list[_Integers]) -> tuple[list[_Integers], int] | None:
    """Weights over a power of two that give the same quotients in u32, and that power."""
    divisor = channels[0].divisor
    low, high = _numerator_range(formula, channels)
    shift = 32 - max(high // divisor, 1).bit_length()
    if min(low, shift, _term_range(formula)[0], formula.second.lowest) < 0:
        return None
    scaled, errors = [], []
    for one in channels:
        weights = [ceil_div(weight << shift, divisor) for weight in one[:3]]
        excess = [new * divisor - (old << shift) for new, old in zip(weights, one, strict=False)]
        scaled.append(_Integers(weights[0], weights[1], weights[2], 0, 1 << shift))
        errors.append(_Integers(excess[0], excess[1], excess[2], 0, 1))
    exact = _numerator_range(formula, errors)[1] < 1 << shift
    if not exact and formula.term is Term.FIRST and formula.first is U8:
        # That bound allows for the worst remainder, which so few samples seldom reach.
        exact = all(
            a * new.weight + new.offset >> shift == (a * old.weight + old.offset) // divisor
            for new, old in zip(scaled, channels, strict=True)
            for a in range(256)
        )
    return (scaled, shift) if exact else None


def _general(formula: Formula, channels: list[_Integers]) -> PixelFunction:
    """The kernels for any divisor: an f32 estimate, or else 128-bit long division."""
    if any(abs(number) >= _LARGEST_WEIGHT for one in channels for number in one):
        raise ImageError(
            "the scale or value is too large or too fine for exact integer arithmetic; "
            "give fewer digits, or use --to f32"
        )
    defines = _defines(formula) | {"TOWARD_ZERO": formula.truncates}
    divisor = max(one.divisor for one in channels)
    divides = divisor > 1
    if formula.term is Term.QUOTIENT:
        divisor *= int(formula.second.highest) + 1
    if divisor >= _LARGEST_WEIGHT or not _estimable(formula):
        return PixelFunction("arithmetic/wide.cl", _columns(U64, channels), defines)
    certain = _certain(formula, channels)
    work, ring = (S32, U32) if divisor < 1 << 30 else (S64, U64)
    defines |= {"WORK": work, "RING": ring, "CERTAIN": certain, "DIVIDES": divides}
    signed_divisor = formula.term is Term.QUOTIENT and formula.second.is_signed
    defines["NEGATIVES"] = signed_divisor or _numerator_range(formula, channels)[0] < 0
    columns = zip(*(_estimate(formula, one, certain) for one in channels), strict=True)
    reals = (PerChannel(F32, column) for column in columns)
    return PixelFunction("arithmetic/estimated.cl", (*_columns(ring, channels), *reals), defines)


def _estimate(formula: Formula, one: _Integers, certain: bool) -> tuple[float, float, float]:
    """The weights and the offset as floats. If `certain`, no estimate lies near a half."""
    if formula.term is Term.QUOTIENT:
        offset = 0.25 / one.divisor if certain else 0 if formula.truncates else 0.5
    else:
        offset = (one.offset + 0.5) / one.divisor - 0.5 if certain else one.offset / one.divisor
    return one.weight / one.divisor, one.other_weight / one.divisor, offset


def _magnitude(formula: Formula, term: int, one: Linear | _Integers) -> float:
    second = max(formula.second.highest, -formula.second.lowest)
    weight, other_weight, offset = (abs(float(number)) for number in one[:3])
    return term * weight + second * other_weight + offset


def _estimable(formula: Formula) -> bool:
    """Whether f32 comes within a half of every result that does not saturate anyway."""
    if formula.first.size > 2 or formula.second.size > 2:
        return False
    saturates = formula.result.size <= 2 and not formula.wraps
    term = 0 if saturates else max(map(abs, _term_range(formula)))
    return all(_magnitude(formula, term, one) < _ESTIMABLE for one in formula.channels)


def _certain(formula: Formula, channels: list[_Integers]) -> bool:
    """Whether an f32 estimate needs no check of the remainder."""
    quotient = formula.term is Term.QUOTIENT
    if formula.truncates or (quotient and formula.second.is_signed) or not _estimable(formula):
        return False
    term, limit = max(map(abs, _term_range(formula))), _CERTAIN_QUOTIENT if quotient else _CERTAIN
    return all(_magnitude(formula, term, one) + one.divisor < limit for one in channels)


def _defines(formula: Formula) -> dict[str, Define]:
    return {"TERM": int(formula.term), "WRAPS": formula.wraps}


def _columns(ring: PixelType, channels: list[_Integers]) -> tuple[PerChannel, ...]:
    modulus = 1 << 8 * ring.size
    columns = zip(*channels, strict=True)
    return tuple(PerChannel(ring, tuple(n % modulus for n in column)) for column in columns)
