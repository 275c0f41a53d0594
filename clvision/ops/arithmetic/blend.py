from fractions import Fraction

from clvision.ops.arithmetic._binary import Arithmetic
from clvision.ops.common.exact import Linear, Term
from clvision.ops.common.fractions import HALF, Ratio


class Blend(Arithmetic):
    """Mix with a second image or a constant colour.

    The result is a × (1 − weight) + b × weight, computed and rounded as by `add`, and saturated.
    In f32, an image whose weight is 0 has no effect, even where it is infinite or NaN.
    """

    example = "blend --value 255,140,0 --weight 0.4 scene.png out.png"
    term = Term.MIX
    averages = True
    weight = Ratio(HALF, low=0, high=1, help="The second image's share, from 0 to 1.")

    def linear(self, value: Fraction | None) -> Linear:
        if value is None:
            return Linear(1 - self.weight, self.weight)
        return Linear(1 - self.weight, offset=value * self.weight)
