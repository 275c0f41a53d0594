"""Takes one task from its files to its files."""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from clvision.core.errors import (
    ClosedPipeError,
    DifferenceError,
    Error,
    FileError,
    NoDeviceError,
    UsageError,
    message_for,
)
from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.io import Output, open_image, reading
from clvision.io.options import Layout
from clvision.io.tables import Table
from clvision.run import state
from clvision.run.further import FurtherFiles
from clvision.run.job import Job, Outcome, Task, split_name
from clvision.run.observer import Observer
from clvision.run.steps import INPUT, Chain, Outside, Reference, Step

if TYPE_CHECKING:
    from clvision.device.context import Context
    from clvision.run.engine import Engine
    from clvision.run.walk import Picture, Result


class Processor:
    """Does a job's tasks, on any number of threads."""

    def __init__(self, job: Job, observer: Observer) -> None:
        self.job, self.observer = job, observer
        self.reading = job.reading._replace(notice=observer.notice)
        self.writing = job.writing._replace(notice=observer.notice)
        self.further = FurtherFiles(job, self.reading)
        self.journal = state.Journal(job.locate(job.state_folder)) if job.state_folder else None
        self.signature = state.signature(job) if self.journal else ""

    def close(self) -> None:
        if self.journal:
            self.journal.close()

    def outcome(
        self,
        task: Task,
        context: Context | None = None,
        on_table: Callable[[Table], None] | None = None,
    ) -> Outcome:
        """Raises only what would fail every task. `on_table` takes rows as they come, if given."""
        try:
            return Attempt(self, task, context, on_table).run()
        except (NoDeviceError, UsageError, ClosedPipeError):
            raise
        except Exception as error:
            if self.observer.debugging and not isinstance(error, DifferenceError):
                self.observer.traceback(error)
            cause = message_for(error)
            label = reading.shown(task.label)
            named = isinstance(error, FileError) and label in cause
            if isinstance(error, DifferenceError):
                return Outcome(task.label, None, "ok", f"{label}: {cause}", differs=True)
            return Outcome(
                task.label, task.output, "failed", cause if named else f"{label}: {cause}"
            )


class Attempt:
    """One task in hand. It is the chain's `Surroundings`."""

    engine: Engine

    def __init__(
        self,
        processor: Processor,
        task: Task,
        context: Context | None,
        on_table: Callable[[Table], None] | None,
    ) -> None:
        self.processor, self.job, self.task = processor, processor.job, task
        self.context, self.chain = context, processor.job.chain
        self.tables: list[Table] = []
        self.on_table = on_table or self.tables.append
        self.inputs = [self.job.locate(path) for path in task.inputs]
        self.partners = processor.further.for_task(task)
        self.files = contextlib.ExitStack()
        self.outputs: dict[str, Output] = {}
        self.written: dict[str, state.Mark | None] = {}
        self.counts: dict[str, int] = {}
        self.differs = False
        self._pictures: dict[str, Sequence[Picture]] = {}

    def run(self) -> Outcome:
        task, job, journal = self.task, self.job, self.processor.journal
        if task.previous and self._is_done(task.previous):
            tables = tuple(Table(*table) for table in task.previous.get("tables", ()))
            differs = bool(task.previous.get("differs"))
            return Outcome(task.label, task.output, "skipped", None, tables, differs)
        names = (split_name(path, 0) if job.split else path for path in task.targets())
        if job.no_clobber and any(os.path.isfile(job.locate(name)) for name in names):
            return Outcome(task.label, task.output, "skipped")
        sources = [*self.inputs, *self.partners.values()]
        marks = [self.processor.further.mark(path) for path in sources] if journal else []
        with self.files:
            try:
                self._transform()
            finally:
                if hasattr(self, "engine"):
                    self.engine.finish()
            with self.processor.observer.timing("encode"):
                for path, output in self.outputs.items():
                    self._finish(path, output)
            if journal:
                entry: dict[str, Any] = {"key": self._key(job.locate(task.output or ""))}
                entry |= {"job": self.processor.signature, "inputs": marks}
                entry["outputs"] = {self._key(path): mark for path, mark in self.written.items()}
                if self.tables:
                    entry |= {"tables": self.tables, "differs": self.differs}
                journal.add(entry)
        return Outcome(task.label, task.output, "ok", None, tuple(self.tables), self.differs)

    def _key(self, path: str) -> str:
        return state.key(path, self.job)

    def _is_done(self, entry: state.Entry) -> bool:
        folder = os.path.dirname(self.job.locate(self.job.state_folder or ""))
        outputs = {os.path.join(folder, name): mark for name, mark in entry["outputs"].items()}
        sources = [*self.inputs, *self.partners.values()]
        expected = (split_name(t, 0) if self.job.split else t for t in self.task.targets())
        return (
            entry["job"] == self.processor.signature
            and len(entry["inputs"]) == len(sources)
            and all(self._key(self.job.locate(path)) in entry["outputs"] for path in expected)
            and all(state.matches(path, mark) for path, mark in outputs.items())
            and all(
                state.matches(path, mark) or any(_same_file(path, output) for output in outputs)
                for path, mark in zip(sources, entry["inputs"], strict=True)
            )
        )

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
        options = self.processor.reading
        if len(self.inputs) == 1 and INPUT not in self.chain.used_names:
            options = options._replace(least_size=self._draft)
        for path in self.inputs:
            with self.processor.observer.timing("decode"):
                if len(self.inputs) == 1:
                    frames = self.files.enter_context(open_image(path, options)).frames
                else:
                    frames = reading.SelfClosing(path, options).frames()
            yield from frames

    def _draft(self, image: Spec) -> tuple[int, int] | None:
        first, *rest = self.chain.links
        if not isinstance(first, Step) or not (op := first.op.drafted(image)):
            return None
        self.chain = Chain([first._replace(op=op), *rest])
        result = op.infer(image)
        return result.width, result.height

    def _open_device(self, first: Frame) -> None:
        if self.context is None and first.spec.bytes > 1 << 20:
            # Decoding leaves Python free, and loading OpenCL takes about as long.
            threading.Thread(target=_decode_ahead, args=(first,), daemon=True).start()
        with self.processor.observer.timing("open the device"):
            from clvision.device.choice import choose
            from clvision.run.engine import engine_for

            context = self.context or choose(self.job.device)
            self.engine = engine_for(context, self.processor.observer, self.job.budget)

    def _picture(self, frame: Frame) -> Picture:
        raw = self.job.reading.raw
        if not (raw and raw.layout.is_yuv):
            return frame, frame.metadata
        from clvision.ops.tone._yuv import FromYuv

        name, matrix, full = raw.layout
        op = FromYuv(layout=name, width=raw.width, height=raw.height, matrix=matrix, full=full)
        return self.engine.apply(
            op, self.engine.upload_image(frame.pixels(), frame.spec)
        ), frame.metadata

    def _take(self, result: Result) -> None:
        if result.table is not None:
            assert self.chain.measures
            self.differs |= self.chain.measures.differs(result.table)
            self.on_table(Table.of(result.number, result.table))
        if result.image is None or self.task.output is None:
            return
        node, layout = result.image, (self.job.writing.format or "").partition(":")[2]
        if layout and Layout.parse(layout).is_yuv:
            from clvision.ops.tone._yuv import ToYuv

            name, matrix, full = Layout.parse(layout)
            node = node.then(ToYuv(layout=name, matrix=matrix, full=full))
        self._write(self.task.output, self.engine.frame(node, result.metadata), is_result=True)

    def pictures(self, reference: Reference) -> Sequence[Picture]:
        assert isinstance(reference, Outside)
        path = self.partners[self.job.locate(reference.source)]
        if path not in self._pictures:
            self._pictures[path] = self.processor.further.pictures(path, self.engine, self.files)
        return self._pictures[path]

    def save(self, path: str, frame: Frame) -> None:
        self._write(self.task.saves[path], frame, is_result=False)

    def _write(self, path: str, frame: Frame, is_result: bool) -> None:
        path, options = self.job.locate(path), self.processor.writing
        if not is_result and path != "-":
            options = options._replace(format=None)  # a saved file goes by its name
        if self.job.split:
            self.counts[path] = self.counts.get(path, -1) + 1
            path = split_name(path, self.counts[path])
            if self.job.no_clobber and os.path.isfile(path):
                self.processor.observer.notice(f"{path} exists, and --no-clobber leaves it")
                return
        with self.processor.observer.timing("encode"):
            if path not in self.outputs:
                durable = any(_same_file(path, source) for source in self.inputs)
                output = Output(path, options._replace(durable=durable))
                if self.job.split:
                    with output:
                        output.add(frame)
                        self._finish(path, output)
                    return
                self.outputs[path] = self.files.enter_context(output)
            self.outputs[path].add(frame)

    def _finish(self, path: str, output: Output) -> None:
        file = output.finish()
        if self.processor.journal:
            self.written[path] = state.mark_of_new(file) if file else None


def _decode_ahead(frame: Frame) -> None:
    with contextlib.suppress(Error):  # it is raised again when the pixels are needed
        frame.rows(0, 1)


def _same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False
