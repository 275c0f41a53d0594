from clvision.core.image import FILTER_TYPES, U8, Kind, Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run
from clvision.core.params import Choice, Integer
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import Bordered


class Lbp(Bordered, WindowOp):
    """Code each pixel's texture as a local binary pattern.

    The result is u8, with a bit for each of eight neighbours: north-west is bit 0, and the rest
    follow clockwise. In the `standard` kind a bit is set if that neighbour is at least the centre,
    so a flat image gives 255; at size 5 the diagonal neighbours are 1 away and the others 2.
    `uniform` is the same code if its bits change at most twice round the ring, and otherwise 9.
    In `modified` all eight are size // 2 away, and a bit is set if the neighbour is above their
    mean, which for integers is floor((sum + 1) / 8). A comparison with NaN sets no bit.
    """

    example = "lbp cells.png out.png"
    types = FILTER_TYPES
    one_channel = True
    gives = Kind.PICTURE
    size = Integer(None, low=3, high=5, odd=True, help="3 or 5. By default 3, and 5 for modified.")
    kind = Choice("standard", ("standard", "modified", "uniform"), help="How the code is made.")

    @property
    def radius(self) -> int:
        return (self.size or (5 if self.kind == "modified" else 3)) // 2

    def border_size(self) -> BorderSize:
        return BorderSize.of(self.radius)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image.plane(U8)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        run.kernel(
            "features/lbp.cl",
            "stencil",
            T=src.type,
            OUT=U8,
            CHANNELS=1,
            RADIUS_X=self.radius,
            RADIUS_Y=self.radius,
            ROWS=2,
            DIAGONAL=self.radius if self.kind == "modified" else 1,
            MODIFIED=self.kind == "modified",
            UNIFORM=self.kind == "uniform",
        ).over_vectors(dst.width, dst.height, dst, src, self.kernel_border(src.spec))
