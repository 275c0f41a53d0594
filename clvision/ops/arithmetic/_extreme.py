"""What `min` and `max` share."""

import math
from typing import ClassVar

from clvision.core.image import F32, Spec
from clvision.core.kinds import PerChannel, PixelFunction
from clvision.core.launch import Define
from clvision.ops.common.operands import Paired, Retyping, nearest_value


class Extreme(Paired, Retyping):
    largest: ClassVar[bool]

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        defines: dict[str, Define] = {"EXTREME": "MAX" if self.largest else "MIN"}
        if operands:
            return PixelFunction("arithmetic/extreme.cl", (), defines)
        values = self.constants(image)
        type = F32 if any(map(math.isnan, values)) else result.type
        constant = PerChannel(type, tuple(nearest_value(value, type) for value in values))
        return PixelFunction("arithmetic/extreme.cl", (constant,), defines | {"T2": type})
