"""What `and`, `or` and `xor` share."""

from clvision.core.errors import ImageError
from clvision.core.image import INTEGER_TYPES, Spec
from clvision.core.kinds import PixelFunction
from clvision.ops.arithmetic._operands import Paired, plain_function


class Bitwise(Paired):
    types = INTEGER_TYPES

    def infer(self, image: Spec, *further: Spec) -> Spec:
        if not further:
            self.pixel(image)
        elif further[0].type is not image.type:
            raise ImageError(
                f"{self.name} needs images of one type, but got {image.type} and "
                f"{further[0].type}; convert one with `depth`, or apply a mask with `select`"
            )
        return super().infer(image, *further)

    def function(self, result: Spec, image: Spec, *further: Spec) -> PixelFunction:
        constant = () if further else (self.pixel(image),)
        return plain_function(self.name, *constant)
