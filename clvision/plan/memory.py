"""What a plan needs in memory, and the tallest bands that fit a budget."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from clvision.core.errors import ImageError
from clvision.core.graph import Node
from clvision.core.kinds import Reduction, WindowOp
from clvision.core.sizes import show_bytes
from clvision.plan import tile
from clvision.plan.fuse import Stage
from clvision.plan.tile import Rows

# Pooled blocks are rounded up, and a band is still being written while the next is made.
_SLACK = 1.5


class Limits(NamedTuple):
    total: int
    buffer: int
    """The largest single buffer."""
    tiling_threshold: int
    """Above this, bands are used wherever they can be: they are no slower, and leave room."""
    source: str
    """Where `total` comes from, for messages."""


class Need(NamedTuple):
    total: int
    buffer: int

    def fits(self, limits: Limits) -> bool:
        return self.total <= limits.total and self.buffer <= limits.buffer


class Work(NamedTuple):
    """Stages, the images wanted of them, and the reduction that will read those, if any."""

    stages: list[Stage]
    sinks: Sequence[Node]
    reduction: Reduction[Any] | None = None

    def wanted(self, rows: Rows) -> dict[Node, Rows]:
        """The rows of each sink for `rows` of the first; one of another size comes whole."""
        first = self.sinks[0].spec.rect
        return {n: rows if n.spec.rect == first else tile.all_rows(n) for n in self.sinks}

    def is_tiny(self) -> bool:
        """Whether counting its memory would take longer than doing it."""
        nodes = (node for stage in self.stages for node in (stage.result, *stage.inputs))
        return sum(node.spec.bytes for node in nodes) < 1 << 20 and self.sinks[0].op is not None

    def need(self, rows: Rows) -> Need:
        needed = tile.rows_needed(self.stages, self.wanted(rows))
        sizes = {node: node.spec.row_bytes * (b - a) for node, (a, b) in needed.items()}
        last_use = tile.last_uses(self.stages)
        live = peak = sum(size for node, size in sizes.items() if node.op is None)
        for index, stage in enumerate(self.stages):
            op, image = stage.result.op, stage.inputs[0].spec
            assert op is not None
            top, bottom = tile.input_rows(stage, needed[stage.result])[0]
            if isinstance(op, WindowOp):
                sizes[stage.result] = stage.result.spec.row_bytes * (bottom - top)
            live += sizes[stage.result]
            peak = max(peak, live + op.scratch(image._replace(height=bottom - top)))
            finished = {n for n in stage.inputs if last_use[n] == index and n not in self.sinks}
            live -= sum(sizes[node] for node in finished)
        if self.reduction:
            band = self.sinks[0].spec._replace(height=rows[1] - rows[0])
            peak = max(peak, live + self.reduction.scratch(band))
        return Need(peak, max(sizes.values()))

    def band_need(self, height: int) -> Need:
        """The most for a band of `height` rows, wherever it lies."""
        whole = self.sinks[0].spec.height
        if self.reduction:
            size = self.reduction.border_size()
            height = min(height + size.top + size.bottom, whole)
        tops = {0, (whole - height) // 2, whole - height}
        needs = [self.need((top, top + height)) for top in tops]
        return Need(int(max(n.total for n in needs) * _SLACK), max(n.buffer for n in needs))

    def blocker(self) -> str | None:
        """The name of a step that needs the whole image."""
        ops = [stage.result.op for stage in self.stages if not tile.can_tile(stage)]
        if self.reduction and not self.reduction.banded:
            ops.append(self.reduction)
        return next((op.name for op in ops if op), None)


def band_height(work: Work, limits: Limits) -> int | None:
    """How many rows to make at a time, or None for all at once. ImageError if nothing fits."""
    image = work.sinks[0].spec
    if limits.total >= 1 << 30 and work.is_tiny():
        return None
    whole = work.need((0, image.height))
    if whole.fits(limits) and whole.total <= limits.tiling_threshold:
        return None
    blocker = work.blocker()
    if not blocker:
        for total in (min(limits.tiling_threshold // 8, limits.total), limits.total):
            if height := _tallest(work, limits._replace(total=total)):
                return height
    if whole.fits(limits):
        return None
    if blocker:
        check_whole(work, limits, blocker)
    raise _too_large("one band", min(whole, work.band_need(1)), limits)


def check_whole(work: Work, limits: Limits, step: str) -> None:
    """Raise ImageError unless the work fits without bands, as `step` needs it to."""
    image = work.sinks[0].spec
    if not (need := work.need((0, image.height))).fits(limits):
        raise _too_large(f"{step} needs the whole {image} image at once, which", need, limits)


def check_size(subject: str, size: int, limits: Limits) -> None:
    if size > limits.total:
        raise _too_large(subject, Need(size, 0), limits)


def _too_large(subject: str, least: Need, limits: Limits) -> ImageError:
    if least.total > limits.total:
        return ImageError(
            f"{subject} takes {show_bytes(least.total)}, more than {limits.source}; "
            f"the least that works is --max-memory {show_bytes(least.total)}"
        )
    return ImageError(
        f"{subject} takes a buffer of {show_bytes(least.buffer)}, and this device's largest "
        f"is {show_bytes(limits.buffer)}; pick another with --device"
    )


def _tallest(work: Work, limits: Limits) -> int:
    low, high = 0, work.sinks[0].spec.height
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if work.band_need(middle).fits(limits) else (low, middle - 1)
    return low
