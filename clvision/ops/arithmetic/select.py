from clvision.core.image import Spec
from clvision.core.kinds import PerChannel, PixelFunction
from clvision.core.launch import Define
from clvision.core.op import Operands
from clvision.core.params import Flag
from clvision.ops.arithmetic._binary import BinaryOp
from clvision.ops.common.fractions import Constants


class Select(BinaryOp):
    """Keep the image where a mask is set, and replace the rest.

    The first `--with` image is the mask, of any type; every value but 0 is set. Elsewhere the
    result is the second `--with` image, rounded and saturated to the image's type, or `--value`,
    or 0. A mask with several channels chooses for each channel.
    """

    example = (
        "gray then subtract --value 120 then as bright then from input "
        "then select --with bright scene.png out.png"
    )
    erases = True
    operands = Operands("The mask, and then the image for where it is 0.", least=1, most=2)
    value = Constants(help="The value where the mask is 0: a colour, or numbers.")
    invert = Flag(help="Keep the image where the mask is 0.")

    def operand_range(self) -> tuple[int, int]:
        return 1, 2 if self.value is None else 1

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.pixel(image)
        # The mask gives no value of its own.
        return super().infer(image, *operands[1:])

    def keeps_labels(self, *operands: Spec) -> bool:
        return not operands

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        defines: dict[str, Define] = {"INVERT": self.invert}
        if len(operands) == 2:
            return PixelFunction("arithmetic/select.cl", (), defines)
        constant = self.pixel(image) if self.value else PerChannel(image.type, (0,))
        return PixelFunction("arithmetic/select.cl", (constant,), defines | {"T3": image.type})
