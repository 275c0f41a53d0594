"""Rewrites a graph so that its global steps work in strips; see `clvision.core.strips`."""

from __future__ import annotations

from clvision.core.image import Spec
from clvision.core.strips import MeasuresStrips, StripMaker, StripOp, StripSurvey, strip_height
from clvision.plan.graph import Graph, Operation, Role


def in_strips(graph: Graph) -> Graph | None:
    """Each step that can becomes a survey and a tiled op. None if none can."""
    made: list[tuple[Operation, Spec]] = []
    numbers: list[int] = []
    has_strips = False
    for number, (was, spec) in enumerate(zip(graph.operations, graph.specs, strict=True)):
        images, data = (tuple(numbers[n] for n in each) for each in (was.images, was.data))
        operation = was._replace(images=images, data=data)
        if was.role is Role.GLOBAL and isinstance(was.op, StripOp):
            given = {"step": was.op, "rows": strip_height(spec, spec.height)}
            survey = Operation(Role.SURVEY, StripSurvey.with_values(given), images)
            made.append((survey, graph.specs[was.images[0]]))
            operation = Operation(
                Role.TILED, StripMaker.with_values(given), images, (len(made) - 1,)
            )
        elif was.role is Role.MEASURE and isinstance(was.op, MeasuresStrips):
            rows = strip_height(spec, max(graph.area(number).height, 1))
            operation = operation._replace(op=StripSurvey(step=was.op, rows=rows))
        has_strips |= operation.op is not was.op
        numbers.append(len(made))
        made.append((operation, spec))
    if not has_strips:
        return None
    operations, specs = zip(*made, strict=True)
    tables = tuple((numbers[number], source) for number, source in graph.tables)
    return graph._replace(operations=operations, specs=specs, size_keys=(), tables=tables)
