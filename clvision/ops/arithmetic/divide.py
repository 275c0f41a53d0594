from fractions import Fraction

from clvision.ops.arithmetic._binary import Scaled
from clvision.ops.common.exact import Linear, Term


class Divide(Scaled):
    """Divide by a second image or a constant.

    The result is a × scale / b, computed and rounded as by `add`, so a large scale loses nothing.
    Division by zero gives 0 in an integer type, and an infinity in f32, or NaN for 0 / 0.
    """

    example = (
        "dilate --size 31 then as paper then from input "
        "then divide --with paper --scale 255 page.png out.png"
    )
    term = Term.QUOTIENT

    def linear(self, value: Fraction | None) -> Linear:
        if value is None:
            return Linear(self.scale)
        return Linear(self.scale / value if value else Fraction(0))
