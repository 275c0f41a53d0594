"""A change of type and scale that saturates without a notice, for steps made of others."""

from __future__ import annotations

from fractions import Fraction

from clvision.core.image import PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.params import Given
from clvision.ops.common.exact import Formula, Linear, Term, exact_function
from clvision.ops.common.fractions import ONE
from clvision.ops.common.meaning import rescaled
from clvision.ops.common.options import Rounded
from clvision.ops.common.retyping import Overflowing, factors, float_defines, retyped


class Rescale(Overflowing, Rounded, PixelOp):
    """v × scale + offset, as the type `to`. The offset is for integer types alone."""

    to: Given[PixelType] = Given()
    scale: Given[Fraction] = Given(ONE)
    offset: Given[Fraction] = Given(Fraction(0))

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return rescaled(retyped(image, self.to), image, self.scale)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        if image.type.is_float or self.to.is_float:
            up, down = factors(self.scale)
            defines = float_defines(Term.FIRST, down, self.truncates, self.wraps)
            return PixelFunction("arithmetic/floats.cl", (up, down), defines)
        channels = (Linear(self.scale, offset=self.offset),)
        types = image.type, image.type, self.to
        return exact_function(Formula(Term.FIRST, channels, *types, self.truncates, self.wraps))
