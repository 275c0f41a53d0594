"""From a phase and its sources' descriptions to a Plan. No device is involved, and no pixel."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.errors import ImageError, TooLargeError
from clvision.core.image import Spec
from clvision.core.target import Target
from clvision.plan import fuse
from clvision.plan.graph import Graph, Read, redescribed
from clvision.plan.memory import Limits
from clvision.plan.passes import Pass, passes
from clvision.plan.phases import Phase
from clvision.plan.strips import in_strips

_MAX_KEPT = 64


class Sources(NamedTuple):
    specs: tuple[Spec, ...]
    reads_boxes: tuple[bool, ...]
    """For each, whether a box costs less than its whole rows."""


class Plan(NamedTuple):
    sources: Sources
    graph: Graph
    stages: tuple[fuse.Stage, ...]
    passes: tuple[Pass, ...]
    unread: tuple[int, ...]
    """The sources that no stage reads."""
    has_strips: bool = False
    """Whether its graph was rewritten for this size, and so serves no other."""


def plan(
    phase: Phase, sources: Sources, target: Target, limits: Limits, fuses: bool = True
) -> Plan:
    """Raises ImageError if a step refuses its image, or the work does not fit."""
    graph = phase.graph(sources.specs, limits.pixels)
    stages = fuse.stages(graph.operations, fuses)
    return _whole_or_in_strips(phase, sources, graph, stages, target, limits, fuses)


def plan_for(
    phase: Phase, sources: Sources, target: Target, limits: Limits, fuses: bool = True
) -> Plan:
    """What `plan` gives, but from the phase's kept plan where the sources have the same form.

    For other sizes or metadata its operations and stages are kept, and only the descriptions and
    the bands are worked out again.
    """
    key = target, limits, fuses, *[spec.form for spec in sources.specs]
    kept: Plan | None = phase.plans.get(key)
    if kept and kept.sources == sources:
        return kept
    graph = redescribed(kept.graph, sources.specs) if kept and not kept.has_strips else None
    if kept and graph and max(spec.width * spec.height for spec in graph.specs) <= limits.pixels:
        made = _whole_or_in_strips(phase, sources, graph, kept.stages, target, limits, fuses)
    else:
        made = plan(phase, sources, target, limits, fuses)
    if len(phase.plans) >= _MAX_KEPT:
        phase.plans.clear()
    phase.plans[key] = made
    return made


def _whole_or_in_strips(
    phase: Phase,
    sources: Sources,
    graph: Graph,
    stages: tuple[fuse.Stage, ...],
    target: Target,
    limits: Limits,
    fuses: bool,
) -> Plan:
    """Strips make a global step's input twice or more, so they are the last resort."""
    try:
        return _fitted(phase, sources, graph, stages, target, limits)
    except ImageError as refusal:
        if not (rewritten := in_strips(graph)):
            raise
        try:
            stages = fuse.stages(rewritten.operations, fuses)
            made = _fitted(phase, sources, rewritten, stages, target, limits)
        except TooLargeError as error:
            takes_less = (
                isinstance(refusal, TooLargeError) and limits.total < refusal.least < error.least
            )
            raise (refusal if takes_less else error) from None
    return made._replace(has_strips=True)


def _fitted(
    phase: Phase,
    sources: Sources,
    graph: Graph,
    stages: tuple[fuse.Stage, ...],
    target: Target,
    limits: Limits,
) -> Plan:
    fitted = passes(graph, stages, sources.reads_boxes, target, limits, phase.sharers)
    ops = (graph.operations[stage.result].op for stage in stages)
    read = {op.source for op in ops if isinstance(op, Read)}
    unread = tuple(source for source in range(len(sources.specs)) if source not in read)
    return Plan(sources, graph, stages, fitted, unread)
