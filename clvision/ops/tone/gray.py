from clvision.core import icc
from clvision.core.colour_spaces import hdr, is_srgb
from clvision.core.description import Colour
from clvision.core.image import Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Node
from clvision.core.params import Choice
from clvision.ops.common.options import Rounded
from clvision.ops.common.ycbcr import WEIGHTS


class Gray(Rounded, PixelOp):
    """Reduce colour to its luma.

    BT.709 is 0.2126 R + 0.7152 G + 0.0722 B, and BT.601 is 0.299 R + 0.587 G + 0.114 B; for
    integer types the sum is exact before it is rounded. A grey image stays as it is, and of
    two channels the first is taken.
    """

    example = "gray scene.png out.png"
    matrix = Choice("bt709", tuple(WEIGHTS), help="The weights of red, green and blue.")

    def compose(self, image: Node, *operands: Node) -> Node | None:
        return image if image.spec.channels == 1 else None

    def nodata(self, image: Spec) -> float | None:
        return image.nodata if image.channels < 3 else None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        # Gamma, linear light and HDR stay what they are. Of an RGB profile, its greys still hold.
        points = hdr(image.colour) or (image.colour and image.colour.cicp)
        colour = Colour(cicp=points._replace(primaries=1)) if points else None
        if not points and image.colour and image.colour.icc:
            colour = Colour(image.colour.icc) if icc.space(image.colour.icc) == icc.RGB else None
        elif not points and image.colour and not is_srgb(image.colour):
            gamma = tuple(chunk for chunk in image.colour.png_chunks if chunk[0] == b"gAMA")
            colour = Colour(png_chunks=gamma) if gamma else None
        return image._replace(channels=1, colour=colour)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        red, green, blue = WEIGHTS[self.matrix]
        defines = {"RED": red, "GREEN": green, "BLUE": blue, "TRUNCATE": self.truncates}
        return PixelFunction("tone/gray.cl", defines=defines, all_channels=True)
