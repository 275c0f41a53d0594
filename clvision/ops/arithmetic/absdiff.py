from fractions import Fraction

from clvision.ops.arithmetic._binary import Arithmetic
from clvision.ops.common.exact import Linear, Term


class Absdiff(Arithmetic):
    """Take the absolute difference from a second image or a constant.

    The result is |a − b|, computed as by `add`, and saturated.
    """

    example = "dilate --radius 3 --shape disk then absdiff --with input scene.png out.png"
    term = Term.DIFFERENCE
    absolute = True
    plain = True

    def linear(self, value: Fraction | None) -> Linear:
        return Linear(Fraction(1), offset=-(value or Fraction(0)))
