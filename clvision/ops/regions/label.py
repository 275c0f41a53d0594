from clvision.core.image import U32, Kind, Spec
from clvision.core.launch import Run
from clvision.core.strips import StripOp, Strips
from clvision.core.view import View
from clvision.ops.common.component_strips import StripLabels
from clvision.ops.common.components import Components
from clvision.ops.common.objects import Connectivity, ObjectOp


class Label(ObjectOp, StripOp[StripLabels]):
    """Number the connected objects of a mask.

    Every pixel that is not zero is object, NaN included. The result is u32: 0 for the background,
    and 1, 2, 3... for the objects, in the raster order of their first pixels, as from
    scipy.ndimage.label. With no objects it is all 0.
    """

    example = "threshold --otsu then label cells.png out.png"
    takes_volumes = True
    gives = Kind.LABELS
    connectivity = Connectivity()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U32)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        Components(run, src, self.connectivity, self.invert).label(dst)

    def survey(self, run: Run, strips: Strips) -> StripLabels:
        return StripLabels(run, strips, self.connectivity, self.invert)

    def apply_strip(
        self, run: Run, found: StripLabels, dst: View, src: View, *operands: View
    ) -> None:
        found.paint(dst, src)
