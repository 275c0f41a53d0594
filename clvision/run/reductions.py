"""Runs the stages that look at an image and give a table or a decision."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from clvision.core.errors import TooLargeError
from clvision.core.image import Spec
from clvision.core.kinds import MeasureOp, Reduction, SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.strips import Strips, StripSurvey
from clvision.plan import tile
from clvision.plan.fuse import Stage
from clvision.run.stages import Values

_BLOCK_ROWS = 4096

Bands = Callable[[], Iterator[tuple[Rect, Values]]]
"""Gives each band of a reduction's area, with the images that it reads."""


def reduce(op: Op, stage: Stage, values: Values, bands: Bands) -> Op | NDArray:
    specs, run = [values.graph.specs[number] for number in stage.images], values.run
    if isinstance(survey := values.graph.operations[stage.result].op, StripSurvey):
        area = values.graph.area(stage.result)
        each = partial(_map_strips, survey, stage, bands)
        strips = Strips(specs[0], specs[1:], area, survey.rows, each)
        if not isinstance(step := survey.step, MeasureOp):
            return survey.look(run, strips)  # type: ignore[no-any-return]
        findings = [] if area.empty else [survey.look(run, strips)]
        return _table(run, step, findings, specs)
    if isinstance(op, MeasureOp):
        return _table(run, op, _findings(op, stage, run, bands), specs)
    # One survey may decide on another, which looks closer.
    while isinstance(op, SurveyOp):
        op = op.decide(run, _findings(op, stage, run, bands), specs[0])
    return op


def _map_strips(
    survey: StripSurvey, stage: Stage, bands: Bands, visit: Callable[..., Any]
) -> list[Any]:
    results = []
    for band, values in bands():
        for strip in band.cut_into_rows(survey.rows):
            with values.observer.timing(survey.name):
                results.append(
                    visit(*(values.run.pack(values.box(n, strip)) for n in stage.images))
                )
        del values
    return results


def _findings(op: Reduction[Any], stage: Stage, run: Run, bands: Bands) -> list[Any]:
    findings: list[Any] = []
    size, refusal = 0, None
    for band, values in bands():
        for finding in _gathered(op, stage, band, values):
            size += op.bytes_kept(finding)
            try:
                run.check_table(f"all that {op.name} finds", size)
                findings = op.merged([*findings, finding]) if findings else [finding]
            except TooLargeError as error:
                # The rest is only counted, so that the message names a budget that works.
                findings, refusal = [], error.with_traceback(None)
        del values
    if refusal:
        raise refusal
    return findings


def _gathered(op: Reduction[Any], stage: Stage, owned: Rect, values: Values) -> Iterator[Any]:
    """The finding of these rows; or of each half, if they hold more than there is room for."""
    if owned.empty:
        return
    views = map(values.box, stage.images, tile.reduction_boxes(values.graph, stage, owned))
    try:
        with values.observer.timing(op.name):
            found = [op.gather(values.run, owned, *map(values.run.pack, views))]
    except TooLargeError:
        if not op.banded or owned.height == 1:
            raise
    else:
        yield found.pop()
        return
    middle = owned.top + owned.height // 2
    for top, bottom in ((owned.top, middle), (middle, owned.bottom)):
        yield from _gathered(op, stage, Rect.between(owned.left, top, owned.right, bottom), values)


def _table(run: Run, op: MeasureOp[Any], findings: list[Any], images: Sequence[Spec]) -> NDArray:
    columns = op.conclude(run, findings, *images)
    listed = op.volume_columns() if images[0].slice_height else op.columns()
    arrays = {name: np.asarray(columns[name]) for name, _ in listed if name in columns}
    layout = [(name, dtype or arrays[name].dtype) for name, dtype in listed if name in arrays]
    count, row = len(arrays[layout[0][0]]), np.dtype(layout)
    run.check_table(f"the table of {op.name}, with {count} rows,", count * row.itemsize)
    table = np.empty(count, row)
    # A block at a time: each column is spread over all the rows, which should stay in the cache.
    for start in range(0, count, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = table[rows]
        for name, column in arrays.items():
            block[name] = column[rows] if column.ndim else column
    return table
