"""Takes one input's frames through a chain's phases, a frame at a time."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from clvision.core.calibration import in_pixels
from clvision.core.chain import Chain, Outside, Reference, Step
from clvision.core.errors import DifferenceError, ImageError
from clvision.core.image import Spec, by_picture
from clvision.core.kinds import CuttingOp, MeasureOp, SequenceOp, SurveyOp, Tabled
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.table import Findings, RowsByFrame
from clvision.core.view import View
from clvision.plan import nodata, steps
from clvision.plan.graph import Output
from clvision.plan.phases import Branch, Input, Phase, phases_of
from clvision.plan.planes import PlaneOutput
from clvision.run import cutting, planes, volumes
from clvision.run.engine import BaseEngine, Picture
from clvision.run.executor import Measurers
from clvision.run.planes import Channels, Partners, planes_of
from clvision.run.stages import Destination
from clvision.run.volumes import Interleaver


class Environment(Protocol):
    """The files, or Python objects, that a chain refers to."""

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        """The frames of an outside image, or of a name that the caller gave."""

    def table(self, reference: Reference, columns: Sequence[str]) -> NDArray:
        """The rows of an outside table that are for this input."""

    def save(self, path: str, image: Picture) -> None: ...


class ExtraImage(NamedTuple):
    image: Picture | Findings
    is_constant: bool = False
    """Whether it is the same for all of the input's frames."""
    is_last_of_folded: bool = False
    """Whether it is only the last of several frames, which a step has since folded into one."""
    z: int | None = None
    """Of a volume, while a step picks slices: the one that goes with this frame."""


class State:
    """One frame between phases. Each phase takes the image, so that it can be freed early."""

    __slots__ = ("decision", "image", "is_constant", "names", "number", "table")

    def __init__(
        self, number: int, image: Picture | None, names: dict[str, ExtraImage] | None = None
    ) -> None:
        self.number = number
        self.image: Any = image
        """A Picture; within a phase that reads channels, it may be Channels."""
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
        gives_volumes: bool = False,
    ) -> None:
        """Under `--3d` the results are slices again, unless it `gives_volumes`."""
        self._gives_volumes = gives_volumes
        self._saved_slices: dict[str, Interleaver[Picture]] = {}
        self._volumes: dict[int, tuple[Sequence[Picture], list[Picture]]] = {}
        self.chain, self.engine, self.environment = chain, engine, environment
        self._destination = destination
        self._measurers = Measurers()
        self._early_rows: list[State] = []
        """Rows of the run's table from before the last phase. Their frames may never get there."""
        self._outside_tables: dict[int, RowsByFrame] = {}
        self._frames_used: dict[int, tuple[Reference, int, int]] = {}
        self._partners: dict[int, tuple[Sequence[Any], Partners]] = {}
        self._branches: dict[Chain, list[Picture]] = {}

    def results(self, pictures: Iterable[Picture]) -> Iterator[State]:
        """Each has an `image`, a `table`, or both."""
        states: Iterator[State] = map(State, itertools.count(), pictures)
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
        for table in self._outside_tables.values():
            if notice := table.unused():
                self.engine.notice(notice)
        for reference, used, count in self._frames_used.values():
            if used < count:
                raise self._unpaired(reference, count, f"{used}")

    def _taken_rows(self) -> list[State]:
        taken, self._early_rows = self._early_rows, []
        return taken

    def _add_rows(self, number: int, rows: NDArray) -> None:
        self._early_rows.append(State(number, None))
        self._early_rows[-1].table = rows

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
        return _as_slices(states, bool(ending and isinstance(ending.op, CuttingOp)))

    def _as_volumes(self, states: Iterator[State], are_input: bool) -> Iterator[State]:
        groups = volumes.grouped(states, lambda each: each.image.spec, not are_input)
        for number, slices in enumerate(groups):
            state, image = slices[0], volumes.joined([s.image for s in slices], self.engine)
            state.number, state.image = number, image
            state.names = {name: self._kept(e, len(slices)) for name, e in state.names.items()}
            if are_input and image.spec.depth == 1:
                self.engine.notice("--3d finds no z axis here, so each frame is a volume by itself")
            del slices, image
            yield state

    def _kept(self, named: ExtraImage, depth: int) -> ExtraImage:
        """A named volume keeps the slices that the image has kept."""
        if named.z is None:
            return named
        parts = [volumes.part_of(p, named.z, depth, self.engine) for p in planes_of(named.image)]
        image: Any = Channels(tuple(parts)) if len(parts) > 1 else parts[0]
        return named._replace(image=image, z=None)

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
                part = State(next(numbers), image, dict(state.names))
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
            extra = self._find(each, state)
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
                    self._add_rows(state.number * len(tables) + plane, rows)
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

    def _find(self, wanted: Input, state: State) -> ExtraImage:
        reference = wanted.reference
        if isinstance(reference, Branch):
            return self._paired(reference.source, self._branch(reference), state)
        if not (isinstance(reference, str) and reference in state.names):
            if wanted.columns:
                return self._outside_table(reference, wanted.columns, state)
            return self._paired(reference, self.environment.pictures(reference), state)
        if state.names[reference].is_last_of_folded and not wanted.any_frame:
            raise ImageError(
                f"`{reference}` has several frames, and a step has since made one of them; "
                "make that one first, as in: from FILE then project then as NAME then from input"
            )
        return state.names[reference]

    def _outside_table(
        self, reference: Reference, columns: Sequence[str], state: State
    ) -> ExtraImage:
        if id(reference) not in self._outside_tables:
            rows = self.environment.table(reference, columns)
            self._outside_tables[id(reference)] = RowsByFrame(rows)
        return ExtraImage(Findings(self._outside_tables[id(reference)].of(state.number)))

    def _paired(
        self, reference: Reference, pictures: Sequence[Picture], state: State
    ) -> ExtraImage:
        if self.chain.volumes:
            pictures = self._volumes_of(pictures)
        if len(pictures) > 1:
            pictures, partners = self._by_place(pictures)
        if len(pictures) == 1:
            return ExtraImage(pictures[0], is_constant=True)
        if state.image and (partner := partners.of(state.image.spec)):
            return ExtraImage(partner)
        if state.number >= len(pictures):
            raise self._unpaired(reference, len(pictures), "more")
        self._frames_used[id(pictures)] = reference, state.number + 1, len(pictures)
        return ExtraImage(pictures[state.number])

    def _volumes_of(self, pictures: Sequence[Picture]) -> list[Picture]:
        if id(pictures) not in self._volumes:
            groups = volumes.grouped(pictures, attrgetter("spec"))
            self._volumes[id(pictures)] = pictures, [volumes.joined(g, self.engine) for g in groups]
        return self._volumes[id(pictures)][1]

    def _by_place(self, pictures: Sequence[Picture]) -> tuple[Sequence[Any], Partners]:
        if id(pictures) not in self._partners:
            images: Sequence[Any] = pictures
            if self.chain.reads_channels:
                images = [image for _, image in planes.gathered(pictures, lambda p: p, self.engine)]
            self._partners[id(pictures)] = images, Partners(images)
        return self._partners[id(pictures)]

    def _unpaired(self, reference: Reference, count: int, others: str) -> ImageError:
        source = reference.source if isinstance(reference, Outside) else reference
        name = source if isinstance(source, str) else "the extra image"
        things = "volumes" if self.chain.volumes else "frames"
        fault = f"{name} has {count} {things} but the image it is paired with has {others}"
        if any(each is reference for each in self.chain.compared):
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

    def _across(self, step: Step, op: SequenceOp, states: Iterator[State]) -> Iterator[State]:
        names: deque[dict[str, ExtraImage]] = deque()  # of the next results
        taken: list[Spec] = []  # the latest frame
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
                        extra = self._find(Input(name), state)
                        if not (extra.is_constant and name in named_operands):
                            named_operands.setdefault(name, deque()).append(extra.image)
                if not op.folds:
                    if not op.keeps_count:
                        names.clear()
                    names.append(state.names)
                op.infer(state.image.spec)
                taken[:] = [state.image.spec]
                yield state.image
                # Only now, since a fold may have ended at the sight of this frame.
                if op.folds:
                    names.append(_folded(names.pop(), state.names) if names else state.names)
                # Lets go of the frame's host memory, however many are taken before one is given.
                state.image = None
                self.engine.finish()

        if op.measured:
            raise ImageError(f"{op}: this step takes its lengths in pixels")
        worker = op.with_operands(*map(operand, step.operands))
        latest: dict[str, ExtraImage] = {}
        for number, result in enumerate(worker.across(self.engine, frames())):
            latest = names.popleft() if names else latest
            self._tell_of_losses(
                op, taken[0], result.image if isinstance(result, Tabled) else result
            )
            if isinstance(result, Tabled) and step is self.chain.table_step:
                self._add_rows(number, result.rows)
            yield State(
                number, result.image if isinstance(result, Tabled) else result, dict(latest)
            )

    def _tell_of_losses(self, op: Op, frame: Spec, result: Picture) -> None:
        if frame.grid.georeference and not result.spec.grid.georeference:
            self.engine.notice(steps.without_georeference(op))
        if frame.nodata is not None and result.spec.nodata is None:
            self.engine.notice(nodata.taken_as_value(op))

    def _whole(self, image: Picture) -> View:
        if not isinstance(image, View):
            image = self.engine.upload_image(image.pixels(), image.spec)
        return self.engine.pack(image)


def _as_slices(states: Iterator[State], are_picked: bool) -> Iterator[State]:
    """A volume's table goes ahead, with the volume's number."""
    slices, numbers = Interleaver[tuple[Picture, int, int, State]](), itertools.count()

    def slice_state(image: Picture, z: int, depth: int, volume: State) -> State:
        names = dict(volume.names)
        for name, named in names.items() if are_picked else ():
            first = planes_of(named.image)[0]
            if not isinstance(first, Findings) and first.spec.depth == depth:
                names[name] = named._replace(z=z)
        return State(next(numbers), image, names)

    for state in states:
        image, state.image = state.image, None
        if state.table is not None:
            yield state
        if image is not None:
            shared = itertools.repeat(image.spec.depth), itertools.repeat(state)
            own = zip(volumes.slices_of(image), itertools.count(), *shared)
            yield from itertools.starmap(slice_state, slices.add(image.spec, own))
            del own
        del image
    yield from itertools.starmap(slice_state, slices.rest())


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
