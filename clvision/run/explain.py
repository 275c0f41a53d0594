"""The plans for an input's first frame, in words. Only headers are read."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from operator import attrgetter
from typing import NamedTuple

from clvision.core.chain import Chain, Outside, Reference
from clvision.core.errors import NoDeviceError
from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp, ViewOp, WindowOp
from clvision.core.sizes import show_bytes
from clvision.core.strips import StripMaker
from clvision.core.table import UNKNOWN_IMAGE
from clvision.core.target import Target, target_for
from clvision.core.text import counted
from clvision.device import discovery
from clvision.device.choice import choose
from clvision.io import ReadOptions, machine, open_image
from clvision.io.formats import raw
from clvision.plan import tile
from clvision.plan.fuse import Stage
from clvision.plan.graph import Output, Read, Role
from clvision.plan.memory import Estimator, Limits
from clvision.plan.passes import takes_bands
from clvision.plan.phases import Branch, phases_of
from clvision.plan.planner import Plan, Sources, plan_for
from clvision.run import forecast, volumes
from clvision.run.drafting import Draft
from clvision.run.engine import limits_for
from clvision.run.forecast import Forecast
from clvision.run.job import Job, Task
from clvision.run.operands import OperandFiles


class ListedImage(NamedTuple):
    id: str
    """What later lines call it, such as #2."""
    spec: Spec
    reads_boxes: bool = True


def explain(job: Job, task: Task, batch: Forecast | None = None) -> Iterator[str]:
    """`batch` is the forecast for all the tasks, if there are more."""
    explanation, draft = Explanation(job, task, batch), Draft(job, task)
    first = yield from explanation.read(task.inputs[0], draft.options, len(task.inputs))
    explanation.choose_device(first.spec)
    result = yield from explanation.chain(job.chain, first._replace(spec=draft.marked(first.spec)))
    if result is None and explanation.is_cut_short:
        yield "     the rest is planned when that step has seen the pixels"
    elif result and task.output:
        yield f"     write {result.id} to {task.shown(task.output)}"
    yield from explanation.summary()


def _device_of(job: Job, expected: Forecast) -> tuple[Target, Limits, str]:
    """With the reason for it."""
    try:
        info = (context := choose(job.device, expected.prefers_cpu)).info
    except NoDeviceError:
        # The steps can be shown all the same.
        room = job.budget or machine.memory()
        limits = Limits(room, room, room, "there is", job.reading.max_pixels)
        return target_for("cpu", machine.cores()), limits, "There is no device to run it on."
    if not discovery.is_automatic(job.device):
        reason = "as asked"
    elif all(found.info.type != "gpu" for found in discovery.devices()):
        reason = "as there is no GPU"
    elif info.type == "gpu" and expected.prefers_cpu:
        reason = "which is open already, or the only one that works"
    elif info.type == "gpu" or expected.prefers_cpu:
        reason = f"as {expected}"
    else:
        reason = "as no GPU works; `clvision doctor` says why"
    limits = limits_for(info, job.budget, job.reading.max_pixels)
    return context.target, limits, f"It runs on {info.name}, {reason}."


class Explanation:
    def __init__(self, job: Job, task: Task, batch: Forecast | None) -> None:
        self.job, self.task, self._batch = job, task, batch
        self.operands = OperandFiles(job, job.reading)
        self.partners = self.operands.for_task(task)
        self.is_cut_short = False
        self._count = self._peak = 0
        self._bands: list[str] = []

    def choose_device(self, first: Spec) -> None:
        expected = self._batch or forecast.for_task(self.job, self.task, first)
        self.target, self.limits, self._device = _device_of(self.job, expected)

    def _listed(self, text: str, spec: Spec, note: str = "") -> Generator[str, None, ListedImage]:
        number, self._count = f"#{self._count}", self._count + 1
        yield f"{number:<4} {text}: {spec}{f' ({note})' if note else ''}"
        return ListedImage(number, spec)

    def read(
        self, path: str, options: ReadOptions, count: int = 1
    ) -> Generator[str, None, ListedImage]:
        """`count` files like it make a sequence."""
        with open_image(path, options) as file:
            groups = volumes.grouped(file.frames, attrgetter("spec"))
            frames = next(groups) if self.job.chain.volumes else [next(file.frames)]
        decoder, frame = raw.decoder(options), frames[0]
        specs = [decoder.infer(each.spec) if decoder else each.spec for each in frames]
        spec = volumes.described(specs * count) if self.job.chain.volumes else specs[0]
        known = yield from self._listed(f"read {path}", spec)
        return known._replace(reads_boxes=frame.reads_boxes or bool(decoder))

    def chain(self, chain: Chain, current: ListedImage) -> Generator[str, None, ListedImage | None]:
        names: dict[str, ListedImage] = {}
        for phase in phases_of(chain):
            sources = [current]
            for each in phase.inputs:
                if each.columns and isinstance(each.reference, Outside):
                    sources.append(ListedImage(str(each.reference), UNKNOWN_IMAGE))
                    continue
                if not (found := (yield from self._find(each.reference, names))):
                    return None
                sources.append(found)
            planned = phase
            if chain.reads_channels:
                counts = tuple(each.spec.length("c") for each in sources)
                sources = [plane for each in sources for plane in _planes(each)]
                planned = phase.for_planes(counts, [each.spec for each in sources])
            _, specs, reads_boxes = zip(*sources, strict=True)
            plan = plan_for(planned, Sources(specs, reads_boxes), self.target, self.limits)
            result = yield from self._plan(plan, sources, names)
            if not (phase.ending and result):
                return result
            op = phase.ending.op
            if isinstance(op, SurveyOp) or (chain.volumes and not result.spec.stack):
                self.is_cut_short = True
                return None
            text = f"{op}, of {result.id}"
            spec = op.infer(volumes.slice_spec(result.spec, 0) if chain.volumes else result.spec)
            spec = volumes.described([spec] * spec.length("z")) if chain.volumes else spec
            current = yield from self._listed(text, spec, "across frames")
        return current

    def _find(
        self, reference: Reference | Branch, names: dict[str, ListedImage]
    ) -> Generator[str, None, ListedImage | None]:
        if isinstance(reference, str):
            return names[reference]
        if isinstance(reference, Outside):
            return (yield from self.read(self.partners[reference.source], self.operands.reading))
        frames = yield from self.read(self.partners[reference.source.source], self.operands.reading)
        return (yield from self.chain(reference.chain, frames))

    def _plan(
        self, plan: Plan, sources: list[ListedImage], names: dict[str, ListedImage]
    ) -> Generator[str, None, ListedImage | None]:
        operations, specs = plan.graph.operations, plan.graph.specs
        outputs = [(output, sources[source]) for output, source in plan.graph.unchanged]
        known: dict[int, ListedImage] = {}
        for stage in plan.stages:
            op, ids = operations[stage.result].op, ", ".join(known[n].id for n in stage.images)
            if isinstance(op, Read):
                known[stage.result] = sources[op.source]
            elif isinstance(op, Output):
                outputs += [(op, known[number]) for number in stage.images]
                if op.port == "name" and not stage.images:
                    names[op.label] = ListedImage(op.label, specs[stage.result])
            elif stage.role in (Role.MEASURE, Role.SURVEY):
                yield f"     {stage.role.name.lower()} {op}, of {ids}"
            else:
                ops = " + ".join(str(operations[number].op) for number in stage.members)
                text = f"{'draw the table' if stage.role is Role.DRAW else ops}, of {ids}"
                note = _manner(plan, stage)
                known[stage.result] = yield from self._listed(text, specs[stage.result], note)
        self._count_memory(plan, known)
        for output, image in outputs:
            if output.port == "save":
                path = self.task.shown(self.task.saves[output.label])
                yield f"     save {image.id} to {path}"
            elif output.port == "name":
                names[output.label] = image
        return next((image for output, image in outputs if output.port == "result"), None)

    def _count_memory(self, plan: Plan, known: dict[int, ListedImage]) -> None:
        once = tile.work_for(plan.graph, plan.stages, plan.sources.reads_boxes, {})
        self._peak = max(self._peak, Estimator(plan.graph, self.target).need(once).total)
        for each in plan.passes:
            if each.band_height:
                last = each.stages[-1]
                op, ids = (
                    plan.graph.operations[last.result].op,
                    {known[n].id for n in last.images},
                )
                user = "" if isinstance(op, Output) else f", for {op.name}"
                verb = "made" if takes_bands(plan.graph, last) else "put together"
                listed = ", ".join(sorted(ids))
                size = _rows(plan.graph.specs[last.images[0]], each.band_height)
                self._bands.append(f"     {listed}: {verb} in bands of {size}{user}")

    def summary(self) -> Iterator[str]:
        ending = ", so it is made in bands:" if self._bands else "."
        yield f"A whole frame takes {show_bytes(self._peak)}{ending}"
        yield from self._bands
        yield self._device


def _planes(image: ListedImage) -> list[ListedImage]:
    stack, count = image.spec.stack, image.spec.length("c")
    if not stack or count == 1:
        return [image]
    specs = (image.spec._replace(stack=stack.changed("c", position=n)) for n in range(count))
    return [image._replace(id=f"{image.id}[{n}]", spec=spec) for n, spec in enumerate(specs)]


def _rows(image: Spec, count: int) -> str:
    return counted(count // image.slice_height, "slice") if image.slice_height else f"{count} rows"


def _manner(plan: Plan, stage: Stage) -> str:
    op, count = plan.graph.operations[stage.result].op, len(stage.members)
    if stage.role is Role.PIXEL:
        return f"one kernel, {count} ops fused" if count > 1 else "one kernel"
    if isinstance(op, WindowOp):
        return f"window, border {','.join(map(str, op.border_size()))}"
    if isinstance(op, StripMaker):
        return f"in strips of {_rows(plan.graph.specs[stage.result], op.rows)}"
    if isinstance(op, ViewOp):
        return "a view, no copy"
    return "mapped" if stage.role is Role.TILED else "needs the whole image"
