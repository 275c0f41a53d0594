"""What `and`, `or` and `xor` share."""

from clvision.core.errors import ImageError
from clvision.core.image import INTEGER_TYPES, Spec
from clvision.core.kinds import PixelFunction
from clvision.ops.arithmetic._binary import BinaryOp, plain_function


class Bitwise(BinaryOp):
    types = INTEGER_TYPES
    erases = True

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if not operands:
            self.pixel(image)
        elif operands[0].type is not image.type:
            raise ImageError(
                f"{self.name} needs images of one type, but got {image.type} and "
                f"{operands[0].type}; convert one with `depth`, or apply a mask with `select`"
            )
        return super().infer(image, *operands)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        constant = () if operands else (self.pixel(image),)
        return plain_function(self.name, *constant)
