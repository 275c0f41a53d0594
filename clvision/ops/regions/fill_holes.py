from clvision.core.image import U8, Kind, Spec
from clvision.ops.common.component_strips import KeepsComponents
from clvision.ops.common.components import Rule
from clvision.ops.common.objects import Connectivity, ObjectOp


class FillHoles(ObjectOp, KeepsComponents):
    """Fill the holes in the objects of a mask.

    Every pixel that is not zero is object. A hole is background from which no path through
    background reaches the image's edge, as for scipy.ndimage.binary_fill_holes. The result is u8,
    with objects 255 on 0, or with --invert 0 on 255.
    """

    example = "threshold --otsu --invert then fill-holes page.png out.png"
    takes_volumes = True
    gives = Kind.MASK
    connectivity = Connectivity(4, help="Of the background: with 8, it escapes between corners.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)

    def rule(self) -> Rule:
        return Rule("edges", self.connectivity, not self.invert)
