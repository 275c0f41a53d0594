from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Node, Operands
from clvision.core.params import Given, Number
from clvision.core.volume_params import NumberPerAxis
from clvision.ops.common.options import Bordered
from clvision.ops.filters.gaussian import MAX_SIGMA, Gaussian


class _Unsharp(PixelOp):
    name = "unsharp"
    operands = Operands("The blurred image.")
    averages = True
    amount: Given[float] = Given()
    threshold: Given[float] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        args = float(self.amount), float(self.threshold), float(image.white)
        return PixelFunction("filters/unsharp.cl", args)


class Sharpen(Bordered):
    """Sharpen with an unsharp mask.

    Each sample v becomes v + amount × (v - blurred), rounded and clamped, where `blurred` is what
    `gaussian --sigma` gives. It stays as it is where that difference is less than the threshold, or
    is not finite. Alpha is passed through.
    """

    example = "sharpen --sigma 2 --amount 1.5 page.png out.png"
    types = FILTER_TYPES
    alpha = Alpha.CHANNEL
    averages = True
    takes_volumes = True
    sigma = NumberPerAxis(
        1.0, positive=True, high=MAX_SIGMA, help="The size of the detail, in pixels."
    )
    amount = Number(1.0, low=0, high=1000, help="How much of the detail to add.")
    threshold = Number(0, low=0, help="The least difference that is sharpened; it spares noise.")

    def compose(self, image: Node, *operands: Node) -> Node:
        blurred = image.then(Gaussian.like(self, sigma=self.sigma))
        return image.then(_Unsharp(amount=self.amount, threshold=self.threshold), blurred)
