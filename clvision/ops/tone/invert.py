from clvision.core.image import Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp


class Invert(PixelOp):
    """Make a negative.

    A value v becomes white − v, where white is the type's highest value, the image's stated
    maximum, or 1 for f32. Signed types mirror their whole range: v becomes −1 − v.
    """

    example = "invert page.png out.png"
    uses_white = True

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        mirror = -1 if image.type.is_signed and not image.type.is_float else image.white
        return PixelFunction("tone/invert.cl", (PerChannel(image.type, (mirror,)),))
