"""What every threshold gives, and the test against fixed levels."""

from __future__ import annotations

import math

from clvision.core.image import U8, Kind, PixelType, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.lazy import np
from clvision.core.op import Op
from clvision.core.params import Flag, Integer, Number


class Masking(Op):
    """Gives one of two bytes for each pixel."""

    one_channel = True
    gives = Kind.MASK
    true_value = Integer(255, high=255, help="The result where the test holds.")
    false_value = Integer(0, high=255, help="The result elsewhere.")
    invert = Flag(help="Swap the two results.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)

    def outcomes(self) -> tuple[PerChannel, PerChannel]:
        """What a pixel gets if it passes the test, and if it does not."""
        true, false = PerChannel(U8, (self.true_value,)), PerChannel(U8, (self.false_value,))
        return (false, true) if self.invert else (true, false)


class Levels(Masking):
    value = Number(None, help="Pixels above this pass.")
    upper = Number(None, help="Pixels from --value to this pass, both included.")


class Fixed(Levels, PixelOp):
    name = "threshold"

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        ends = (PerChannel(image.type, (end,)) for end in self._passing(image.type))
        return PixelFunction("threshold/within.cl", (*ends, *self.outcomes()))

    def _passing(self, type: PixelType) -> tuple[float, float]:
        """The least and the greatest value of `type` that pass; reversed if none does."""
        assert self.value is not None
        if type.is_float:
            if self.upper is not None:
                return self.value, self.upper
            with np.errstate(over="ignore"):
                return float(np.nextafter(np.float32(self.value), np.float32("inf"))), math.inf
        low = math.floor(self.value) + 1 if self.upper is None else math.ceil(self.value)
        high = type.highest if self.upper is None else math.floor(self.upper)
        first, last = max(low, type.lowest), min(high, type.highest)
        return (first, last) if first <= last else (1, 0)
