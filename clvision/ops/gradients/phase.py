from clvision.core.image import F32, U8, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Operands
from clvision.core.params import Flag, Type
from clvision.ops.common.options import Rounded


class Phase(Rounded, PixelOp):
    """Join two derivatives into the gradient's direction.

    The image is gx and the extra one gy. The angle runs clockwise from the right, in 256ths of a
    turn, always to the nearest. With `--unsigned`, opposite directions are one, and it is in
    degrees from 0 to 180. As f32 it is in degrees, within 0.0001. Where there is no gradient it is
    0; NaN stays NaN, or becomes 0 in u8.
    """

    example = (
        "sobel --axis y then as gy then from input then sobel --axis x "
        "then phase --with gy cells.png out.png"
    )
    operands = Operands("The derivative down, gy.")
    gives = Kind.PICTURE
    unsigned = Flag(help="Add 180° to a negative angle, and give degrees.")
    to = Type(U8, (U8, F32), help="The result's type.")

    def check(self) -> None:
        super().check()
        if not self.unsigned:
            self.refuse("rounding", reason="without --unsigned")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(self.to)._replace(colour=None)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("gradients/phase.cl", (self.truncates,), {"UNSIGNED": self.unsigned})
