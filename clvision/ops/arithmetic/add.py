from fractions import Fraction

from clvision.ops.arithmetic._binary import Scaled
from clvision.ops.common.exact import Linear, Term


class Add(Scaled):
    """Add a second image or a constant.

    The result is (a + b) × scale. For integer types it is exact, and is then rounded once
    and saturated or wrapped; a scale or value such as 0.1 or 1/255 counts as just that fraction.
    If an image or the result is f32, the arithmetic is f32's, and in an integer result NaN
    becomes 0, as does a wrapped infinity. In all the arithmetic steps, a scale and a value that
    together need more than 62 bits to be exact are refused.
    """

    example = "add --value 60 scene.png out.png"
    term = Term.SUM
    plain = True

    def linear(self, value: Fraction | None) -> Linear:
        return Linear(self.scale, offset=(value or 0) * self.scale)
