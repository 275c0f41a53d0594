"""Cuts a chain into phases: stretches that can be planned from descriptions alone.

A phase ends at a step across frames, and at one whose result's size only the pixels can tell.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from clvision.core.chain import (
    INPUT,
    Chain,
    From,
    Link,
    Name,
    Outside,
    Reference,
    Save,
    Step,
    references,
)
from clvision.core.image import Spec
from clvision.core.kinds import CuttingOp, DrawOp, MeasureOp, SequenceOp, SurveyOp
from clvision.core.op import Op, Planes
from clvision.ops.layout.draw import Draw
from clvision.plan import planes, steps
from clvision.plan.builder import GraphBuilder
from clvision.plan.graph import Graph, Output

_MAX_KEPT = 64


class Branch(NamedTuple):
    """`from darks.tif then project`: it runs once, and its result is then paired like a file."""

    source: Outside
    chain: Chain


class Input(NamedTuple):
    """An image that a phase takes beside the current one."""

    reference: Reference | Branch
    any_frame: bool = False
    """Whether the last of several frames will do, as it does to draw on."""
    columns: tuple[str, ...] = ()
    """If it is a table and no image: the columns that are looked at."""


class Phase:
    """Links, and the step that ends them. Source 0 is the current image, and `inputs` follow."""

    def __init__(
        self,
        links: Sequence[Link | Branch],
        ending: Step | None = None,
        *,
        names: Sequence[str] = (),
        is_first: bool = False,
        sharers: int = 1,
        needed_whole_by: Op | None = None,
        table_step: Step | None = None,
    ) -> None:
        self.table_step = table_step
        """The step whose table the run gives, which may be in another phase."""
        self.links, self.ending, self.is_first = tuple(links), ending, is_first
        self.names = tuple(names)
        """Those that it gives to later phases."""
        self.sharers = sharers
        """How many phases may have a band in memory at once."""
        self.needed_whole_by = needed_whole_by
        """The step that needs its result whole, on the device."""
        self.plans: dict[Hashable, Any] = {}
        """The latest plan for each form of sources; see `plan_for`."""
        self._plane_counts: tuple[int, ...] = ()
        self._by_planes: dict[Hashable, Phase] = {}
        self.inputs: list[Input] = []
        self._sources: dict[Hashable, int] = {}
        self._depends: dict[str | None, frozenset[int]] = {None: frozenset([0])}
        """The sources that each name is made of, and under None the result."""
        if is_first:
            self._depends[INPUT] = self._depends[None]
        for link in self.links:
            self._trace(link)

    def after(self, step: Step) -> Phase:
        return Phase(
            (step, *self.links),
            self.ending,
            names=self.names,
            sharers=self.sharers,
            table_step=self.table_step,
        )

    def is_constant(self, name: str | None, sources: Sequence[bool]) -> bool:
        """Whether a named image, or the result, is made only of sources that are constant."""
        return True in sources and all(sources[source] for source in self._depends[name])

    def _trace(self, link: Link | Branch) -> None:
        if isinstance(link, Name):
            self._depends[link.name] = self._depends[None]
        elif isinstance(link, From | Branch):
            self._depends[None] = self._made_of(link.reference if isinstance(link, From) else link)
        elif isinstance(link, Step):
            columns = link.op.operands.columns if link.op.operands else ()
            sources = [self._made_of(each, columns=columns) for each in _operands(link)]
            if link.canvas is not None:
                sources.append(self._made_of(link.canvas, any_frame=True))
            self._depends[None] = self._depends[None].union(*sources)

    def _made_of(
        self, reference: Reference | Branch, any_frame: bool = False, columns: tuple[str, ...] = ()
    ) -> frozenset[int]:
        if isinstance(reference, str) and reference in self._depends:
            return self._depends[reference]
        if (key := _key(reference, any_frame)) not in self._sources:
            self.inputs.append(Input(reference, any_frame, columns))
            self._sources[key] = len(self.inputs)
        return frozenset([self._sources[key]])

    def for_planes(self, counts: tuple[int, ...], sources: Sequence[Spec]) -> Phase:
        """The same, with so many sources for each image: one a plane."""
        channels = [s.stack and (s.stack.style, s.stack.axis("c")) for s in sources]
        if (key := (counts, *channels)) not in self._by_planes:
            if len(self._by_planes) >= _MAX_KEPT:
                self._by_planes.clear()
            other = copy.copy(self)
            other.plans, other._plane_counts = {}, counts
            self._by_planes[key] = other
        return self._by_planes[key]

    def graph(self, sources: Sequence[Spec], max_pixels: int) -> Graph:
        builder = GraphBuilder()
        starts = list(itertools.accumulate(self._plane_counts or [1] * len(sources), initial=0))

        def read(source: int) -> Planes:
            is_table = source and self.inputs[source - 1].columns
            add = builder.read_table if is_table else builder.read
            return tuple(add(n, sources[n]) for n in range(starts[source], starts[source + 1]))

        current = read(0)
        nodes: dict[Hashable, Planes] = {INPUT: current} if self.is_first else {}

        def find(reference: Reference | Branch, any_frame: bool = False) -> Planes:
            if isinstance(reference, str) and reference in nodes:
                return nodes[reference]
            if (key := _key(reference, any_frame)) not in nodes:
                nodes[key] = read(self._sources[key])
            return nodes[key]

        table = current
        for link in self.links:
            if isinstance(link, Name):
                nodes[link.name] = table if link.is_table else current
            elif isinstance(link, Save):
                planes.output(builder, current, Output(port="save", label=link.path))
            elif not isinstance(link, Step):
                current = find(link.reference if isinstance(link, From) else link)
            elif isinstance(link.op, MeasureOp):
                table = steps.measure(builder, link, [current, *map(find, _operands(link))])
                if link is self.table_step:
                    planes.output(builder, table, Output(port="table"))
                # The tables of `reads_channels` all show the same objects.
                table = table[:1] if link.op.reads_channels else table
                if link.canvas is not None:
                    current = steps.draw(
                        builder, Draw(), [find(link.canvas, any_frame=True), table]
                    )
                elif link is self.links[-1] and not self.ending:
                    return builder.graph()
            elif isinstance(link.op, DrawOp):
                current = steps.draw(builder, link.op, [current, *map(find, _operands(link))])
            else:
                images = [current, *map(find, _operands(link))]
                current = steps.add(builder, link, images, max_pixels)
        self._end(builder, current, {name: nodes[name] for name in self.names})
        return builder.graph()

    def _end(self, builder: GraphBuilder, current: Planes, named: dict[str, Planes]) -> None:
        needed_whole_by = self.needed_whole_by
        if self.ending:
            op = self.ending.op
            current = tuple(builder.prepare(op, plane)[0] for plane in current)
            if isinstance(op, SurveyOp):
                decisions = tuple(builder.survey(op, plane) for plane in current)
                planes.output(builder, decisions, Output(port="decision"))
            elif not isinstance(op, CuttingOp) and not current[0].spec.slice_height:
                needed_whole_by = op
        for name, image in named.items():
            planes.output(builder, image, Output(port="name", label=name))
        planes.output(builder, current, Output(port="result", needed_whole_by=needed_whole_by))


def _key(reference: Reference | Branch, any_frame: bool) -> Hashable:
    # What lies outside may be an array, which can be neither hashed nor compared.
    return (reference if isinstance(reference, str) else id(reference)), any_frame


def _operands(step: Step) -> tuple[Reference, ...]:
    return (*step.operands, *step.op.named_images())


_phases: WeakKeyDictionary[Chain, list[Phase]] = WeakKeyDictionary()


def phases_of(chain: Chain) -> list[Phase]:
    """They live as long as the chain, and so do the plans that they keep."""
    phases = _phases.get(chain)
    if phases is None:
        phases = _phases[chain] = list(_cut(list(_with_branches(chain)), chain.table_step))
    return phases


def _cut(links: Sequence[Link | Branch], table_step: Step | None) -> Iterator[Phase]:
    last_use = {
        name: index
        for index, link in enumerate(links)
        if not isinstance(link, Branch)
        for name in references(link)
        if isinstance(name, str)
    }
    ends = {at: link for at, link in enumerate(links) if isinstance(link, Step) and _ends(link)}
    sharers = 1 + sum(isinstance(step.op, SurveyOp | CuttingOp) for step in ends.values())
    start = 0
    for end in (*ends, len(links)):
        own = links[start:end]
        names = [link.name for link in own if isinstance(link, Name)]
        names = [INPUT, *names] if start == 0 else names
        kept = [name for name in dict.fromkeys(names) if last_use.get(name, -1) >= end]
        yield Phase(
            own,
            ends.get(end),
            names=kept,
            is_first=start == 0,
            sharers=sharers,
            table_step=table_step,
        )
        start = end + 1


def _ends(step: Step) -> bool:
    op = step.op
    return isinstance(op, SequenceOp) or (isinstance(op, SurveyOp) and op.sized_by_pixels)


def _with_branches(chain: Chain) -> Iterator[Link | Branch]:
    links, at = chain.links, 0
    while at < len(links):
        link, at = links[at], at + 1
        source = link.reference if isinstance(link, From) else None
        if isinstance(source, Outside) and (count := _steps_to_fold(links, at)):
            yield Branch(source, Chain(links[at : at + count], volumes=chain.volumes))
            at += count
        else:
            yield link


def _steps_to_fold(links: Sequence[Link], start: int) -> int:
    """How many steps lead to one frame of many. 0 if none does, or one needs a named image."""
    for index in range(start, len(links)):
        link = links[index]
        if not isinstance(link, Step) or any(isinstance(r, str) for r in references(link)):
            break
        if isinstance(link.op, MeasureOp):
            break
        if isinstance(link.op, SequenceOp) and link.op.folds:
            return index + 1 - start
    return 0
