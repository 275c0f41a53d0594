from fractions import Fraction

from clvision.ops.arithmetic._binary import Scaled
from clvision.ops.common.exact import Linear, Term


class Subtract(Scaled):
    """Subtract a second image or a constant.

    The result is (a − b) × scale, computed and rounded as by `add`. An unsigned result stops at
    0; `--to s16` or `--to s32` keeps the sign.
    """

    example = "dilate then subtract --with input --scale 3 scene.png out.png"
    term = Term.DIFFERENCE
    plain = True

    def linear(self, value: Fraction | None) -> Linear:
        return Linear(self.scale, offset=-(value or 0) * self.scale)
