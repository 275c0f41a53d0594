from clvision.core.image import F32, U32, Kind, Spec
from clvision.core.launch import Run
from clvision.core.params import Flag
from clvision.core.view import View
from clvision.ops.common.objects import ObjectOp
from clvision.ops.regions import _nearest


class Distance(ObjectOp):
    """Give each object pixel its distance to the nearest background pixel.

    Every pixel that is not zero is object. The distance is Euclidean, between pixel centres, as
    from scipy.ndimage.distance_transform_edt; the image's edge is not background. Its square is
    exact, and the result is the f32 root of that: correctly rounded up to 4096 pixels, and at most
    one f32 step off beyond. With no background at all, every distance is infinity.
    """

    example = "threshold --otsu then distance cells.png out.tif"
    gives = Kind.PICTURE
    squared = Flag(help="Give the squares, as u32; any that do not fit become 4294967295.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U32 if self.squared else F32)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        limit = _nearest.farthest(src)
        _nearest.find_nearest(
            run, "regions/distance.cl", dst, src, self.invert, limit, OUT=dst.type
        )
