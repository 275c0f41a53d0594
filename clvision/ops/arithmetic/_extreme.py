"""What `min` and `max` share."""

import math
from fractions import Fraction
from typing import ClassVar

from clvision.core.image import F32, PixelType, Spec
from clvision.core.kinds import PerChannel, PixelFunction
from clvision.core.launch import Define
from clvision.ops.arithmetic._binary import BinaryOp
from clvision.ops.common.fractions import HALF, Exact
from clvision.ops.common.retyping import Retyping


class Extreme(BinaryOp, Retyping):
    largest: ClassVar[bool]

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        defines: dict[str, Define] = {"EXTREME": "MAX" if self.largest else "MIN"}
        if operands:
            return PixelFunction("arithmetic/extreme.cl", (), defines)
        values = self.constants(image)
        type = F32 if any(map(math.isnan, values)) else result.type
        constant = PerChannel(type, tuple(_nearest_value(value, type) for value in values))
        return PixelFunction("arithmetic/extreme.cl", (constant,), defines | {"T2": type})


def _nearest_value(value: Exact, type: PixelType) -> float:
    """`value`, which is not NaN, rounded and saturated."""
    if type.is_float:
        return float(value)
    inside = min(max(value, type.lowest), type.highest)
    return math.floor(Fraction(inside) + HALF)
