"""The stretch that `normalize` comes to, and the passes that find its ends in a histogram."""

from __future__ import annotations

import math
from fractions import Fraction

from clvision.core.image import Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp, SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.params import Flag, Given, Type
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.histogram import (
    MAX_BINS,
    Counting,
    counts_between,
    value_counts,
)
from clvision.ops.common.keys import INFINITE_KEY, value_of
from clvision.ops.tone.lut import Lut

Ends = list[tuple[float, float]]
"""The values that become 0 and white: one pair, or one a channel."""


class Stretching(Op):
    per_channel = Flag(help="Stretch each channel alone, which also removes a colour cast.")
    to = Type(None, help="The result's type. Default: the image's.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        type = self.to or image.type
        return image if type is image.type and not type.is_float else image.with_own_white(type)

    def stretch(self, ends: Ends, image: Spec) -> Op:
        result, type = self.infer(image), image.type
        ends = [(low, high) if low < high else (0, image.white) for low, high in ends]
        if type.size == 4:
            return Stretch.like(self, ends=ends)
        low, high = np.array(ends, "int64").T
        values = np.arange(int(type.lowest), int(type.highest) + 1)[:, None]
        above, span = values.clip(low, high) - low, high - low
        if result.type.is_float:
            table = above / span
        else:
            table = (above * (2 * int(result.white)) + span) // (2 * span)
        return Lut.with_values({"entries": table.astype(result.type.dtype), "to": self.to})


class Stretch(Stretching, PixelOp):
    name = "normalize"
    ends: Given[Ends] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        lows, highs = (PerChannel(image.type, end) for end in zip(*self.ends, strict=True))
        unit = 0.5 if any(high - low > 1e38 for low, high in self.ends) else 1.0
        return PixelFunction("tone/stretch.cl", (lows, highs, unit, float(result.white)))


class Percentiles(Stretching, Counting, SurveyOp[NDArray]):
    """Finds the bins that hold two percentiles. For 32 bits a second pass looks inside them."""

    name = "normalize"
    percents: Given[tuple[float, float]] = Given()

    def _edges(self, image: Spec) -> NDArray:
        type = image.type
        if type.size < 4:
            return np.arange(int(type.lowest), int(type.highest) + 2)
        if type.is_float:
            edges = np.arange(-INFINITE_KEY, INFINITE_KEY + 1, MAX_BINS)
            return np.maximum(edges, 1 - INFINITE_KEY)
        return np.arange(int(type.lowest), int(type.highest) + 2, MAX_BINS)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        if image.type.size < 4:
            return value_counts(run, image)
        return counts_between(run, image, self._edges(image.spec), by_value=False)

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        edges = self._edges(image)
        counts = sum(findings, np.zeros((image.channels, len(edges) - 1), "int64"))
        places = []
        for own in counts if self.per_channel else [counts.sum(axis=0)]:
            below = own.cumsum()
            for percent in self.percents:
                rank = max(math.ceil(int(below[-1]) * Fraction(str(percent)) / 100), 1)
                bin = int(below.searchsorted(rank)) % len(below)
                places.append((int(edges[bin]), rank - int(below[bin] - own[bin])))
        if image.type.size == 4:
            return WithinBins.like(self, places=places)
        values = [first for first, _ in places]
        return self.stretch(list(zip(values[::2], values[1::2], strict=True)), image)


class WithinBins(Stretching, Counting, SurveyOp[NDArray]):
    name = "normalize"
    places: Given[list[tuple[int, int]]] = Given()
    """For each end, the first key of its bin and its rank there, from 1."""

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        found = []
        for index, (first, _) in enumerate(self.places):
            counts = counts_between(run, image, first + np.arange(MAX_BINS + 1), by_value=False)
            found.append(counts[index // 2] if self.per_channel else counts.sum(axis=0))
        return np.array(found)

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        counts = sum(findings, np.zeros((len(self.places), MAX_BINS), "int64"))
        values = [
            value_of(first + int(own.cumsum().searchsorted(rank)), image.type)
            for own, (first, rank) in zip(counts, self.places, strict=True)
        ]
        return self.stretch(list(zip(values[::2], values[1::2], strict=True)), image)
