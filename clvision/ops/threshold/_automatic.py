"""A level from one histogram for 8 and 16 bits, and from the range and then one for 32."""

from __future__ import annotations

from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.histogram import (
    MAX_BINS,
    Counting,
    counts_between,
    value_counts,
)
from clvision.ops.common.keys import keys_of
from clvision.ops.common.summary import Summary, joined, summarize
from clvision.ops.threshold._fixed import Fixed, Masking
from clvision.ops.threshold._levels import best_level

_FLOAT_BINS = 256


class Automatic(Masking, Counting, SurveyOp[NDArray]):
    name = "threshold"
    method: Given[str] = Given()
    edges: Given[NDArray | None] = Given(None)
    levels: Given[NDArray | None] = Given(None)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        if self.edges is None:
            return value_counts(run, image)
        return counts_between(run, image, self.edges)

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        if not findings:
            return Fixed.like(self, value=0)
        [[counts]] = self.merged(findings)
        levels = self.levels
        if levels is None:
            levels = np.arange(len(counts)) + int(image.type.lowest)
        return Fixed.like(self, value=best_level(self.method, counts, levels))


class WideAutomatic(Masking, SurveyOp[Summary]):
    """Finds the range of 32-bit values, to lay bins over it."""

    skips_nan = True
    name = "threshold"
    method: Given[str] = Given()

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Summary:
        return summarize(run, image, sums=False)[0]

    def decide(self, run: Run, findings: list[Summary], image: Spec) -> Op:
        summary = joined(findings)
        low, high = summary.least_finite, summary.greatest_finite
        if not low < high:
            return Fixed.like(self, value=low if summary.finite else 0)
        if not image.type.is_float:
            width = int(high - low) // MAX_BINS + 1
            edges = np.arange(int(low), int(high) + width + 1, width)
            return Automatic.like(self, edges=edges, levels=edges[1:] - 1)
        # Huge values are halved first, or their differences and sums would overflow.
        unit = 2 if max(-low, high) > 1e38 else 1
        ends = np.float32(low / unit), np.float32(high / unit)
        # Li's method is defined on the values themselves, and the others on bins.
        bins = MAX_BINS if self.method == "li" else _FLOAT_BINS
        values = np.linspace(*ends, bins + 1, dtype="float32")
        edges = keys_of(values * unit, image.type)
        edges[-1] += 1
        return Automatic.like(self, edges=edges, levels=(values[:-1] + values[1:]) / 2 * unit)
