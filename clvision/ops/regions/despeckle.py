from clvision.core.errors import ImageError
from clvision.core.image import INTEGER_TYPES, U8, Kind, Spec
from clvision.core.launch import Run
from clvision.core.op import Alpha, Node
from clvision.core.params import Integer
from clvision.core.strips import StripOp, Strips
from clvision.core.view import View
from clvision.ops.arithmetic.select import Select
from clvision.ops.common.component_strips import KeepsComponents
from clvision.ops.common.components import Components, Rule
from clvision.ops.common.objects import Connectivity, ObjectOp
from clvision.ops.regions._objects import Objects, is_mask
from clvision.ops.regions._tally import Tally


class Despeckle(ObjectOp, KeepsComponents):
    """Remove the small objects of a mask.

    Every pixel that is not zero is object, and connected objects of fewer than --min-area pixels
    become background. The result is u8, with objects 255 on 0, or with --invert 0 on 255. After
    `label` or `watershed`, each label is an object, and those that stay keep their numbers.
    """

    example = "threshold --otsu then despeckle --min-area 600 cells.png out.png"
    takes_volumes = True
    min_area = Integer(8, low=1, help="The area of the smallest object that is kept, in pixels.")
    connectivity = Connectivity()
    alpha = Alpha.CHANNEL

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if (
            image.spec.kind not in (Kind.LABELS, Kind.CLASSES)
            or image.spec.type not in INTEGER_TYPES
        ):
            return None
        if self.invert or "connectivity" in self.given:
            raise ImageError(
                "despeckle has no use for --invert or --connectivity with labels; "
                "put it before the step that makes them"
            )
        return image.then(_DespeckleLabels.like(self))

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)._replace(kind=Kind.MASK)

    def rule(self) -> Rule:
        return Rule("areas", self.connectivity, self.invert, self.min_area)


class _DespeckleLabels(StripOp[Tally]):
    name = "despeckle"
    takes_volumes = True
    min_area = Despeckle.min_area

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        strips = Strips.whole(src)
        if is_mask(run, strips):
            large = run.image(src.spec.plane(U8))
            Components(run, src).keep(large, Rule("areas", enough=self.min_area))
            run.copy(dst, run.apply(Select(), src, large))
        else:
            Tally(run, Objects(run, strips, "labels")).erase_small(dst, src, self.min_area)

    def survey(self, run: Run, strips: Strips) -> Tally:
        return Tally(run, Objects(run, strips))

    def apply_strip(self, run: Run, found: Tally, dst: View, src: View, *operands: View) -> None:
        found.erase_small(dst, src, self.min_area)
