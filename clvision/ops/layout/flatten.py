from clvision.core.colours import WHITE, CssColour
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Node
from clvision.core.params import Pixel
from clvision.ops.common.colours import as_picture, has_hue, is_translucent, rgba_of

_SEE_THROUGH = "flatten --background must be opaque, since the result has no alpha"


class Flatten(PixelOp):
    """Lay the image over a background colour, and drop its alpha.

    With opacity a from 0 to 1, a value v becomes a × v + (1 − a) × background, rounded to nearest.
    A grey image over a colour becomes RGB. An image without alpha stays as it is.
    """

    example = "round-corners --radius 25% then flatten --background gold scene.png out.png"
    alpha = Alpha.CHANNEL
    background = Pixel(WHITE, help="The colour under the image.")

    def check(self) -> None:
        super().check()
        if isinstance(self.background, CssColour) and self.background.alpha < 255:
            raise UsageError(_SEE_THROUGH)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        spec = image.spec
        if spec.kind is Kind.INDEXED and min((spec.palette or b"")[3::4], default=255) < 255:
            raise ImageError("flatten needs colours and not palette indices; leave --indexed out")
        if spec.channels in (1, 3):
            return image
        picture = as_picture(self, image, rgb=has_hue(self.background))
        return None if picture == image else picture.then(self)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        rgba_of(self.background, image, "flatten --background")
        if is_translucent(self.background, image):
            raise ImageError(_SEE_THROUGH)
        return image._replace(channels=image.channels - 1, alpha=False)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        colour = rgba_of(self.background, image, "flatten --background")[:3]
        args = *map(float, colour), float(image.opaque)
        return PixelFunction("layout/flatten.cl", args, all_channels=True)
