from collections.abc import Hashable

from clvision.core.calibration import square_side
from clvision.core.image import F32, U32, Kind, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node
from clvision.core.params import Flag
from clvision.core.sizes import ceil_div
from clvision.core.strips import StripOp, Strips
from clvision.core.view import View
from clvision.ops.arithmetic.expr import Expr
from clvision.ops.common.objects import ObjectOp
from clvision.ops.regions._nearest import NO_SITE, Nearest, farthest


class Distance(ObjectOp, StripOp[dict[int, NDArray]]):
    """Give each object pixel its distance to the nearest background pixel.

    Every pixel that is not zero is object. The distance is Euclidean, between pixel centres, as
    from scipy.ndimage.distance_transform_edt; the image's edge is not background. Its square is
    exact, and the result is the f32 root of that: correctly rounded up to 4096 pixels, and at most
    one f32 step off beyond. With no background at all, every distance is infinity.
    """

    example = "threshold --otsu then distance cells.png out.tif"
    gives = Kind.PICTURE
    squared = Flag(help="Give the squares, as u32; any that do not fit become 4294967295.")
    units = Flag(help="Give the distances in the image's unit, as f32.")

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        return square_side(image, "distance --units") if self.units else None

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if not self.units:
            return None
        factor = square_side(image.spec, "distance --units") ** (2 if self.squared else 1)
        return image.then(self.replace(units=None)).then(Expr(formula=f"v * {factor!r}", to=F32))

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U32 if self.squared else F32)

    def _nearest(self, run: Run, src: View) -> Nearest:
        limit, type = farthest(src.image), U32 if self.squared else F32
        return Nearest(run, "regions/distance.cl", src, self.invert, limit, OUT=type)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        self._nearest(run, src).write(dst)

    def survey(self, run: Run, strips: Strips) -> dict[int, NDArray]:
        """For each strip and column, the nearest background above it and below it."""
        size = 8 * strips.area.width * ceil_div(strips.area.height, strips.rows)
        run.check_table("what distance keeps of each strip", size)
        found = dict(strips.map(lambda strip: (strip.top, self._nearest(run, strip).ends())))
        # Each strip's own sites give way to those of the strips before it, or after it.
        for side, none, tops in ((0, -NO_SITE, list(found)), (1, NO_SITE, list(found)[::-1])):
            nearest = np.full_like(found[tops[0]][side], none)
            for top in tops:
                own = found[top][side]
                beyond, nearest = nearest - top, np.where(own == none, nearest, own + top)
                own[:] = beyond
        return found

    def apply_strip(
        self, run: Run, found: dict[int, NDArray], dst: View, src: View, *operands: View
    ) -> None:
        self._nearest(run, src).write(dst, found[src.top])
