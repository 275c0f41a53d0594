"""Takes one input's frames through a chain, a frame at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from clvision.core.errors import DifferenceError, ImageError
from clvision.core.frame import Frame, Metadata
from clvision.core.graph import Node
from clvision.core.kinds import MeasureOp, SequenceOp
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.plan.infer import Graph, check_region
from clvision.run.branches import Branch, with_branches
from clvision.run.steps import INPUT, Chain, From, Link, Name, Outside, Reference, Save, Step

if TYPE_CHECKING:
    from clvision.run.engine import Engine

_BLOCK_ROWS = 4096

Picture = tuple[Frame | View, Metadata]
"""A frame on the host or on the device."""


class Environment(Protocol):
    """The files, or Python objects, that a chain refers to."""

    max_pixels: int

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        """The frames of an outside image, or of a name that the caller gave."""

    def save(self, path: str, frame: Frame) -> None: ...


class Current(NamedTuple):
    node: Node
    metadata: Metadata
    constant: bool = False
    """Whether it is the same for all of the input's frames."""


class Last(Current):
    """What is left of a named image once its frames have been folded into one."""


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
        self, chain: Chain, engine: Engine, environment: Environment, graph: Graph | None = None
    ) -> None:
        self.chain, self.engine, self.environment = chain, engine, environment
        self.graph = graph or engine.graph()
        self._frames_used: dict[int, tuple[Reference, int, int]] = {}
        self._branches: dict[Chain, list[Picture]] = {}

    def results(self, pictures: Iterable[Picture]) -> Iterator[Result]:
        states: Iterator[State] = map(self.start, pictures, range(1 << 62))
        links = self.chain.links[: -1 if self.chain.measures else None]
        run: list[Link | Branch] = []
        for link in with_branches(links):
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
                yield Result(state.number, state.current.node, state.current.metadata, None)
            del state
        for reference, used, count in self._frames_used.values():
            if used < count:
                raise self._unpaired(reference, count, f"{used}")

    def start(self, picture: Picture, number: int) -> State:
        current = Current(self.graph.source(picture[0]), picture[1])
        return State(number, current, {INPUT: current} if INPUT in self.chain.used_names else {})

    def _through(self, links: Sequence[Link | Branch], states: Iterator[State]) -> Iterator[State]:
        def through(state: State) -> State:
            for link in links:
                state = self.advance(link, state)
            return state

        return map(through, states)

    def advance(self, link: Link | Branch, state: State) -> State:
        node, metadata, constant = state.current
        if isinstance(link, Step):
            images = self._operands(link, state)
            operands = [image.node for image in images]
            if link.roi:
                node = self.graph.add_in_region(link.op, link.roi, node, *operands)
            else:
                node = self.graph.add(link.op, node, *operands)
            self._check_size(link, node, [state.current.node, *operands])
            constant = constant and all(image.constant for image in images)
            return State(state.number, Current(node, metadata, constant), state.names)
        if isinstance(link, Branch):
            return state._replace(current=self._paired(link.source, self._branch(link), state))
        if isinstance(link, From):
            return state._replace(current=self._find(link.reference, state))
        if isinstance(link, Save):
            self.environment.save(link.path, self.engine.frame(node, metadata))
        elif isinstance(link, Name) and link.name in self.chain.used_names:
            state.names[link.name] = state.current
        return state

    def _check_size(self, step: Step, result: Node, inputs: Sequence[Node]) -> None:
        spec, most = result.spec, self.environment.max_pixels
        if spec.rect.pixels > max(most, *(node.spec.rect.pixels for node in inputs)):
            raise ImageError(
                f"{step.op.name} would give a {spec.width}x{spec.height} image, which is over the "
                f"limit of {most} pixels; raise --max-pixels if that is no mistake"
            )

    def _operands(self, step: Step, state: State) -> list[Current]:
        return [self._find(r, state) for r in (*step.operands, *step.op.named_images())]

    def _find(self, reference: Reference, state: State, any_frame: bool = False) -> Current:
        if not (isinstance(reference, str) and reference in state.names):
            return self._paired(reference, self.environment.pictures(reference), state)
        if isinstance(state.names[reference], Last) and not any_frame:
            raise ImageError(
                f"`{reference}` has several frames, and a step has since made one of them; "
                "make that one first, as in: from FILE then project then as NAME then from input"
            )
        return state.names[reference]

    def _paired(self, reference: Reference, pictures: Sequence[Picture], state: State) -> Current:
        index = 0
        if len(pictures) > 1:
            index = state.number
            if index >= len(pictures):
                raise self._unpaired(reference, len(pictures), "more")
            self._frames_used[id(pictures)] = reference, index + 1, len(pictures)
        image, metadata = pictures[index]
        return Current(self.graph.source(image), metadata, constant=len(pictures) == 1)

    def _unpaired(self, reference: Reference, count: int, others: str) -> ImageError:
        source = reference.source if isinstance(reference, Outside) else reference
        name = source if isinstance(source, str) else "the extra image"
        fault = f"{name} has {count} frames but the image it is paired with has {others}"
        if self.chain.gives_verdict and any(r is reference for r in self.chain.last.operands):
            return DifferenceError(f"the images differ in length: {fault}")
        return ImageError(f"{fault}; it needs as many, or one (`project` makes one of many)")

    def _branch(self, branch: Branch) -> list[Picture]:
        if branch.chain not in self._branches:
            walk = Walk(branch.chain, self.engine, self.environment)
            results = walk.results(self.environment.pictures(branch.source))
            self._branches[branch.chain] = [
                (self.engine.view(r.image), r.metadata) for r in results if r.image
            ]
        return self._branches[branch.chain]

    def _across(self, op: SequenceOp, states: Iterator[State]) -> Iterator[State]:
        origin: list[tuple[Metadata, dict[str, Current]]] = []  # of the next result

        def frames() -> Iterator[View]:
            for state in states:
                if not op.folds:
                    origin[:] = [(state.current.metadata, state.names)]
                [node] = self.graph.prepare(op, state.current.node)
                op.infer(node.spec)
                yield self.engine.pack(self.engine.view(node, op.name))
                # Only now, since a fold may have ended at the sight of this frame.
                if op.folds:
                    names = _folded(origin[0][1], state.names) if origin else state.names
                    origin[:] = [(state.current.metadata, names)]
                # Lets go of the frame's host memory, however many are taken before one is given.
                self.engine.finish()

        for number, view in enumerate(op.across(self.engine, frames())):
            metadata, names = origin.pop() if op.folds else origin[0]
            yield State(number, Current(self.graph.source(view), metadata), dict(names))

    def measured(self, op: MeasureOp[Any], state: State) -> list[Node]:
        """The images that the last step is to measure."""
        step = self.chain.last
        if step.roi:
            check_region(step.roi, state.current.node.spec)
        others = (image.node for image in self._operands(step, state))
        image, *operands = self.graph.prepare(op, state.current.node, *others)
        inputs = [op.compose(image, *operands) or image, *operands]
        op.infer(*(node.spec for node in inputs))
        return inputs

    def _measure(self, op: MeasureOp[Any], state: State) -> Result:
        engine, step = self.engine, self.chain.last
        inputs = self.measured(op, state)
        findings = engine.gather(op, inputs, step.roi)
        table = _table(op, op.conclude(engine, findings, *(node.spec for node in inputs)))
        if step.canvas is None:
            return Result(state.number, None, state.current.metadata, table)
        canvas, metadata, _ = self._find(step.canvas, state, any_frame=True)
        views = (engine.pack(engine.view(node, "--draw")) for node in (canvas, *inputs))
        with engine.observer.timing("draw"):
            drawing = op.draw(engine, table, *views)
        return Result(state.number, self.graph.source(drawing), metadata, table)


def _table(op: MeasureOp[Any], columns: Mapping[str, NDArray | Sequence[Any]]) -> NDArray:
    declared = ((name, dtype) for name, dtype in op.columns() if name in columns)
    layout = [(name, dtype or np.asarray(columns[name]).dtype) for name, dtype in declared]
    table = np.empty(len(columns[layout[0][0]]), layout)
    whole = {name: np.asarray(columns[name]) for name, _ in layout}
    # A block at a time: each column is spread over all the rows, which should stay in the cache.
    for start in range(0, len(table), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = table[rows]
        for name, values in whole.items():
            block[name] = values[rows] if values.ndim else values
    return table


def _folded(earlier: dict[str, Current], names: dict[str, Current]) -> dict[str, Current]:
    return {
        name: image if image.constant or image is earlier[name] else Last(*image)
        for name, image in names.items()
    }
