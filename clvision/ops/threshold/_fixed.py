"""What every threshold gives, and the test against fixed levels."""

from __future__ import annotations

import math
from typing import Any

from clvision.core.colours import CssColour
from clvision.core.image import U8, Kind, PixelType, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.lazy import np
from clvision.core.op import Op
from clvision.core.params import Flag, Integer, Param, Pixel
from clvision.ops.common.ranges import held_by

_PIXEL = Pixel(None, help="")


class Masking(Op):
    """Gives one of two bytes for each pixel."""

    one_channel = True
    gives = Kind.MASK
    true_value = Integer(255, high=255, help="The result where the test holds.")
    false_value = Integer(0, high=255, help="The result elsewhere.")
    invert = Flag(help="Swap the two results.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)

    def outcomes(self) -> tuple[int, int]:
        """What a pixel gets if it passes the test, and if it does not."""
        true, false = self.true_value, self.false_value
        return (false, true) if self.invert else (true, false)

    def outcome_arguments(self) -> tuple[PerChannel, PerChannel]:
        passed, failed = self.outcomes()
        return PerChannel(U8, (passed,)), PerChannel(U8, (failed,))


class Level(Param[Any]):
    """One number, for the luma; or a `PixelValue`, for each channel."""

    metavar = "X|V,V,V|COLOR"
    annotation = "float | str | Sequence[float]"

    def convert(self, value: Any) -> Any:
        values = _PIXEL.convert(value)
        if not all(map(math.isfinite, values)):
            raise ValueError(f"{value} is not a finite number")
        if isinstance(values, CssColour) and values.alpha < 255:
            raise ValueError(f"{value} is not opaque; to test alpha too, give four numbers")
        return values[0] if len(values) == 1 else values

    def canonical(self, value: Any) -> Any:
        return _PIXEL.canonical(value)

    def show(self, value: Any) -> str:
        return _PIXEL.show(value) if isinstance(value, tuple) else str(value)


class Levels(Masking):
    value = Level(None, help="Pixels above this pass.")
    upper = Level(None, help="Pixels from --value to this pass, both included.")


def passing(type: PixelType, value: float, upper: float | None) -> tuple[float, float]:
    """The range of the values that pass, ends included."""
    if upper is not None:
        return value, upper
    if not type.is_float:
        return math.floor(value) + 1, math.inf
    with np.errstate(over="ignore"):
        return float(np.nextafter(np.float32(value), np.float32("inf"))), math.inf


class Fixed(Levels, PixelOp):
    name = "threshold"

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        type = image.type
        ends = (
            PerChannel(type, (end,))
            for end in held_by(type, *passing(type, self.value, self.upper))
        )
        return PixelFunction("threshold/within.cl", (*ends, *self.outcome_arguments()))
