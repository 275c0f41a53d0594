from __future__ import annotations

import math

from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, Op
from clvision.core.params import Given, Number
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.geometry.crop import Crop


class Trim(SurveyOp[NDArray]):
    """Cut off the margins that have the top left corner's colour.

    What stays is the smallest rectangle with every pixel that differs from that corner by more than
    `--tolerance` in some channel. If the corner is transparent, only alpha counts. NaN equals only
    NaN. A flat image stays as it is.
    """

    example = (
        "threshold --adaptive sauvola then despeckle --invert --min-area 4 "
        "then trim page.png out.png"
    )
    alpha = Alpha.CHANNEL
    moves_pixels = True
    sized_by_pixels = True
    tolerance = Number(0, low=0, help="How far a margin's values may be from the corner's.")

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        return np.array(run.read_image(image.crop(Rect(0, 0, 1, 1)))[0, 0])

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        # A pass of its own finds the margins, since only the first band holds the corner.
        type, corner = image.type, findings[0].astype("float64")
        slack = float(self.tolerance if type.is_float else math.floor(self.tolerance))
        low, high = corner - slack, corner + slack
        if image.alpha and corner[-1] == 0:
            low[:-1], high[:-1] = -math.inf, math.inf
        with np.errstate(over="ignore"):
            low, high = np.clip([low, high], type.lowest, type.highest).astype(type.dtype)
        return TrimMargins(low=low, high=high)


class TrimMargins(SurveyOp[Rect]):
    """Cuts off the rows and columns whose values all lie from `low` to `high`."""

    name = "trim"
    alpha = Alpha.CHANNEL
    sized_by_pixels = True
    low: Given[NDArray] = Given()
    high: Given[NDArray] = Given()

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Rect:
        reaches = run.array("int32", 2 * image.height, zeroed=True)
        bounds = (run.upload(np.tile(ends, image.width)) for ends in (self.low, self.high))
        searchers, _ = group = run.target.trim_group
        kernel = run.kernel("geometry/trim.cl", "trim", T=image.type)
        kernel.launch((searchers, image.height), group, image, *bounds, reaches)
        from_right, from_left = run.read(reaches).reshape(-1, 2).T
        rows = np.flatnonzero(from_left) + owned.top
        if not len(rows):
            return Rect(0, 0, 0, 0)
        left = (image.samples - int(from_right.max())) // image.channels
        right = ceil_div(int(from_left.max()), image.channels)
        return Rect.between(left, int(rows[0]), right, int(rows[-1]) + 1)

    def decide(self, run: Run, findings: list[Rect], image: Spec) -> Op:
        boxes = [box for box in findings if not box.empty] or [image.rect]
        left, right = min(box.left for box in boxes), max(box.right for box in boxes)
        return Crop(region=Rect.between(left, boxes[0].top, right, boxes[-1].bottom))
