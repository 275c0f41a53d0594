"""Gets pixels and findings out of a graph, within the memory that it may use."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any

from clvision.core.frame import Frame, Metadata
from clvision.core.graph import Node
from clvision.core.kinds import Reduction, SurveyOp
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.sizes import show_bytes
from clvision.core.view import View
from clvision.device.context import Context
from clvision.device.forking import check_not_forked
from clvision.device.queue import Queue
from clvision.io import machine
from clvision.plan import fuse, memory
from clvision.plan.infer import Graph
from clvision.plan.memory import Limits, Work
from clvision.run.observer import Observer
from clvision.run.stages import StageRunner

_CPU_TILING_THRESHOLD = 1 << 30
_IDLE = 512 << 20
_threads = threading.local()


def engine_for(context: Context, observer: Observer, budget: int | None = None) -> Engine:
    """This thread's engine on `context`, set up for a new run."""
    check_not_forked()
    engines: dict[Context, Engine] = _threads.__dict__.setdefault("engines", {})
    if context not in engines:
        engines[context] = Engine(context)
        observer.ready()
    engines[context].begin(observer, budget)
    return engines[context]


def release_idle_memory() -> None:
    """Of this thread's engines."""
    for engine in _threads.__dict__.get("engines", {}).values():
        engine.release_idle()


def limits_for(context: Context, budget: int | None) -> Limits:
    info = context.info
    # A CPU's memory is also everybody else's; a GPU gains nothing from bands until it is full.
    on_cpu = info.type == "cpu"
    available = (min(info.memory, machine.memory()) if on_cpu else info.memory) * 3 // 4
    tiling_threshold = min(_CPU_TILING_THRESHOLD, available) if on_cpu else available
    if budget is not None and budget <= available:
        return Limits(budget, info.largest_buffer, tiling_threshold, "--max-memory allows")
    source = f"the {show_bytes(available)} that {info.name} has"
    return Limits(budget or available, info.largest_buffer, tiling_threshold, source)


class Engine(Queue):
    """Implements `clvision.core.launch.Run`."""

    fuses = True
    """Without fusion each op is a kernel of its own, which tests compare the fused ones with."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._budget: int | None = -1
        self.begin(Observer(), None)

    def begin(self, observer: Observer, budget: int | None) -> None:
        self.observer = observer
        if budget != self._budget:
            self._budget = budget
            self.limits = limits_for(self.context, budget)
            self.keep_idle(_IDLE if budget is None else budget // 4)

    def notice(self, text: str) -> None:
        self.observer.notice(text)

    def check_room(self, subject: str, size: int) -> None:
        memory.check_size(subject, size, self.limits)

    def on_long_build(self) -> None:
        self.observer.compiling()

    def graph(self) -> Graph:
        return Graph(self._survey, self.notice)

    def apply(self, op: Op, image: View, *operands: View) -> View:
        # The op that asks has counted this in its scratch, and its own time covers it.
        graph, outer = self.graph(), self.limits
        self.limits = Limits(1 << 62, 1 << 62, 1 << 62, "")
        try:
            result = graph.add(op, *(graph.source(view.alone()) for view in (image, *operands)))
            runner = StageRunner(self, Observer())
            runner.untiled(fuse.stages([result], self.fuses))
            return self.pack(runner.view(result))
        finally:
            self.limits = outer

    def plan(self, sinks: Sequence[Node], reduction: Reduction[Any] | None = None) -> Work:
        return Work(fuse.stages(sinks, self.fuses), sinks, reduction)

    def fits_whole(self, node: Node) -> bool:
        return self.plan([node]).need((0, node.spec.height)).fits(self.limits)

    def view(self, node: Node, whole_for: str | None = None, into: View | None = None) -> View:
        """All of `node` on the device. `whole_for` names the step that cannot do with bands."""
        work = self.plan([node])
        memory.check_whole(work, self.limits, whole_for or "this")
        return self._whole(work, into)[0]

    def frame(self, node: Node, metadata: Metadata, into: View | None = None) -> Frame:
        """`node` for the host. If it must be made in bands, each is made when it is asked for."""
        if node.frame is not None:
            return Frame(node.spec, metadata, node.frame.rows, band_height=node.frame.band_height)
        work = self.plan([node])
        height = memory.band_height(work, self.limits)
        if height is None:
            return Frame.of(self._download(self._whole(work, into)[0]), node.spec, metadata)
        runner = StageRunner(self, self.observer)

        def band(top: int, bottom: int) -> NDArray:
            pixels = self._download(runner.band(work.stages, {node: (top, bottom)})[0])
            self.observer.advanced(bottom, node.spec.height)
            return pixels

        return Frame(node.spec, metadata, band, band_height=height)

    def gather(self, op: Reduction[Any], inputs: Sequence[Node], region: Rect | None) -> list[Any]:
        """The findings of `op` over the valid part of `region`, a band at a time if need be."""
        image = inputs[0].spec
        area = region or image.rect
        for node in inputs:
            if node.spec.rect == image.rect:
                area = area.intersection(node.spec.valid_rect)
        if area.empty:
            return []
        work = self.plan(inputs, op)
        height = memory.band_height(work, self.limits)
        if height is None:
            return [self._gather(op, area, area, self._whole(work))]
        runner, reach = StageRunner(self, self.observer), op.border_size()
        findings: list[Any] = []
        for top in range(area.top, area.bottom, height):
            owned = area.intersection(Rect(area.left, top, area.width, height))
            rows = max(top - reach.top, area.top), min(owned.bottom + reach.bottom, area.bottom)
            wanted = work.wanted(rows)
            views = dict(zip(wanted, runner.band(work.stages, wanted), strict=True))
            seen = Rect.between(area.left, rows[0], area.right, rows[1])
            findings.append(self._gather(op, owned, seen, [views[node] for node in inputs]))
            findings = op.merged(findings)
            self.finish()
            self.observer.advanced(owned.bottom - area.top, area.height)
        return findings

    def _gather(self, op: Reduction[Any], owned: Rect, seen: Rect, views: list[View]) -> Any:
        rect = views[0].image.rect
        parts = [v.part(seen) if v.image.rect == rect and seen != rect else v for v in views]
        with self.observer.timing(op.name):
            return op.gather(self, owned, *map(self.pack, parts))

    def _survey(self, op: SurveyOp[Any], inputs: Sequence[Node], region: Rect | None) -> Op:
        op.infer(*(node.spec for node in inputs))
        return op.decide(self, self.gather(op, inputs, region), inputs[0].spec)

    def _whole(self, work: Work, into: View | None = None) -> list[View]:
        runner = StageRunner(self, self.observer)
        runner.untiled(work.stages, into)
        return [runner.view(node) for node in work.sinks]

    def _download(self, view: View) -> NDArray:
        with self.observer.timing("read back"):
            return self.read_image(view)
