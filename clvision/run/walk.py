"""Takes one input's frames through a chain's phases, a frame at a time."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from clvision.core.chain import Chain, Outside, Reference, Step
from clvision.core.errors import DifferenceError, ImageError
from clvision.core.kinds import CuttingOp, SequenceOp, SurveyOp
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.plan.phases import Branch, Input, Phase, phases_of
from clvision.run import cutting
from clvision.run.engine import BaseEngine, Picture
from clvision.run.stages import Destination


class Environment(Protocol):
    """The files, or Python objects, that a chain refers to."""

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        """The frames of an outside image, or of a name that the caller gave."""

    def save(self, path: str, image: Picture) -> None: ...


class ExtraImage(NamedTuple):
    image: Picture
    is_constant: bool = False
    """Whether it is the same for all of the input's frames."""
    is_last_of_folded: bool = False
    """Whether it is only the last of several frames, which a step has since folded into one."""


class State:
    """One frame between phases. Each phase takes the image, so that it can be freed early."""

    __slots__ = ("decision", "image", "is_constant", "names", "number", "table")

    def __init__(
        self, number: int, image: Picture, names: dict[str, ExtraImage] | None = None
    ) -> None:
        self.number = number
        self.image: Picture | None = image
        self.is_constant = False
        self.names = names or {}
        self.decision: Op | None = None
        """The step that comes first in the next phase."""
        self.table: NDArray | None = None


class Walk:
    def __init__(
        self,
        chain: Chain,
        engine: BaseEngine,
        environment: Environment,
        destination: Destination | None = None,
    ) -> None:
        self.chain, self.engine, self.environment = chain, engine, environment
        self._destination = destination
        self._measurer = chain.measures and chain.measures.start()
        self._frames_used: dict[int, tuple[Reference, int, int]] = {}
        self._branches: dict[Chain, list[Picture]] = {}

    def results(self, pictures: Iterable[Picture]) -> Iterator[State]:
        """Each has an `image`, a `table`, or both."""
        states: Iterator[State] = map(State, itertools.count(), pictures)
        pending: list[Phase] = []
        for phase in phases_of(self.chain):
            pending.append(phase)
            op, reached = (
                phase.ending and phase.ending.op,
                map(partial(self._through, pending), states),
            )
            if isinstance(op, CuttingOp):
                states, pending = self._cut(op, pending, reached), []
            elif isinstance(op, SequenceOp):
                states, pending = self._across(op, reached), []
            elif isinstance(op, SurveyOp) and op.joins_animations:
                states, pending = self._decided_together(op, reached), []
        for state in states:
            yield self._through(pending, state)
            del state
        for reference, used, count in self._frames_used.values():
            if used < count:
                raise self._unpaired(reference, count, f"{used}")

    def _through(self, phases: Sequence[Phase], state: State) -> State:
        for phase in phases:
            self._run(phase.after(Step(state.decision)) if state.decision else phase, state)
        return state

    def _run(self, phase: Phase, state: State) -> None:
        assert state.image is not None
        sources: list[Picture | None] = [state.image]
        constant = [state.is_constant]
        for each in phase.inputs:
            extra = self._find(each, state)
            sources.append(extra.image)
            constant.append(extra.is_constant)
            del extra
        state.image = state.decision = None
        if not phase.ending:
            state.names = {}
        destination = None if phase.ending else self._destination
        for output, value in self.engine.run(phase, sources, self._measurer, destination):
            if output.port == "result":
                state.image, state.is_constant = value, phase.is_constant(None, constant)
            elif output.port == "table":
                state.table = value
            elif output.port == "decision":
                state.decision = value
            elif output.port == "name":
                state.names[output.label] = ExtraImage(
                    value, phase.is_constant(output.label, constant)
                )
            else:
                self.environment.save(output.label, value)
            del value

    def _find(self, wanted: Input, state: State) -> ExtraImage:
        reference = wanted.reference
        if isinstance(reference, Branch):
            return self._paired(reference.source, self._branch(reference), state)
        if not (isinstance(reference, str) and reference in state.names):
            return self._paired(reference, self.environment.pictures(reference), state)
        if state.names[reference].is_last_of_folded and not wanted.any_frame:
            raise ImageError(
                f"`{reference}` has several frames, and a step has since made one of them; "
                "make that one first, as in: from FILE then project then as NAME then from input"
            )
        return state.names[reference]

    def _paired(
        self, reference: Reference, pictures: Sequence[Picture], state: State
    ) -> ExtraImage:
        if len(pictures) == 1:
            return ExtraImage(pictures[0], is_constant=True)
        if state.number >= len(pictures):
            raise self._unpaired(reference, len(pictures), "more")
        self._frames_used[id(pictures)] = reference, state.number + 1, len(pictures)
        return ExtraImage(pictures[state.number])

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
            self._branches[branch.chain] = [state.image for state in results if state.image]
        return self._branches[branch.chain]

    def _cut(
        self, op: CuttingOp, earlier: Sequence[Phase], states: Iterator[State]
    ) -> Iterator[State]:
        has_ended, numbers = False, itertools.count()

        def finished() -> Iterator[State]:
            nonlocal has_ended
            for state in states:
                self.engine.finish()  # or the work for frames that are left out would pile up
                yield state
            has_ended = True

        for state in op.kept(finished()):
            image, state.image = state.image, None
            assert image is not None
            for part in cutting.parts(image, op.boxes(image.spec), self.engine.limits.total):
                yield State(next(numbers), part, dict(state.names))
        if not has_ended:
            # The rest of the input was not read, so nothing shows that its partners are too long.
            partners = [each.reference for phase in earlier for each in phase.inputs]
            partners = [each.source if isinstance(each, Branch) else each for each in partners]
            for key, (reference, _, _) in list(self._frames_used.items()):
                if any(reference is partner for partner in partners):
                    del self._frames_used[key]

    def _decided_together(self, op: SurveyOp[Any], states: Iterator[State]) -> Iterator[State]:
        for canvas, run in itertools.groupby(states, _animation_canvas):
            if canvas is None:
                yield from run
                continue
            held, size = [], 0
            for state in run:
                assert state.image is not None
                held.append(state)
                size += state.image.spec.bytes
                subject = f"{op.name} holds all of an animation's frames, and {len(held)} of them"
                self.engine.check_room(subject, size)
            decision = op.joined([state.decision for state in held if state.decision])
            for state in held:
                state.decision = decision
                yield state

    def _across(self, op: SequenceOp, states: Iterator[State]) -> Iterator[State]:
        names: list[dict[str, ExtraImage]] = []  # of the next result

        def frames() -> Iterator[View]:
            for state in states:
                assert isinstance(state.image, View)
                if not op.folds:
                    names[:] = [state.names]
                op.infer(state.image.spec)
                yield self.engine.pack(state.image)
                # Only now, since a fold may have ended at the sight of this frame.
                if op.folds:
                    names[:] = [_folded(names[0], state.names) if names else state.names]
                # Lets go of the frame's host memory, however many are taken before one is given.
                state.image = None
                self.engine.finish()

        for number, view in enumerate(op.across(self.engine, frames())):
            yield State(number, view, dict(names.pop() if op.folds else names[0]))


def _animation_canvas(state: State) -> Rect | None:
    assert state.image is not None
    spec = state.image.spec
    return None if spec.tags.duration is None and spec.tags.loops is None else spec.rect


def _folded(earlier: dict[str, ExtraImage], names: dict[str, ExtraImage]) -> dict[str, ExtraImage]:
    return {
        name: each
        if each.is_constant or each is earlier[name]
        else each._replace(is_last_of_folded=True)
        for name, each in names.items()
    }
