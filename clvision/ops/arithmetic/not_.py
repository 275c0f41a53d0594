from clvision.core.image import INTEGER_TYPES, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.ops.arithmetic._binary import plain_function


class Not(PixelOp):
    """Flip every bit.

    Unlike `invert`, it takes no account of a file's stated maximum.
    """

    example = "not cells.png out.png"
    types = INTEGER_TYPES

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(image.type)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        every_bit = -1 if image.type.is_signed else image.type.highest
        return plain_function("xor", PerChannel(image.type, (every_bit,)))
