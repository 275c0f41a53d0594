"""Runs a Plan. The command, the API, the worker and the cluster all come through here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from clvision.core.frame import Frame
from clvision.core.kinds import DrawOp, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.strips import StripSurvey
from clvision.core.table import Findings
from clvision.plan import tile
from clvision.plan.graph import MADE_IN_BOXES, REDUCTIONS, Output, Read, Role
from clvision.plan.passes import Pass, takes_bands
from clvision.plan.planner import Plan
from clvision.plan.tile import Work
from clvision.run.observer import Observer
from clvision.run.reductions import reduce
from clvision.run.stages import Destination, Values
from clvision.run.table_units import in_units

_MAKE_IMAGES = (*MADE_IN_BOXES, Role.GLOBAL)


class Measurers(dict[Op, Op]):
    """For each op, the one that runs in its place. That of a measuring step may remember frames."""

    def __missing__(self, op: Op) -> Op:
        return self.setdefault(op, op.start()) if isinstance(op, MeasureOp) else op


def execute(
    plan: Plan,
    run: Run,
    observer: Observer,
    sources: list[Any],
    measurers: Measurers | None = None,
    destination: Destination | None = None,
) -> Iterator[tuple[Output, Any]]:
    """Each output, as soon as it is there: a table, a decision, or an image.

    An image is a View if it was made whole, and otherwise a Frame that makes each band when it is
    asked for. A plan of one pass empties `sources` as it goes, so that their memory is freed.
    A source is a Frame, a View or Findings. `measurers` last from one frame to the next.
    """
    for text in plan.graph.notices:
        observer.notice(text)
    for output, source in plan.graph.unchanged:
        yield output, sources[source]
    values = Values(run, observer, plan.graph, sources)
    for number, source in plan.graph.tables:
        values.data[number] = sources[source].rows
    for source in plan.unread:
        sources[source] = None
    measurers = Measurers() if measurers is None else measurers
    for each in plan.passes:
        if each.notice:
            observer.notice(each.notice)
        if each.band_height is None:
            work = each.work
        elif takes_bands(plan.graph, each.stages[-1]):
            work = ()
            yield from _Bands(plan, each, values).consume(measurers)
        else:
            _Bands(plan, each, values).assemble()
            work = (Work(each.stages[-1], None, ()),)
        for item in work:
            role, op = item.stage.role, plan.graph.operations[item.stage.result].op
            if role in _MAKE_IMAGES:
                values.make(item, destination if destination and _is_result(plan, item) else None)
                if isinstance(op, Read) and len(plan.passes) == 1:
                    sources[op.source] = None
            elif isinstance(op, Output):
                yield op, _output_value(values, item, op)
            else:
                _reduce_or_draw(values, item, measurers)
            values.free(item)
        values.images = {number: values.images[number] for number in each.kept}


def _is_result(plan: Plan, item: Work) -> bool:
    last = plan.stages[-1]
    output = plan.graph.operations[last.result].op
    is_result = isinstance(output, Output) and output.port == "result"
    return is_result and last.images == (item.stage.result,)


def _output_value(values: Values, item: Work, output: Output) -> Any:
    if item.stage.images:
        return values.inputs(item)[0]
    [number] = values.graph.operations[item.stage.result].data
    value = values.data[number]
    if output.port == "name":
        return Findings(value, values.graph.specs[number])
    # Only here, since the steps that draw a table need it in pixels.
    made_by = values.graph.operations[number]
    step = made_by.op.step if isinstance(made_by.op, StripSurvey) else made_by.op
    if output.port == "table" and step.given.get("units"):
        return in_units(value, [values.graph.specs[image] for image in made_by.images])
    return value


def _reduce_or_draw(values: Values, item: Work, measurers: Measurers) -> None:
    """Run a reduction or a drawing, whose images are all at hand."""
    stage, graph = item.stage, values.graph
    operation = graph.operations[stage.result]
    op = measurers[operation.style or operation.op]
    if stage.role in REDUCTIONS:
        band = graph.area(stage.result), values
        values.data[stage.result] = reduce(op, stage, values, lambda: iter([band]))
        return
    assert isinstance(op, MeasureOp | DrawOp)
    [table] = (values.data[number] for number in operation.data)
    with values.observer.timing("draw"):
        drawing = op.draw(values.run, table, *map(values.run.pack, values.inputs(item)))
    values.images[stage.result] = [drawing._replace(spec=graph.specs[stage.result])]


class _Bands:
    """A pass that makes its last stage's inputs a band of rows at a time."""

    def __init__(self, plan: Plan, banded: Pass, values: Values) -> None:
        assert banded.band_height
        self.plan, self.height, self.values = plan, banded.band_height, values
        *self.stages, self.last = banded.stages
        self.held = values.copy()
        """An output's bands may be asked for when the plan has long moved on."""

    def consume(self, measurers: Measurers) -> Iterator[tuple[Output, Frame]]:
        op = measurers[self.plan.graph.operations[self.last.result].op]
        if isinstance(op, Output):
            spec = self.plan.graph.specs[self.last.result]
            yield op, Frame(spec, self._read_band, band_height=self.height)
        else:
            self.values.data[self.last.result] = reduce(
                op, self.last, self.values, self._reduction_bands
            )

    def assemble(self) -> None:
        """Make the last stage's inputs whole."""
        run = self.values.run
        for number in dict.fromkeys(self.last.images).keys() - self.held.images.keys():
            image = run.image(self.plan.graph.specs[number])
            for band in self._bands(image.spec.rect):
                run.copy(image.part(band), self._make_band({number: band}).box(number, band))
                run.finish()
            self.values.images[number] = [image]

    def _read_band(self, box: Rect) -> NDArray:
        [number], values = self.last.images, self.held
        if box.height > self.height:
            part = values.graph.specs[number].sized(box.width, box.height)
            rest = Frame(
                part, lambda b: self._read_band(b.moved(box.left, box.top)), band_height=self.height
            )
            return rest.pixels()
        view = self._make_band({number: box}).box(number, box)
        with values.observer.timing("read back"):
            pixels = values.run.read_image(view)
        values.observer.advanced(box.bottom, view.image.height)
        return pixels

    def _reduction_bands(self) -> Iterator[tuple[Rect, Values]]:
        graph, last = self.plan.graph, self.last
        for band in self._bands(graph.area(last.result)):
            boxes = tile.reduction_boxes(graph, last, band)
            yield band, self._make_band(dict(zip(last.images, boxes, strict=True)))
            self.values.run.finish()

    def _bands(self, area: Rect) -> Iterator[Rect]:
        for band in area.cut_into_rows(self.height):
            yield band
            self.values.observer.advanced(band.bottom - area.top, area.height)

    def _make_band(self, wanted: Mapping[int, Rect]) -> Values:
        values, plan = self.held.copy(), self.plan
        for item in tile.work_for(plan.graph, self.stages, plan.sources.reads_boxes, wanted):
            values.make(item)
            values.free(item)
        return values
