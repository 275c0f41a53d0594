"""From a phase and its sources' descriptions to a Plan. No device is involved, and no pixel."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import Spec
from clvision.core.target import Target
from clvision.plan import fuse
from clvision.plan.graph import Graph, Read, redescribed
from clvision.plan.memory import Limits
from clvision.plan.passes import Pass, passes
from clvision.plan.phases import Phase

_MOST_KEPT = 64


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


def plan(
    phase: Phase, sources: Sources, target: Target, limits: Limits, fuses: bool = True
) -> Plan:
    """Raises ImageError if a step refuses its image, or the work does not fit."""
    graph = phase.graph(sources.specs, limits.pixels)
    stages = fuse.stages(graph.operations, fuses)
    return _fitted(phase, sources, graph, stages, target, limits)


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
    graph = kept and redescribed(kept.graph, sources.specs)
    if kept and graph and max(spec.width * spec.height for spec in graph.specs) <= limits.pixels:
        made = _fitted(phase, sources, graph, kept.stages, target, limits)
    else:
        made = plan(phase, sources, target, limits, fuses)
    if len(phase.plans) >= _MOST_KEPT:
        phase.plans.clear()
    phase.plans[key] = made
    return made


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
