from clvision.core.colours import WHITE
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Flag, Pixel
from clvision.ops.common.colours import as_picture, rgba_of
from clvision.ops.common.ranges import InRange, Tolerance, range_around
from clvision.ops.layout._compositing import MaskAlpha
from clvision.ops.regions.fill_holes import FillHoles


class Transparent(Op):
    """Make the pixels of one colour transparent.

    A pixel's alpha becomes 0 if none of its colour channels is further than `--tolerance` from
    `--color`. Colours stay as they are, and an image without alpha gains it.

    With `--from-edges`, only those pixels change that a path of such pixels, or of transparent
    ones, joins to the image's edge; the path does not go diagonally. So a white ground goes, and
    the whites inside the subject stay.
    """

    example = (
        "threshold --adaptive sauvola then transparent --color white --from-edges "
        "then flatten --background gold page.png out.png"
    )
    takes_volumes = True
    alpha = Alpha.CHANNEL
    averages = True
    color = Pixel(WHITE, help="The colour to take away.")
    tolerance = Tolerance(0, help="How far a value may be from it, or P% of white.")
    from_edges = Flag(help="Only where it is joined to the image's edge.")

    def compose(self, image: Node, *operands: Node) -> Node:
        picture = as_picture(self, image)
        colour = rgba_of(self.color, picture.spec, "transparent --color")[:3]
        low, high = range_around(colour, self.tolerance, picture.spec)
        kept = picture.then(InRange(low=low, high=high, inside=0, outside=255))
        return picture.then(MaskAlpha(), kept.then(FillHoles()) if self.from_edges else kept)
