"""Takes one input's frames through a chain's phases, a frame at a time."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from clvision.core.calibration import in_pixels
from clvision.core.chain import Chain, Reference, Step
from clvision.core.errors import ImageError
from clvision.core.frame import Picture
from clvision.core.image import Spec, by_picture
from clvision.core.kinds import CuttingOp, MeasureOp, SequenceOp, SurveyOp, Tabled
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.plan import nodata, steps
from clvision.plan.graph import Output
from clvision.plan.phases import Branch, Input, Phase, phases_of
from clvision.plan.planes import PlaneOutput
from clvision.run import cutting, planes, volumes
from clvision.run.engine import BaseEngine
from clvision.run.executor import Measurers
from clvision.run.extra_images import Environment, ExtraImages
from clvision.run.frame_state import ExtraImage, State, as_slices, with_kept_slices
from clvision.run.planes import Channels, planes_of
from clvision.run.stages import Destination
from clvision.run.volumes import Interleaver


class Walk:
    def __init__(
        self,
        chain: Chain,
        engine: BaseEngine,
        environment: Environment,
        destination: Destination | None = None,
        gives_volumes: bool = False,
    ) -> None:
        """Under `--3d` the results are slices again, unless it `gives_volumes`."""
        self._gives_volumes = gives_volumes
        self._saved_slices: dict[str, Interleaver[Picture]] = {}
        self.chain, self.engine, self.environment = chain, engine, environment
        self._destination = destination
        self._measurers = Measurers()
        self._early_rows: list[State] = []
        """Rows of the run's table from before the last phase. Their frames may never get there."""
        self._extras = ExtraImages(
            chain, engine, environment, partial(_results_of, engine, environment, {})
        )

    def results(self, pictures: Iterable[Picture]) -> Iterator[State]:
        """Each has an `image`, a `table`, or both."""
        states: Iterator[State] = map(State, itertools.count(), pictures, itertools.count())
        pending: list[Phase] = []
        for phase in phases_of(self.chain):
            pending.append(phase)
            op, reached = phase.ending and phase.ending.op, self._reached(pending, states)
            if isinstance(op, CuttingOp):
                states, pending = self._cut(op, pending, reached), []
            elif phase.ending and isinstance(op, SequenceOp):
                states, pending = self._across(phase.ending, op, reached), []
            elif isinstance(op, SurveyOp) and op.joins_animations:
                states, pending = self._decided_together(op, reached), []
        for state in self._reached(pending, states, self._gives_volumes):
            if self._early_rows:
                yield from self._taken_rows()
            yield state
            del state
        yield from self._early_rows
        for path, slices in self._saved_slices.items():
            for image in slices.rest():
                self.environment.save(path, image)
        self._extras.check_all_used()

    def _taken_rows(self) -> list[State]:
        taken, self._early_rows = self._early_rows, []
        return taken

    def _add_rows(
        self, number: int, origin: int, rows: NDArray, row_origins: Sequence[int] = ()
    ) -> None:
        self._early_rows.append(state := State(number, None, origin))
        state.table, state.row_origins = rows, row_origins

    def _reached(
        self, phases: Sequence[Phase], states: Iterator[State], keeps_volumes: bool = False
    ) -> Iterator[State]:
        if self.chain.volumes:
            states = self._as_volumes(states, phases[0].is_first)
        if self.chain.reads_channels:
            states = self._with_channels_together(phases, states)
        else:
            states = map(partial(self._through, phases), states)
        if not self.chain.volumes or keeps_volumes:
            return states
        ending = phases[-1].ending
        return as_slices(states, bool(ending and isinstance(ending.op, CuttingOp)))

    def _as_volumes(self, states: Iterator[State], are_input: bool) -> Iterator[State]:
        groups = volumes.grouped(states, lambda each: each.image.spec, not are_input)
        for number, slices in enumerate(groups):
            state, image = slices[0], volumes.joined([s.image for s in slices], self.engine)
            state.number, state.image = number, image
            state.names = {
                name: with_kept_slices(named, len(slices), self.engine)
                for name, named in state.names.items()
            }
            if are_input and image.spec.depth == 1:
                self.engine.notice("--3d finds no z axis here, so each frame is a volume by itself")
            del slices, image
            yield state

    def _with_channels_together(
        self, phases: Sequence[Phase], states: Iterator[State]
    ) -> Iterator[State]:
        """The planes of one slice and time go through the phases as one image."""
        numbers = itertools.count()
        together = planes.gathered(states, attrgetter("image"), self.engine)
        for number, (state, image) in enumerate(together):
            state.number, state.image = number, image
            del image
            self._through(phases, state)
            for image, table in itertools.zip_longest(*map(planes_of, (state.image, state.table))):
                part = State(next(numbers), image, state.origin, dict(state.names))
                part.table, part.decision = table, state.decision
                part.is_constant, state.image = state.is_constant, None
                yield part

    def _through(self, phases: Sequence[Phase], state: State) -> State:
        for phase in phases:
            self._run(phase.after(Step(state.decision)) if state.decision else phase, state)
        return state

    def _run(self, phase: Phase, state: State) -> None:
        assert state.image is not None
        sources: list[Any] = [state.image]
        constant = [state.is_constant]
        for each in phase.inputs:
            extra = self._extras.find(each, state)
            sources.append(extra.image)
            constant.append(extra.is_constant)
            del extra
        state.image = state.decision = None
        if not phase.ending:
            state.names = {}
        destination = None if phase.ending else self._destination
        if self.chain.reads_channels:
            outputs = self._run_on_planes(phase, sources, destination)
        else:
            outputs = self.engine.run(phase, sources, self._measurers, destination)
        for output, value in outputs:
            if output.port == "result":
                state.image, state.is_constant = value, phase.is_constant(None, constant)
            elif output.port == "table" and phase.ending:
                for plane, rows in enumerate(tables := planes_of(value)):
                    self._add_rows(state.number * len(tables) + plane, state.origin, rows)
            elif output.port == "table":
                state.table = value
            elif output.port == "decision":
                state.decision = value
            elif output.port == "name":
                state.names[output.label] = ExtraImage(
                    value, phase.is_constant(output.label, constant)
                )
            else:
                for plane in planes_of(value):
                    self._save(output.label, plane)
                    del plane
            del value

    def _save(self, path: str, image: Picture) -> None:
        if not image.spec.slice_height:
            self.environment.save(path, image)
            return
        slices = self._saved_slices.setdefault(path, Interleaver())
        for each in slices.add(image.spec, volumes.slices_of(image)):
            self.environment.save(path, each)

    def _run_on_planes(
        self, phase: Phase, images: list[Any], destination: Destination | None
    ) -> Iterator[tuple[Output, Any]]:
        """As `engine.run`, with Channels for whatever has several planes."""
        counts = tuple(len(planes_of(image)) for image in images)
        sources = [plane for image in images for plane in planes_of(image)]
        images.clear()
        if any(source.spec.stack for source in sources):
            phase = phase.for_planes(counts, [source.spec for source in sources])
            destination = None
        waiting: dict[tuple[str, str], dict[int, Any]] = {}
        for output, value in self.engine.run(phase, sources, self._measurers, destination):
            if isinstance(output, PlaneOutput):
                made = waiting.setdefault((output.port, output.label), {})
                made[output.plane] = value
                if len(made) < output.planes:
                    continue
                value = Channels(tuple(made.pop(plane) for plane in range(output.planes)))
            yield output, self._joined(phase, output.port, value)
            del value

    def _joined(self, phase: Phase, port: str, value: Any) -> Any:
        """What the channels have in common: a decision, or the table of a step that reads them."""
        op = phase.ending and phase.ending.op
        if port == "decision" and type(value) is Channels and isinstance(op, SurveyOp):
            return op.joined(value.planes) if op.joins_animations else value.planes[0]
        measures = self.chain.measures
        if port == "table" and isinstance(measures, MeasureOp) and measures.reads_channels:
            return measures.joined_channels(planes_of(value))
        return value

    def _cut(
        self, op: CuttingOp, earlier: Sequence[Phase], states: Iterator[State]
    ) -> Iterator[State]:
        has_ended, numbers = False, itertools.count()

        def finished() -> Iterator[State]:
            nonlocal has_ended
            for state in states:
                self.engine.finish()  # or the work for frames that are left out would pile up
                assert state.image is not None
                if spec := op.placed(state.image.spec):
                    if spec is not state.image.spec:
                        state.image = planes.redescribed(state.image, spec)
                    yield state
            has_ended = True

        for bands in by_picture(op.kept(finished()), lambda state: state.image.spec):
            budget, parts = self.engine.limits.total // len(bands), []
            for state in bands:
                boxes = in_pixels(op, state.image.spec).boxes(state.image.spec)
                parts.append(cutting.parts(state.image, boxes, budget))
                state.image = None
            for tiles in zip(*parts, strict=True):
                for state, part in zip(bands, tiles, strict=True):
                    yield State(next(numbers), part, state.origin, dict(state.names))
        if not has_ended:
            # The rest of the input was not read, so nothing shows that its partners are too long.
            self._extras.allow_unused(
                [each.reference for phase in earlier for each in phase.inputs]
            )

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

    def _across(self, step: Step, op: SequenceOp, states: Iterator[State]) -> Iterator[State]:
        # The origin and the named images of each result that is still to come.
        coming: deque[tuple[int, dict[str, ExtraImage]]] = deque()
        taken: list[Spec] = []  # the latest frame
        held_origins: list[int] = []
        named_operands: dict[str, deque[Any]] = {}

        def operand(reference: Reference) -> Iterator[View]:
            """A named image's frames come with the input's, and so the op takes those first."""
            if isinstance(reference, str) and reference in named_operands:
                while named_operands[reference]:
                    yield self._whole(named_operands[reference].popleft())
            else:
                yield from map(self._whole, self.environment.pictures(reference))

        def frames() -> Iterator[View]:
            for state in states:
                state.image = self._whole(state.image)
                for name in step.operands:
                    if isinstance(name, str) and name in state.names:
                        extra = self._extras.find(Input(name), state)
                        if not (extra.is_constant and name in named_operands):
                            named_operands.setdefault(name, deque()).append(extra.image)
                if not op.folds:
                    if not op.keeps_count:
                        coming.clear()
                    coming.append((state.origin, state.names))
                op.infer(state.image.spec)
                taken[:] = [state.image.spec]
                if op.holds_every_frame:
                    held_origins.append(state.origin)
                yield state.image
                # Only now, since a fold may have ended at the sight of this frame.
                if op.folds:
                    names = _folded(coming.pop()[1], state.names) if coming else state.names
                    coming.append((state.origin, names))
                    del names
                # Lets go of the frame's host memory, however many are taken before one is given.
                state.image = None
                self.engine.finish()

        if op.measured:
            raise ImageError(f"{op}: this step takes its lengths in pixels")
        worker = op.with_operands(*map(operand, step.operands))
        origin, latest = 0, dict[str, ExtraImage]()
        for number, result in enumerate(worker.across(self.engine, frames())):
            if coming:
                origin, latest = coming.popleft()
            if isinstance(result, Tabled):
                if step is self.chain.table_step:
                    row_origins = [held_origins[frame] for frame in result.frames]
                    self._add_rows(number, origin, result.rows, row_origins)
                result = result.image
            self._tell_of_losses(op, taken[0], result)
            yield State(number, result, origin, dict(latest))

    def _tell_of_losses(self, op: Op, frame: Spec, result: Picture) -> None:
        if frame.grid.georeference and not result.spec.grid.georeference:
            self.engine.notice(steps.without_georeference(op))
        if frame.nodata is not None and result.spec.nodata is None:
            self.engine.notice(nodata.taken_as_value(op))

    def _whole(self, image: Picture) -> View:
        if not isinstance(image, View):
            image = self.engine.upload_image(image.pixels(), image.spec)
        return self.engine.pack(image)


def _results_of(
    engine: BaseEngine, environment: Environment, known: dict[Chain, list[Picture]], branch: Branch
) -> list[Picture]:
    if branch.chain not in known:
        results = Walk(branch.chain, engine, environment).results(
            environment.pictures(branch.source)
        )
        known[branch.chain] = [state.image for state in results if state.image]
    return known[branch.chain]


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
