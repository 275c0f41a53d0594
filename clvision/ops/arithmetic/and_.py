from clvision.core.image import Spec
from clvision.ops.arithmetic._bitwise import Bitwise


class And(Bitwise):
    """Keep the bits that a second image or a constant has too.

    Both have one integer type, and a constant may be hexadecimal, such as 0xF0. Of two masks,
    this gives their intersection.
    """

    example = "and --value 0xC0 scene.png out.png"

    def keeps_labels(self, *operands: Spec) -> bool:
        return bool(operands)
