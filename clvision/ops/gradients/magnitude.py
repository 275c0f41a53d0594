from clvision.core.image import F32, S16, S32, S64, U8, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.launch import Define
from clvision.core.op import Operands
from clvision.core.params import Choice, Type


class Magnitude(PixelOp):
    """Join two derivatives into the gradient's length.

    The image is gx and the extra one gy. The result is √(gx² + gy²), or |gx| + |gy|, correctly
    rounded and clamped to the first image's type. NaN stays NaN, or becomes 0 in integers.
    """

    example = (
        "sobel --axis y then as gy then from input then sobel --axis x "
        "then magnitude --with gy --norm l1 --to u8 cells.png out.png"
    )
    operands = Operands("The derivative down, gy.")
    gives = Kind.PICTURE
    norm = Choice("l2", ("l1", "l2"), help="The sum of the sizes, or the Euclidean length.")
    to = Type(None, help="Another type for the result, to which it is clamped.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(self.to or image.type)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        types = image.type, operands[0].type
        room = F32 if F32 in types else S64 if any(type.size == 4 for type in types) else S32
        defines: dict[str, Define] = {
            "SUM": room,
            "L1": self.norm == "l1",
            "PARTS_FIT_S16": set(types) <= {U8, S16},
        }
        return PixelFunction("gradients/magnitude.cl", defines=defines)
