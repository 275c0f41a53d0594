from clvision.core.errors import UsageError
from clvision.core.image import FILTER_TYPES, Kind, Spec
from clvision.core.op import Node
from clvision.core.params import Choice, Number
from clvision.ops.common.component_strips import KeepsComponents
from clvision.ops.common.components import Rule
from clvision.ops.common.options import Bordered
from clvision.ops.common.regions import Invalidate
from clvision.ops.gradients._derivatives import SOBEL, sobel_size
from clvision.ops.gradients._edge_candidates import STRONG, EdgeCandidates

_DEFAULT_LOW = 50
_HIGH_OVER_LOW = 3


class _Hysteresis(KeepsComponents):
    name = "canny"

    def rule(self) -> Rule:
        return Rule("seeds", level=STRONG)


class Canny(Bordered):
    """Find thin, connected edges.

    A pixel is a candidate if its Sobel gradient is above `--low` and a peak along its own
    direction. Candidates above `--high` are edges, and so are all those joined to one, by side or
    corner, however long the way. The result is u8, 0 and 255. On colour, each pixel's strongest
    channel counts. For u8 at sizes 3 and 5 it equals OpenCV's `Canny`. Nothing is blurred first:
    put `gaussian` before it.

    Thresholds are in the gradient's own units, in which a step from 0 to 255 is 1020 at size 3. The
    defaults are 50 and 150 there, and grow with the image's white and the window's weights. Given
    one, the other keeps the ratio of 3. Strengths are compared exactly; but for f32, and under `l2`
    for 16 bits or size 7, to six digits. A gradient that is NaN is no edge.
    """

    example = "gaussian --sigma 1.4 then canny --low 20 --high 60 scene.png out.png"
    types = FILTER_TYPES
    gives = Kind.MASK
    low = Number(None, low=0, help="The gradient that an edge must exceed all along.")
    high = Number(None, low=0, help="The gradient that an edge must exceed somewhere.")
    size = sobel_size()
    norm = Choice("l1", ("l1", "l2"), help="The gradient is |gx| + |gy|, or √(gx² + gy²).")

    def check(self) -> None:
        super().check()
        if self.low is not None and self.high is not None and self.low > self.high:
            raise UsageError(f"canny --low {self.low} is above --high {self.high}; swap them")

    @property
    def uses_white(self) -> bool:
        return self.low is None and self.high is None

    def _thresholds(self, image: Spec) -> tuple[float, float]:
        if self.high is not None:
            return self.high / _HIGH_OVER_LOW if self.low is None else self.low, self.high
        default = _DEFAULT_LOW * image.white / 255 * SOBEL[self.size].gain / SOBEL[3].gain
        low = default if self.low is None else self.low
        return low, low * _HIGH_OVER_LOW

    def compose(self, image: Node, *operands: Node) -> Node:
        thresholds, squared = self._thresholds(image.spec), self.norm == "l2"
        candidates = image.then(
            EdgeCandidates.like(self, size=self.size, squared=squared, thresholds=thresholds)
        )
        if candidates.spec.valid is not None:
            candidates = candidates.then(Invalidate())
        return candidates.then(_Hysteresis())
