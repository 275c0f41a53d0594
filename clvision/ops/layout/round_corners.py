from clvision.core.image import F32, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.lengths import Length, OneLength, Percent, pixels
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Given
from clvision.ops.common.colours import as_picture
from clvision.ops.layout._compositing import MaskAlpha


class RoundCorners(Op):
    """Make the corners round, and transparent outside.

    A pixel whose centre is d from the centre of a corner's circle has its alpha multiplied by
    radius + 0.5 − d, kept within 0 and 1. The radius is at most half the shorter side, so 50% makes
    a circle of a square. An image without alpha gains it; `flatten` then fills the corners.
    """

    example = "round-corners --radius 15% then flatten scene.png out.png"
    alpha = Alpha.CHANNEL
    averages = True
    radius = OneLength(Percent(10), help="In pixels, or P% of the shorter side.")

    def compose(self, image: Node, *operands: Node) -> Node:
        picture = as_picture(self, image)
        return picture.then(MaskAlpha(), picture.then(_Coverage(radius=self.radius)))


class _Coverage(PixelOp):
    """How much of each pixel lies inside the rounded rectangle."""

    name = "round-corners"
    alpha = Alpha.CHANNEL
    radius: Given[Length] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(F32)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        shorter = min(image.width, image.height)
        args = image.width, image.height, float(min(pixels(self.radius, shorter), shorter / 2))
        return PixelFunction("layout/round_corners.cl", args, all_channels=True, position=True)
