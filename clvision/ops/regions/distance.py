import math
from collections.abc import Hashable, Sequence

from clvision.core.calibration import pixel_size, voxel_shape, voxel_size
from clvision.core.errors import ImageError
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
from clvision.ops.regions._volume import VolumeDistances, has_exact_squares


class Distance(ObjectOp, StripOp[dict[int, NDArray]]):
    """Give each object pixel its distance to the nearest background pixel.

    Every pixel that is not zero is object. The distance is Euclidean, between pixel centres, as
    from scipy.ndimage.distance_transform_edt; the image's edge is not background. Its square is
    exact, and the result is the f32 root of that: correctly rounded up to 4096 pixels, and at most
    one f32 step off beyond. With no background at all, every distance is infinity.

    A step along any axis counts as 1. With --units it counts as that axis's spacing, so pixels need
    not be square, nor voxels cubes; the squares are then f32, and no longer exact.
    """

    example = "threshold --otsu then distance cells.png out.tif"
    takes_volumes = True
    gives = Kind.PICTURE
    squared = Flag(help="Give the squares, as u32; any that do not fit become 4294967295.")
    units = Flag(help="Give the distances in the image's unit, as f32.")

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        return pixel_size(image, "distance --units") if self.units else None

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if not self.units:
            return None
        across, down, _ = pixel_size(image.spec, "distance --units")
        if not math.isclose(across, down):
            return None
        # For square pixels, the faster way in integers serves.
        factor = across**2 if self.squared else across
        return image.then(self.replace(units=None)).then(Expr(formula=f"v * {factor!r}", to=F32))

    def compose_volume(self, image: Node, *operands: Node) -> None:
        spec = image.spec
        if self.voxel(spec):
            return
        if self.squared and not has_exact_squares(spec):
            raise ImageError("distance --squared needs a volume whose diagonal is under 32768")
        if not all(math.isclose(side, 1, rel_tol=1e-3) for side in voxel_shape(spec)):
            image.notice("distance counts voxels, and these are not cubes; --units uses their size")

    def voxel(self, volume: Spec) -> Sequence[float] | None:
        """The length of a step along each axis, unless that is 1."""
        return voxel_size(volume, "distance --units") if self.units else None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U32 if self.squared and not self.units else F32)

    def _nearest(self, run: Run, src: View) -> Nearest | VolumeDistances:
        if src.spec.slice_height:
            return VolumeDistances(run, src, self.invert, self.voxel(src.image), self.squared)
        if self.units:
            across, down, _ = pixel_size(src.image, "distance --units")
            return _RowsAsSlices(run, src, self.invert, (across, across, down), self.squared)
        limit, type = farthest(src.image), U32 if self.squared else F32
        return Nearest(run, "regions/distance.cl", src, self.invert, limit, OUT=type)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        self._nearest(run, src).write(dst)

    def survey(self, run: Run, strips: Strips) -> dict[int, NDArray]:
        """For each strip and column, the nearest background above it and below it."""
        columns = strips.area.width * (strips.spec.slice_height or 1)
        size = 8 * columns * ceil_div(strips.area.height, strips.rows)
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


class _RowsAsSlices(VolumeDistances):
    """For a flat image whose pixels are not square. It is a volume whose slices have one row."""

    def __init__(
        self, run: Run, src: View, nonzero: bool, voxel: Sequence[float], squared: bool
    ) -> None:
        super().__init__(run, _as_volume(src), nonzero, voxel, squared)

    def write(self, dst: View, beyond: NDArray | None = None) -> None:
        super().write(_as_volume(dst), beyond)


def _as_volume(view: View) -> View:
    return view.placed(view.image._replace(slice_height=1), view.box)
