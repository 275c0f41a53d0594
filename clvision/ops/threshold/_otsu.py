"""Otsu's level: from one histogram for 8 and 16 bits, and from the range and then one for 32."""

from __future__ import annotations

import math

from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.histogram import (
    MOST_BINS,
    Counting,
    counts_between,
    value_counts,
)
from clvision.ops.common.keys import keys_of
from clvision.ops.common.summary import Summary, joined, summarize
from clvision.ops.threshold._fixed import Fixed, Masking

_FLOAT_BINS = 256


def best_level(counts: NDArray, levels: NDArray) -> float:
    """The last level of the dark class, where the variance between the classes is greatest."""
    used = np.flatnonzero(counts)
    if len(used) < 2:
        return levels[used[0]].item() if len(used) else 0
    # Single precision where scikit-image has it, since that decides between near ties.
    weights, values = counts[used].astype("float32"), levels[used]
    if values.dtype.kind == "f":
        values = np.ldexp(values, -math.frexp(np.abs(values).max())[1])
    moments = weights * values
    dark, bright = np.cumsum(weights)[:-1], np.cumsum(weights[::-1])[-2::-1]
    apart = np.cumsum(moments)[:-1] / dark - np.cumsum(moments[::-1])[-2::-1] / bright
    level: float = levels[used[np.argmax(dark * bright * apart**2)]].item()
    return level


class Otsu(Masking, Counting, SurveyOp[NDArray]):
    name = "threshold"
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
        return Fixed.like(self, value=best_level(counts, levels))


class WideOtsu(Masking, SurveyOp[Summary]):
    """Finds the range of 32-bit values, to lay bins over it."""

    name = "threshold"

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Summary:
        return summarize(run, image, sums=False)[0]

    def decide(self, run: Run, findings: list[Summary], image: Spec) -> Op:
        summary = joined(findings)
        low, high = summary.least_finite, summary.greatest_finite
        if not low < high:
            return Fixed.like(self, value=low if summary.finite else 0)
        if not image.type.is_float:
            width = int(high - low) // MOST_BINS + 1
            edges = np.arange(int(low), int(high) + width + 1, width)
            return Otsu.like(self, edges=edges, levels=edges[1:] - 1)
        # Huge values are halved first, or their differences and sums would overflow.
        unit = 2 if max(-low, high) > 1e38 else 1
        ends = np.float32(low / unit), np.float32(high / unit)
        values = np.linspace(*ends, _FLOAT_BINS + 1, dtype="float32")
        edges = keys_of(values * unit, image.type)
        edges[-1] += 1
        return Otsu.like(self, edges=edges, levels=(values[:-1] + values[1:]) / 2 * unit)
