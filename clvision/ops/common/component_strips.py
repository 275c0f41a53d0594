"""Connected components of an image that comes in strips."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import U32
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.strips import StripOp, Strips
from clvision.core.view import View
from clvision.ops.common.components import Components, Rule
from clvision.ops.common.seams import Ends, join_pieces


class _Names(NamedTuple):
    """How a strip's own labels become the image's."""

    count: int  # type: ignore[assignment]
    before: int
    """The components that begin in the strips above."""
    repeats: NDArray
    """Its labels whose component has begun earlier, rising."""
    names: NDArray
    """The image's label for each of those."""


class StripLabels:
    """Labels any strip as the whole image would be labelled."""

    def __init__(self, run: Run, strips: Strips, connectivity: int, invert: bool) -> None:
        self._run, self._options = run, (connectivity, invert)
        counts: dict[int, int] = {}

        def ends_of(strip: View) -> Ends:
            counts[strip.top], ends = Components(run, strip, connectivity, invert).labelled_ends()
            return ends

        pieces = join_pieces(run, strips, connectivity, ends_of)
        names = np.zeros(sum(len(each.roots) for each in pieces.values()), "int64")
        self._strips: dict[int, _Names] = {}
        self.count = start = 0
        for top, (_, labels, first) in pieces.items():
            own = np.arange(start, start + len(labels))
            repeats = first != own
            names[own] = self.count + labels.astype("int64") - repeats.cumsum()
            self._strips[top] = _Names(
                counts[top], self.count, labels[repeats], names[first[repeats]]
            )
            self.count += counts[top] - int(repeats.sum())
            start += len(labels)
        if self.count > U32.highest:
            raise ImageError(f"there are {self.count:,} objects, more than u32 labels can number")

    def paint(self, dst: View, strip: View) -> None:
        count, before, repeats, earlier = self._strips[strip.top]
        is_new = np.ones(count + 1, bool)
        is_new[0] = is_new[repeats] = False
        names = is_new.cumsum(dtype="uint32")
        names += np.uint32(before)
        names[repeats] = earlier
        Components(self._run, strip, *self._options).label(dst, self._run.upload(names))


class KeepsComponents(StripOp[dict[int, NDArray]]):
    """Gives a u8 mask of the components that pass its `rule`."""

    def rule(self) -> Rule:
        raise NotImplementedError

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        rule = self.rule()
        Components(run, src, rule.connectivity, rule.invert).keep(dst, rule)

    def survey(self, run: Run, strips: Strips) -> dict[int, NDArray]:
        """For each strip, the roots that pass only with their pieces in other strips."""
        rule = self.rule()

        def ends_of(strip: View) -> Ends:
            return Components(run, strip, rule.connectivity, rule.invert).scored_ends(rule)

        pieces = join_pieces(run, strips, rule.connectivity, ends_of)
        _, scores, first = map(np.concatenate, zip(*pieces.values(), strict=True))
        passes = np.bincount(first, scores) >= rule.enough
        return {
            top: each.roots[passes[each.first] & (each.values < rule.enough)]
            for top, each in pieces.items()
        }

    def apply_strip(
        self, run: Run, found: dict[int, NDArray], dst: View, src: View, *operands: View
    ) -> None:
        rule = self.rule()
        Components(run, src, rule.connectivity, rule.invert).keep(dst, rule, found[src.top])
