"""Plans from a line's words and descriptions, with no device."""

from clvision.core.chain import Chain
from clvision.core.target import target_for
from clvision.plan.memory import Limits
from clvision.plan.phases import phases_of
from clvision.plan.planner import Sources, plan
from clvision.syntax.recipe import links_of_text

TARGET = target_for("cpu", 2)
ROOMY = Limits(1 << 40, 1 << 40, 1 << 40, "there is")


def within(budget):
    return ROOMY._replace(total=budget, source="--max-memory allows")


def phase_of(line):
    [phase] = phases_of(Chain(links_of_text(line)))
    return phase


def planned(line, spec, limits=ROOMY, reads_boxes=True):
    return plan(phase_of(line), Sources((spec,), (reads_boxes,)), TARGET, limits)


def result_of(line, spec):
    graph = planned(line, spec).graph
    return spec if graph.unchanged else graph.specs[-1]
