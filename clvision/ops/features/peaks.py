from __future__ import annotations

import math
from collections.abc import Mapping

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import F32, Spec
from clvision.core.kinds import Columns, MeasureOp, PixelFunction, PixelOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node, Operands
from clvision.core.params import Number
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.compact import Found, compact
from clvision.ops.common.slices import place_columns, with_z
from clvision.ops.common.window import Sized
from clvision.ops.features._keypoints import joined
from clvision.ops.features._maxima import mark_above
from clvision.ops.morphology.nms import Nms

# A row of the table, and its copies in the lists that the table is made of.
_BYTES_PER_PEAK = 64


class _OnlyPeaks(PixelOp):
    """As `nms` on f32, but what is suppressed becomes NaN, which is above no threshold."""

    name = "peaks"
    operands = Operands("The highest before, and the highest after.", least=2, most=2)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("features/only_peaks.cl")


class Peaks(Sized, MeasureOp[list[Found]]):
    """List the local maxima, such as spots and foci.

    A peak is above --threshold, and the highest pixel of the window around it, as far as that lies
    in the image. Of equal pixels in one window the last counts, as for `nms`. NaN is passed over,
    and the lowest value of an integer type is never a peak. Rows are in raster order, with `x`, `y`
    and `value`. Noise has peaks of its own, so put `gaussian` before it.

    --with adds `label`: that image's value at each peak, such as the nucleus that a focus lies in.
    """

    example = "gaussian --sigma 4 then peaks --size 15 --threshold 100 --draw cells.png out.png"
    one_channel = True
    draws = True
    takes_volumes = True
    operands = Operands("Labels, to be looked up at each peak.", least=0, as_paths=False)
    threshold = Number(0, low=-3e38, high=3e38, help="The value that a peak must exceed.")

    def check(self) -> None:
        super().check()
        sides = self.window_sides
        if not all(side % 2 for side in sides) or max(sides) == 1:
            shown = "x".join(map(str, sides[: len(self.size)]))
            raise UsageError(f"peaks needs an odd size of 3 or more, not {shown}")

    def columns(self) -> Columns:
        return ("x", "int32"), ("y", "int32"), ("value", ""), ("label", "int64")

    def volume_columns(self) -> Columns:
        return with_z(self.columns())

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if operands and operands[0].type.is_float:
            raise ImageError("peaks --with needs integer labels; use `depth --to s32` on them")
        return image

    def compose(self, image: Node, *operands: Node) -> Node:
        nms = Nms.like(self, border="ignore")
        if image.spec.type.is_float and self.threshold < 0:
            return image.then(_OnlyPeaks(), *nms.highest_around(image))
        return image.then(nms)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> list[Found]:
        type = image.type
        if type is F32:
            least = np.float32(self.threshold)
            # Rounding must not lift it onto a value that is above it.
            level = float(np.nextafter(least, -np.inf) if float(least) > self.threshold else least)
        else:
            level = min(max(math.floor(self.threshold), type.lowest), type.highest)
        marks = mark_above(run, image, level)
        return [compact(run, marks, plane) for plane in (image, *operands)]

    def bytes_kept(self, finding: list[Found]) -> int:
        return len(finding[0].x) * _BYTES_PER_PEAK

    def conclude(
        self, run: Run, findings: list[list[Found]], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        x, y, values, _ = joined([each[0] for each in findings])
        columns = place_columns(x, y, image)
        columns["value"] = values.astype(image.type.dtype, copy=False)
        if operands:
            columns["label"] = joined([each[1] for each in findings]).values
        return columns
