from fractions import Fraction

from clvision.ops.arithmetic._binary import Scaled
from clvision.ops.common.exact import Linear, Term


class Multiply(Scaled):
    """Multiply by a second image or a constant.

    The result is a × b × scale, computed and rounded as by `add`. With `--scale 1/255`, an 8-bit
    image acts as a factor from 0 to 1.
    """

    example = "multiply --value 1.3,1,0.7 scene.png out.png"
    erases = True
    term = Term.PRODUCT

    def linear(self, value: Fraction | None) -> Linear:
        return Linear(self.scale if value is None else self.scale * value)
