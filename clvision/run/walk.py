"""Takes one input's frames through a chain, a frame at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from clvision.core.errors import ImageError
from clvision.core.frame import Frame, Metadata
from clvision.core.graph import Node
from clvision.core.kinds import MeasureOp, SequenceOp
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.plan.infer import Graph, check_region
from clvision.run.steps import INPUT, Chain, From, Link, Name, Outside, Reference, Save, Step

if TYPE_CHECKING:
    from clvision.run.engine import Engine

_BLOCK_ROWS = 4096

Picture = tuple[Frame | View, Metadata]
"""A frame on the host or on the device."""


class Surroundings(Protocol):
    """The files, or Python objects, that a chain refers to."""

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        """The frames of an outside image, or of a name that the caller gave."""

    def save(self, path: str, frame: Frame) -> None: ...


class Current(NamedTuple):
    node: Node
    metadata: Metadata


class State(NamedTuple):
    number: int
    """Of the frame, from 0."""
    current: Current
    names: dict[str, Current]


class Result(NamedTuple):
    number: int
    image: Node | None
    metadata: Metadata
    table: NDArray | None


class Walk:
    def __init__(
        self, chain: Chain, engine: Engine, surroundings: Surroundings, graph: Graph | None = None
    ) -> None:
        self.chain, self.engine, self.surroundings = chain, engine, surroundings
        self.graph = graph or engine.graph()
        self._frames_used: dict[str, tuple[int, int]] = {}

    def results(self, pictures: Iterable[Picture]) -> Iterator[Result]:
        states: Iterator[State] = map(self.start, pictures, range(1 << 62))
        links = self.chain.links[: -1 if self.chain.measures else None]
        run: list[Link] = []
        for link in links:
            if isinstance(link, Step) and isinstance(link.op, SequenceOp):
                states, run = self._across(link.op, self._through(run, states)), []
            else:
                run.append(link)
        measurer = self.chain.measures and self.chain.measures.start()
        for state in self._through(run, states):
            if measurer:
                yield self._measure(measurer, state)
            else:
                state.names.clear()
                yield Result(state.number, *state.current, None)
            del state
        for name, (used, count) in self._frames_used.items():
            if used < count:
                raise _unpaired(name, count, f"{used}")

    def start(self, picture: Picture, number: int) -> State:
        current = Current(self.graph.source(picture[0]), picture[1])
        return State(number, current, {INPUT: current} if INPUT in self.chain.used_names else {})

    def _through(self, links: Sequence[Link], states: Iterator[State]) -> Iterator[State]:
        def through(state: State) -> State:
            for link in links:
                state = self.advance(link, state)
            return state

        return map(through, states)

    def advance(self, link: Link, state: State) -> State:
        node, metadata = state.current
        if isinstance(link, Step):
            further = self.further(link, state)
            if link.roi:
                node = self.graph.add_in_region(link.op, link.roi, node, *further)
            else:
                node = self.graph.add(link.op, node, *further)
            return State(state.number, Current(node, metadata), state.names)
        if isinstance(link, From):
            return state._replace(current=self._find(link.reference, state))
        if isinstance(link, Save):
            self.surroundings.save(link.path, self.engine.frame(node, metadata))
        elif isinstance(link, Name) and link.name in self.chain.used_names:
            state.names[link.name] = state.current
        return state

    def further(self, step: Step, state: State) -> list[Node]:
        return [self._find(r, state).node for r in (*step.further, *step.op.named_images())]

    def _find(self, reference: Reference, state: State) -> Current:
        if isinstance(reference, str) and reference in state.names:
            return state.names[reference]
        pictures = self.surroundings.pictures(reference)
        index = 0
        if len(pictures) > 1:
            source = reference.source if isinstance(reference, Outside) else reference
            name, index = source if isinstance(source, str) else "the further image", state.number
            if index >= len(pictures):
                raise _unpaired(name, len(pictures), "more")
            self._frames_used[name] = index + 1, len(pictures)
        image, metadata = pictures[index]
        return Current(self.graph.source(image), metadata)

    def _across(self, op: SequenceOp, states: Iterator[State]) -> Iterator[State]:
        latest: list[State] = []

        def frames() -> Iterator[View]:
            for state in states:
                latest[:] = [state]
                [node] = self.graph.prepare(op, state.current.node)
                op.infer(node.spec)
                yield self.engine.pack(self.engine.view(node, op.name))
                # Lets go of the frame's host memory, however many are taken before one is given.
                self.engine.finish()

        for number, view in enumerate(op.across(self.engine, frames())):
            current = Current(self.graph.source(view), latest[0].current.metadata)
            yield State(number, current, dict(latest[0].names))

    def measured(self, op: MeasureOp[Any], state: State) -> list[Node]:
        """The images that the last step is to measure."""
        step = self.chain.last
        if step.roi:
            check_region(step.roi, state.current.node.spec)
        image, *further = self.graph.prepare(op, state.current.node, *self.further(step, state))
        inputs = [op.compose(image, *further) or image, *further]
        op.infer(*(node.spec for node in inputs))
        return inputs

    def _measure(self, op: MeasureOp[Any], state: State) -> Result:
        engine, step = self.engine, self.chain.last
        inputs = self.measured(op, state)
        findings = engine.gather(op, inputs, step.roi)
        table = _table(op, op.conclude(engine, findings, *(node.spec for node in inputs)))
        if step.canvas is None:
            return Result(state.number, None, state.current.metadata, table)
        canvas, metadata = self._find(step.canvas, state)
        views = (engine.pack(engine.view(node, "--draw")) for node in (canvas, *inputs))
        with engine.observer.timing("draw"):
            drawing = op.draw(engine, table, *views)
        return Result(state.number, self.graph.source(drawing), metadata, table)


def _table(op: MeasureOp[Any], columns: Mapping[str, NDArray | Sequence[Any]]) -> NDArray:
    declared = ((name, dtype) for name, dtype in op.columns() if name in columns)
    layout = [(name, dtype or np.asarray(columns[name]).dtype) for name, dtype in declared]
    table = np.empty(len(columns[layout[0][0]]), layout)
    whole = {name: np.broadcast_to(columns[name], len(table)) for name, _ in layout}
    # A block at a time: each column is spread over all the rows, which should stay in the cache.
    for start in range(0, len(table), _BLOCK_ROWS):
        for name, values in whole.items():
            table[name][start : start + _BLOCK_ROWS] = values[start : start + _BLOCK_ROWS]
    return table


def _unpaired(name: str, count: int, others: str) -> ImageError:
    return ImageError(
        f"{name} has {count} frames but the image it is paired with has {others}; "
        "it needs as many, or one (`clvision project` makes one of many)"
    )
