"""Takes one task from its files to its files."""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from clvision.core.chain import Outside, Reference
from clvision.core.errors import (
    ClosedPipeError,
    DifferenceError,
    Error,
    FileError,
    NoDeviceError,
    UsageError,
    message_for,
)
from clvision.core.frame import Frame, Picture
from clvision.core.image import Spec
from clvision.core.lazy import NDArray
from clvision.core.region import Rect
from clvision.device import forking
from clvision.io import WriteOptions, machine, open_image, reading, writing
from clvision.io.formats import raw
from clvision.io.storage.parts import CHANGED
from clvision.io.tables import Table
from clvision.run import forecast, mismatches, signature, state
from clvision.run.claims import Original
from clvision.run.drafting import Draft
from clvision.run.file_sets import FileSets
from clvision.run.fingerprint import Fingerprint
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import AboutFile, Observer
from clvision.run.operands import OperandFiles
from clvision.run.outputs import Outputs

if TYPE_CHECKING:
    from clvision.run.engine import BaseEngine
    from clvision.run.frame_state import State

OnTable = Callable[[str, Table], None]
"""Takes a frame's rows as they come, with the name of the file that the frame is from."""


class Processor:
    """Does a job's tasks, on any number of threads."""

    def __init__(self, job: Job, observer: Observer) -> None:
        self.job, self.observer = job, observer
        self.sets = FileSets(takes_fingerprints=bool(job.state_folder))
        self.reading = job.reading._replace(notice=observer.notice, on_set=self.sets.note)
        self.writing = job.writing._replace(notice=observer.notice)
        self.operands = OperandFiles(job, self.reading)
        self.steps_signature = signature.signature(job, with_saves=False) if job.run else ""
        self.journal = state.Journal(job) if job.state_folder else None

    def close(self) -> None:
        if self.journal:
            self.journal.close()

    def outcome(
        self, task: Task, engine: BaseEngine | None = None, on_table: OnTable | None = None
    ) -> Outcome:
        """Raises only what would fail every task. Without `on_table`, it holds the rows.

        Without `engine`, it opens a device when it has seen what there is to do.
        """
        attempt = Attempt(self, task, engine, on_table)
        try:
            return attempt.run()
        except (NoDeviceError, UsageError, ClosedPipeError):
            raise
        except Exception as error:
            cause = attempt.message_for(error)
            if isinstance(error, DifferenceError):
                return Outcome(task.label, None, "ok", cause, differs=True)
            if self.observer.debugging:
                self.observer.traceback(error)
            return task.failed(cause)


class Attempt:
    """One task in hand. It is the chain's `Environment`."""

    engine: BaseEngine

    def __init__(
        self, processor: Processor, task: Task, engine: BaseEngine | None, on_table: OnTable | None
    ) -> None:
        self.processor, self.job, self.observer = processor, processor.job, processor.observer
        self.task, self._given_engine, self.chain = task, engine, processor.job.chain
        self._label = task.label
        """The input that was opened last."""
        self._frame_labels: list[str] = []
        """In a sequence of files: the file of each frame so far."""
        self._first_spec: Spec | None = None
        self._differences: set[str] = set()
        """Those between the files of a sequence that have been told."""
        self.about = AboutFile(self.observer, reading.shown(task.label))
        self.on_table = on_table
        self.tables: list[Table] = []
        self.differs = False
        self.inputs = [self.job.locate(path) for path in task.inputs]
        self._labels = dict(zip(self.inputs, task.inputs, strict=True))
        self.partners: dict[str, str] = {}
        """The file that each of the steps' paths stands for."""
        self.files = contextlib.ExitStack()
        """The open inputs."""
        self.outputs = Outputs(self.job, task, self.inputs)
        self._pictures: dict[str, Sequence[Picture]] = {}

    def run(self) -> Outcome:
        task, operands = self.task, self.processor.operands
        if task.problem:
            raise task.problem
        self.partners = operands.for_task(task)
        if task.replaces_input:
            return self._run_in_place()
        sources = [*self.inputs, *self.partners.values()]
        if task.previous and state.is_up_to_date(task, self.job, sources):
            return state.recalled(task, task.previous, self.job)
        if self.job.no_clobber and self.job.is_left_alone(task):
            return Outcome(task.label, task.output, "skipped", files=task.known_names())
        known = [operands.fingerprint(path) for path in sources] if self.processor.journal else []
        with contextlib.closing(self.outputs), self.files:
            return self._commit(self._write_outputs(), known)

    def message_for(self, error: Exception) -> str:
        """After the name of the input in hand, unless it names an input itself."""
        cause, name = message_for(error), self.about.name
        starts = tuple(f"{each}: " for each in (name, *self.task.inputs))
        is_named = cause.startswith(starts) or (isinstance(error, FileError) and name in cause)
        return cause if is_named else f"{name}: {cause}"

    def _run_in_place(self) -> Outcome:
        operands = [self.processor.operands.fingerprint(path) for path in self.partners.values()]
        with contextlib.closing(self.outputs), self.files:
            original = self._open_original(operands)
            if earlier := original.earlier_outcome(self.observer):
                return self._without_saves(earlier)
            outcome = self._write_outputs()
            if original.is_in_place():
                result = self.outputs.fingerprints[original.path]
                assert result
                original.claim(result, outcome)
                return self._commit(outcome, [original.fingerprint, *operands])._replace(
                    claimed=True
                )
            if earlier := self._open_original(operands).earlier_outcome(self.observer):
                return earlier  # another run was faster
            raise FileError(f"{self.task.label}: {CHANGED}")

    def _open_original(self, operands: Sequence[Fingerprint | None]) -> Original:
        with reading.blaming(self.task.label):
            file = self.files.enter_context(open(self.inputs[0], "rb"))  # noqa: SIM115
            return Original(file, self.job, self.task, self.processor.steps_signature, operands)

    def _without_saves(self, earlier: Outcome) -> Outcome:
        for path in self.job.first_files(self.task):
            if not os.path.exists(path):
                self.about.notice(f"it has been replaced already, so {path} cannot be made of it")
        return earlier

    def _write_outputs(self) -> Outcome:
        try:
            self._transform()
        finally:
            if hasattr(self, "engine"):
                self.engine.finish()
        with self.observer.timing("encode"):
            self.outputs.finish()
        read = *self.inputs, *self.partners.values()
        self.processor.sets.check_spared(read, map(self.job.locate, self.task.targets()))
        task, outputs, tables = self.task, self.outputs, tuple(self.tables)
        status = "skipped" if outputs.has_left_any and not outputs.fingerprints else "ok"
        return Outcome(
            task.label,
            task.output,
            status,
            tables=tables,
            differs=self.differs,
            files=outputs.names(),
        )

    def _commit(self, outcome: Outcome, sources: Sequence[Fingerprint | None]) -> Outcome:
        outputs = self.outputs
        journal = None if outputs.has_left_any else self.processor.journal
        others = self.processor.sets.others([*self.inputs, *self.partners.values()])
        if journal and not outputs.fingerprinted_later:
            journal.record(self.task, outcome, sources, others, outputs.fingerprints)
        self.files.close()  # Windows does not replace a file that is open
        outputs.commit()
        if journal and outputs.fingerprinted_later:
            journal.record(self.task, outcome, sources, others, outputs.fingerprints)
        return outcome

    def _transform(self) -> None:
        frames = self._frames()
        first = next(frames)
        self._open_device(first)
        from clvision.run.walk import Walk

        pictures = map(self._picture, itertools.chain([first], frames))
        del first
        for result in Walk(self.chain, self.engine, self).results(pictures):
            self._take(result)
            del result

    def _frames(self) -> Iterator[Frame]:
        draft, sets = Draft(self.job, self.task), self.processor.sets
        options = draft.options._replace(notice=self.observer.notice, on_set=sets.note)
        inputs = list(zip(self.task.inputs, self.inputs, strict=True))
        if len(inputs) > 1 and reading.is_dicom_slice(self.inputs[0]):
            # Their order and spacing are in their headers, whatever their names.
            inputs, options = inputs[:1], options._replace(slices=tuple(self.inputs))
        read_with_earlier: set[str] = set()
        for label, path in inputs:
            if os.path.normpath(path) in read_with_earlier:
                continue
            self._label, self.about.name = label, reading.shown(label)
            if not self.chain.volumes:  # a volume's slices are read long after they are opened
                self.outputs.inputs_opened += 1
            with self.observer.timing("decode"):
                if len(inputs) == 1:
                    frames = self.files.enter_context(open_image(path, options)).frames
                elif self.chain.volumes and (frame := reading.closed_frame(path, options)):
                    frames = iter([frame])
                else:
                    file = reading.SelfClosing(path, options)
                    self.files.callback(file.close)
                    frames = file.frames()
                    del file
            yield from map(partial(self._described, draft), frames)
            read_with_earlier.update(map(os.path.normpath, sets.others([path])))
        if self.chain.volumes:
            # Slices from several files are worked on only now, and the first names the volume.
            self.about.name = reading.shown(self.task.label)

    def _described(self, draft: Draft, frame: Frame) -> Frame:
        frame.spec = draft.marked(frame.spec)
        if frame.spec.file_name:  # a DICOM slice, which its reader has put in order
            self._label = self._labels.get(frame.spec.file_name, self._label)
            frame.spec = frame.spec._replace(file_name="")
        if len(self.inputs) > 1:
            if self._frame_labels[-1:] != [self._label]:
                self._compare_with_first(frame.spec)
            self._frame_labels.append(self._label)
        if self.chain.shows_file_names:
            frame.spec = frame.spec._replace(file_name=os.path.basename(self._label))
        return frame

    def _compare_with_first(self, spec: Spec) -> None:
        self._first_spec = self._first_spec or spec
        for fact in mismatches.in_sequence(self._first_spec, spec):
            if fact not in self._differences:
                self._differences.add(fact)
                self.observer.notice(
                    f"{self._label} differs from {self._frame_labels[0]} in its {fact}; "
                    "a stack or a picture that is made of both takes them to be alike"
                )

    def _open_device(self, first: Frame) -> None:
        job = self.job
        if self._given_engine:
            self.engine = self._given_engine
            self.engine.begin(self.about, job.budget, job.reading.max_pixels)
            return
        prefers_cpu = forecast.for_task(job, self.task, first.spec).prefers_cpu
        is_slow = first.spec.bytes > 1 << 20 and not first.spec.tags.chunked
        if is_slow and not forking.has_used_opencl():
            # Decoding leaves Python free, and loading OpenCL takes about as long.
            threading.Thread(target=self._decode_ahead, args=(first,), daemon=True).start()
            first.decode_on = None
        with self.observer.timing("open the device"):
            from clvision.device.choice import choose
            from clvision.run.building import Builder
            from clvision.run.engine import engine_for

            builder = Builder(
                helpers=0 if job.budget else (job.reading.threads or machine.cores()) - 1
            )
            self.files.callback(builder.close)
            context = choose(job.device, prefers_cpu)
            self.engine = engine_for(
                context, self.about, job.budget, job.reading.max_pixels, builder
            )

    def _decode_ahead(self, frame: Frame) -> None:
        with contextlib.suppress(Error):  # it is raised again when the pixels are needed
            frame.read(Rect(0, 0, 1, 1))
            del frame
            self.processor.operands.decode_ahead()

    def _picture(self, frame: Frame) -> Picture:
        decoder = raw.decoder(self.job.reading)
        return self.engine.apply(decoder, frame) if decoder else frame

    def _take(self, result: State) -> None:
        if result.table is not None:
            assert self.chain.measures
            self.differs |= self.chain.measures.differs(result.table)
            table = Table(result.number, result.table)
            labels = self._frame_labels
            if not self.on_table:
                self.tables.append(table)
            elif labels and result.row_origins:
                for row, origin in enumerate(result.row_origins):
                    self.on_table(labels[origin], Table(result.number, result.table[row : row + 1]))
            else:
                self.on_table(labels[result.origin] if labels else self._label, table)
        if result.image is not None and self.task.output is not None:
            self._write(self.task.output, result.image, self.processor.writing)

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        assert isinstance(reference, Outside)
        path = self.partners[self.job.locate(reference.source)]
        if path not in self._pictures:
            self._pictures[path] = self.processor.operands.pictures(path, self.engine, self.files)
        return self._pictures[path]

    def table(self, reference: Reference, columns: Sequence[str]) -> NDArray:
        assert isinstance(reference, Outside)
        file = self.processor.operands.table(self.job.locate(reference.source), columns)
        is_batch = self.job.state_folder is not None
        return file.rows_for(self.task.inputs, is_batch, self.about.notice)

    def save(self, path: str, image: Picture) -> None:
        path = self.task.saves[path]
        self._write(path, image, writing.for_side_file(path, self.processor.writing))

    def _write(self, path: str, image: Picture, options: WriteOptions) -> None:
        step = writing.last_step(image.spec, options)
        frame = self.engine.frame(self.engine.apply(step, image) if step else image)
        with self.observer.timing("encode"):
            self.outputs.add(path, frame, options)
