"""The memory that a run may use, and what a list of work needs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from clvision.core.errors import TooLargeError
from clvision.core.image import MAX_PIXELS, Spec
from clvision.core.kinds import DrawOp, KernelOp, Reduction, SequenceOp, ViewOp, WindowOp
from clvision.core.region import Rect
from clvision.core.sizes import show_bytes
from clvision.core.table import as_table
from clvision.core.target import Target
from clvision.core.view import View
from clvision.plan.dry_run import DryRun
from clvision.plan.fuse import Stage
from clvision.plan.graph import REDUCTIONS, Graph, Operation, Output, Role
from clvision.plan.tile import Tile, Work

# Bands leave a third of the budget free, which a table may use. A small one needs no budget.
_TABLE_SHARE = 3
SMALL_TABLE = 8 << 20
# A few lines for each core take no more than Python's own objects, which are not counted either.
FREE_SCRATCH = 64 << 10


class Limits(NamedTuple):
    total: int
    buffer: int
    """The largest single buffer."""
    tiling_threshold: int
    """Above this, bands are used wherever they can be: they are no slower, and leave room."""
    source: str
    """Where `total` comes from, for messages."""
    pixels: int = MAX_PIXELS
    """Of a step's result."""


class Need(NamedTuple):
    total: int
    buffer: int

    def fits(self, limits: Limits) -> bool:
        return self.total <= limits.total and self.buffer <= limits.buffer


def largest(needs: Iterable[Need]) -> Need:
    return Need(*map(max, zip(*needs, strict=True)))


def box_bytes(image: Spec, box: Rect) -> int:
    return box.pixels * image.channels * image.type.size


class Estimator:
    def __init__(self, graph: Graph, target: Target) -> None:
        self.graph = graph
        self._run = DryRun(target)
        self._scratch: dict[object, Need] = {}
        outputs = (each for each in graph.operations if each.role is Role.OUTPUT)
        results = (graph.specs[number] for each in outputs for number in each.images)
        self._copies = max((spec.interleaved_volumes for spec in results), default=1)
        """Volumes whose slices take turns in the file are all in memory until they are written."""

    def need(self, work: Iterable[Work], held: Mapping[int, int] = {}) -> Need:
        """The peak, with the bytes of each image that is `held` before they begin."""
        sizes, peak, buffer = dict(held), sum(held.values()), 0
        live = peak
        for stage, tiles, frees in work:
            spec = self.graph.specs[stage.result]
            whole = Tile(spec.rect, tuple(self.graph.specs[n].rect for n in stage.images))
            for tile in tiles or (whole,):
                size, scratch = self._result_bytes(stage, tile), self.scratch(stage, tile)
                sizes[stage.result] = sizes.get(stage.result, 0) + size
                live += size
                peak, buffer = max(peak, live + scratch.total), max(buffer, size, scratch.buffer)
            if isinstance(self.graph.operations[stage.result].op, ViewOp) and frees:
                # The view keeps all that it is a part of, and may be copied to be read.
                sizes[stage.result] += sizes.pop(frees[0], 0)
            live -= sum(sizes.pop(number, 0) for number in frees)
        return Need(peak * self._copies, buffer)

    def _result_bytes(self, stage: Stage, tile: Tile) -> int:
        if stage.role in (*REDUCTIONS, Role.OUTPUT, Role.DRAW):
            return 0  # a drawing allocates its own picture, and so has it among its scratch
        return box_bytes(self.graph.specs[stage.result], self._written(stage, tile))

    def _written(self, stage: Stage, tile: Tile) -> Rect:
        is_window = isinstance(self.graph.operations[stage.result].op, WindowOp)
        return tile.inputs[0] if is_window else tile.box

    def scratch(self, stage: Stage, tile: Tile) -> Need:
        """What a stage allocates beside its inputs and its result."""
        if stage.role in (Role.READ, Role.PIXEL) or tile.box.empty:
            return Need(0, 0)
        op, specs, run = self.graph.operations[stage.result].op, self.graph.specs, self._run
        inputs = [specs[number] for number in stage.images]
        key = (
            op,
            *(i.form for i in inputs),
            *((b.width, b.height) for b in (tile.box, *tile.inputs)),
        )
        if key not in self._scratch:
            views = list(map(run.given, inputs, tile.inputs))
            work: Callable[[], object]
            if stage.role is Role.DRAW:
                work = partial(_draw_nothing, self.graph.operations[stage.result], run, *views)
            elif isinstance(op, Output) and isinstance(op.needed_whole_by, SequenceOp):
                work = partial(_take_one_frame, op.needed_whole_by, run, *views)
            elif isinstance(op, Reduction):
                work = partial(op.start().gather, run, tile.box, *views)
            elif isinstance(op, KernelOp) and not isinstance(op, ViewOp):
                dst = run.given(specs[stage.result], self._written(stage, tile))
                work = partial(op.apply, run, dst, *views)
            else:
                return Need(0, 0)
            total, buffer = run.scratch(work)
            free = 0 if isinstance(op, Output) else FREE_SCRATCH
            self._scratch[key] = Need(max(total - free, 0), buffer)
        return self._scratch[key]


def _draw_nothing(operation: Operation, run: DryRun, *views: View) -> None:
    assert isinstance(operation.op, DrawOp)
    if style := operation.style:
        style.start().draw(run, style.empty_table(), *views)
    else:
        operation.op.draw(run, as_table([]), *views)


def _take_one_frame(op: SequenceOp, run: DryRun, frame: View) -> None:
    op.infer(frame.spec)
    for _ in () if op.holds_every_frame else op.across(run, iter([frame])):
        pass


def check_size(subject: str, size: int, limits: Limits) -> None:
    if size > limits.total:
        raise too_large(subject, Need(size, 0), limits)


def table_fits(size: int, limits: Limits) -> bool:
    return size <= max(limits.total // _TABLE_SHARE, SMALL_TABLE)


def check_table(subject: str, size: int, limits: Limits) -> None:
    if not table_fits(size, limits):
        raise TooLargeError(
            f"{subject} takes {show_bytes(size)}, and a table may have a third of what "
            f"{limits.source}; ask for fewer rows, or give "
            f"--max-memory {show_bytes(_TABLE_SHARE * size)}"
        )


def too_large(subject: str, least: Need, limits: Limits) -> TooLargeError:
    if least.total > limits.total:
        error = TooLargeError(
            f"{subject} takes {show_bytes(least.total)}, more than {limits.source}; "
            f"the least that works is --max-memory {show_bytes(least.total)}"
        )
    else:
        error = TooLargeError(
            f"{subject} takes a buffer of {show_bytes(least.buffer)}, and this device's largest "
            f"is {show_bytes(limits.buffer)}; pick another with --device"
        )
    error.least = least.total
    return error
