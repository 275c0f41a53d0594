"""Which pixels lie in a range of colours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from clvision.core.image import U8, Kind, PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.launch import Scalar
from clvision.core.lazy import np
from clvision.core.lengths import Percent, length
from clvision.core.op import Alpha
from clvision.core.params import Bounded, Given, real

Bounds = tuple[float, ...]


class Tolerance(Bounded[float | Percent]):
    """A difference of values, or a percentage of white."""

    metavar = "X|P%"
    annotation = "float | str"

    def __init__(self, default: float, *, help: str) -> None:
        super().__init__(default, help=help, low=0)

    def convert(self, value: Any) -> float | Percent:
        if isinstance(value, str) and value.endswith("%"):
            return length(value)
        return self.checked(real(value), value)


def held_by(type: PixelType, low: float, high: float) -> tuple[float, float]:
    """The least and the greatest value of `type` from `low` to `high`; reversed if none is."""
    if type.is_float:
        with np.errstate(over="ignore"):
            return float(np.float32(low)), float(np.float32(high))
    low, high = max(low, type.lowest), min(high, type.highest)
    if low > high or math.ceil(low) > math.floor(high):
        return 1, 0
    return math.ceil(low), math.floor(high)


def bounds_for(image: Spec, ranges: Sequence[tuple[float, float]]) -> tuple[Bounds, Bounds]:
    """The low ends and the high ends. Grey must lie in the ranges of red, green and blue."""
    if image.channels < 3 <= len(ranges):
        lows, highs = zip(*ranges[:3], strict=True)
        ranges = [(max(lows), min(highs)), *ranges[3:]]
    lows, highs = zip(*(held_by(image.type, *each) for each in ranges), strict=True)
    return lows, highs


def range_around(
    colour: Sequence[float], tolerance: float | Percent, image: Spec
) -> tuple[Bounds, Bounds]:
    slack = tolerance.value * image.white / 100 if isinstance(tolerance, Percent) else tolerance
    return bounds_for(image, [(value - slack, value + slack) for value in colour])


class InRange(PixelOp):
    """`inside` where each channel that has bounds lies within them, or alpha has none and is 0."""

    alpha = Alpha.CHANNEL
    gives = Kind.MASK
    low: Given[Bounds] = Given()
    high: Given[Bounds] = Given()
    inside: Given[int] = Given()
    outside: Given[int] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        ends = (
            Scalar(image.type, end)
            for ends in (self.low, self.high)
            for end in (*ends, 0, 0, 0)[:4]
        )
        args = *ends, Scalar(U8, self.inside), Scalar(U8, self.outside)
        return PixelFunction(
            "common/in_range.cl", args, {"TESTED": len(self.low)}, all_channels=True
        )
