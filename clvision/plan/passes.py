"""Fits a graph's stages into memory: in one pass if they fit, or else in several, in bands.

Each of several passes ends at a stage that cannot be made in boxes: a global step, a reduction or
an output. It makes what that stage reads, from the sources and from earlier global steps' results.
"""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clvision.core.kinds import MappedOp, Reduction
from clvision.core.region import Rect
from clvision.core.sizes import round_up, show_bytes
from clvision.core.strips import StripMaker, StripSurvey
from clvision.core.target import Target
from clvision.plan import tile
from clvision.plan.fuse import Stage
from clvision.plan.graph import MADE_IN_BOXES, REDUCTIONS, Graph, Output, Role
from clvision.plan.memory import Estimator, Limits, Need, box_bytes, largest, too_large
from clvision.plan.tile import Tile, Work

# Pooled blocks are rounded up, and a band is still being written while the next is made.
_SLACK = 1.5
# Below this many bytes, finding which boxes are needed takes longer than making everything.
_TINY = 1 << 20
# With fewer, the slices that a window reads around a band are most of the work.
_FEW_SLICES = 16


class Pass(NamedTuple):
    stages: tuple[Stage, ...]
    work: tuple[Work, ...] = ()
    """If it runs once."""
    band_height: int | None = None
    """If all but its last stage run for each band of the last one's inputs."""
    kept: frozenset[int] = frozenset()
    """The images that later passes read."""
    notice: str = ""


def passes(
    graph: Graph,
    stages: tuple[Stage, ...],
    reads_boxes: Sequence[bool],
    target: Target,
    limits: Limits,
    sharers: int = 1,
) -> tuple[Pass, ...]:
    """Raises ImageError, with the least memory that would do, if nothing fits."""
    size = sum(graph.specs[stage.result].bytes for stage in stages if stage.role is not Role.OUTPUT)
    may_narrow = (size >= _TINY or graph.specs[0].tags.chunked) and any(
        operation.region or isinstance(operation.op, MappedOp) for operation in graph.operations
    )
    if may_narrow or not _surely_fits(size, limits):
        single = Pass(stages, tile.work_for(graph, stages, reads_boxes, {}))
    else:
        single = Pass(stages, tile.untiled(stages))
    if _surely_fits(size, limits):
        return (single,)
    estimator = Estimator(graph, target)
    need = estimator.need(single.work)
    if need.fits(limits) and need.total <= limits.tiling_threshold:
        return (single,)
    several = [_Candidate(estimator, reads_boxes, sharers, *each) for each in _split(graph, stages)]
    if all(each.least_need.fits(limits) for each in several):
        return tuple(each.fitted(limits) for each in several)
    if need.fits(limits):
        return (single,)
    if all(each.least_need.fits(limits) or each.may_exceed(limits) for each in several):
        return tuple(
            each.fitted(limits) if each.least_need.fits(limits) else each.exceeding(limits)
            for each in several
        )
    worst = max(several, key=lambda each: (each.least_need.total > limits.total, each.least_need))
    raise too_large(
        worst.subject(), min(need, largest(each.least_need for each in several)), limits
    )


def takes_bands(graph: Graph, stage: Stage) -> bool:
    """Whether a pass's last stage can do with a band of its inputs at a time."""
    op = graph.operations[stage.result].op
    if isinstance(op, Output):
        return bool(stage.images) and not op.needed_whole_by
    return stage.role in REDUCTIONS and isinstance(op, Reduction) and op.banded


def _surely_fits(size: int, limits: Limits) -> bool:
    """Whether images of `size` bytes in all leave so much room that scratch cannot matter."""
    room = min(limits.tiling_threshold // 16, limits.total // 64, limits.buffer // 4)
    return limits.total >= 1 << 30 and size <= room


def _split(
    graph: Graph, stages: Sequence[Stage]
) -> Iterator[tuple[tuple[Stage, ...], frozenset[int], frozenset[int]]]:
    """Each pass's stages, and the images that are held before it and after it."""
    boxed = {stage.result: stage for stage in stages if stage.role in MADE_IN_BOXES}
    position = {stage.result: index for index, stage in enumerate(stages)}
    groups, last_pass = list[tuple[Stage, ...]](), dict[int, int]()
    for last in (stage for stage in stages if stage.result not in boxed):
        found, waiting = set[int](), list(last.images)
        while waiting:
            if (number := waiting.pop()) not in boxed:
                last_pass[number] = len(groups)
            elif number not in found:
                found.add(number)
                waiting += boxed[number].images
        groups.append((*(boxed[n] for n in sorted(found, key=position.__getitem__)), last))
    held = frozenset[int]()
    for index, group in enumerate(groups):
        kept = frozenset(n for n in (*held, group[-1].result) if last_pass.get(n, 0) > index)
        yield group, held, kept
        held = kept


class _Candidate:
    """One of several passes, before its band height is settled."""

    def __init__(
        self,
        estimator: Estimator,
        reads_boxes: Sequence[bool],
        sharers: int,
        stages: tuple[Stage, ...],
        held: frozenset[int],
        kept: frozenset[int],
    ) -> None:
        self.estimator, self.graph, self.reads_boxes = estimator, estimator.graph, reads_boxes
        self.held = held
        self.slack, self.last, specs = _SLACK * sharers, stages[-1], estimator.graph.specs
        self.unbanded = Pass(
            stages, tile.work_for(self.graph, stages, reads_boxes, {}, kept), kept=kept
        )
        sizes = {number: specs[number].bytes for number in held}
        self.unbanded_need = estimator.need(self.unbanded.work, sizes)
        self.made = [number for number in dict.fromkeys(self.last.images) if number not in held]
        self.takes_bands = takes_bands(self.graph, self.last)
        if not self.takes_bands:
            sizes |= {number: specs[number].bytes for number in self.made}
        self.resident_need = Need(sum(sizes.values()), max(sizes.values(), default=0))
        """What is in memory beside the bands."""
        self.last_stage_need = (
            self.resident_need
            if self.takes_bands
            else estimator.need(self.unbanded.work[-1:], sizes)
        )
        self.height = max((specs[number].height for number in self.last.images), default=1)
        ops = [self.graph.operations[stage.result].op for stage in stages]
        self.slice_height = specs[self.last.images[0]].slice_height if self.last.images else 0
        self.least_height = self.slice_height or 1
        """Its bands are a multiple of this."""
        if isinstance(ops[-1], StripSurvey):
            self.least_height = ops[-1].rows
        self.strip = max((op.rows for op in ops if isinstance(op, StripMaker)), default=1)
        self.least_need = min(self.unbanded_need, self._banded(self.least_height))

    def fitted(self, limits: Limits) -> Pass:
        is_small = (
            self.unbanded_need.total <= limits.tiling_threshold
            or self.least_need == self.unbanded_need
        )
        if is_small and self.unbanded_need.fits(limits):
            return self.unbanded
        modest = max(
            self.resident_need.total + limits.tiling_threshold // 8, self.last_stage_need.total
        )
        if (strip := max(self.strip, self.least_height)) > 1:
            modest = max(modest, self._banded(max(strip, _FEW_SLICES * self.slice_height)).total)
        for total in (min(modest, limits.total), limits.total):
            room = limits._replace(total=total)
            step = self.least_height
            heights = range(step, round_up(self.height, step) + 1, step)
            fitting = bisect.bisect(heights, False, key=lambda h: not self._banded(h).fits(room))
            tallest = fitting * step
            if self.strip % step == 0 and tallest > self.strip:
                # A band that ends inside a strip has that strip made again for the next.
                tallest -= tallest % self.strip
            if tallest:
                return self.unbanded._replace(work=(), band_height=tallest)
        return self.unbanded

    def may_exceed(self, limits: Limits) -> bool:
        """A drawing may go over the budget, with a notice, as long as each of its inputs fits."""
        graph, images = self.graph, self.last.images
        if self.last.role is not Role.DRAW:
            return any(graph.operations[number].role is Role.DRAW for number in self.held)
        size = max(graph.specs[number].bytes for number in images)
        return Need(size, self.least_need.buffer).fits(limits)

    def exceeding(self, limits: Limits) -> Pass:
        notice = f"--draw takes {show_bytes(self.least_need.total)}, more than {limits.source}"
        return self.fitted(limits._replace(total=self.least_need.total))._replace(
            notice=notice if self.last.role is Role.DRAW else ""
        )

    def subject(self) -> str:
        if self.takes_bands or not self.last.images:
            return "one band"
        op = self.graph.operations[self.last.result].op
        step = (op.needed_whole_by or op if isinstance(op, Output) else op).name
        return (
            f"{step} needs the whole {self.graph.specs[self.last.images[0]]} image at once, which"
        )

    def _banded(self, height: int) -> Need:
        """The most for bands of `height` rows, wherever they lie."""
        band = largest([Need(0, 0), *self._bands(height)])
        total = self.resident_need.total + int(band.total * self.slack)
        return largest([Need(total, band.buffer), self.resident_need, self.last_stage_need])

    def _bands(self, height: int) -> Iterator[Need]:
        graph, last = self.graph, self.last
        if not (self.takes_bands and last.role in REDUCTIONS):
            for number in self.made:
                for box in self._samples(graph.specs[number].rect, height):
                    yield self._making({number: box})
            return
        for owned in self._samples(graph.area(last.result), height):
            boxes = tile.reduction_boxes(graph, last, owned)
            wanted = dict(zip(last.images, boxes, strict=True))
            yield self._making(wanted)
            read = sum(
                box_bytes(graph.specs[n], box) for n, box in wanted.items() if n in self.made
            )
            scratch = self.estimator.scratch(last, Tile(owned, boxes))
            yield Need(read + scratch.total, scratch.buffer)

    def _samples(self, area: Rect, height: int) -> Iterator[Rect]:
        """Bands at the top and the bottom, and one in the middle that begins as a strip ends."""
        height, last = min(height, area.height), self.slice_height or 1
        middle = (area.height - height) // 2
        middle = max(middle - (area.top + middle + last) % max(self.strip, last), 0)
        for top in {0, middle, area.height - height}:
            yield Rect(area.left, area.top + top, area.width, height)

    def _making(self, wanted: dict[int, Rect]) -> Need:
        stages = self.unbanded.stages[:-1]
        return self.estimator.need(tile.work_for(self.graph, stages, self.reads_boxes, wanted))
