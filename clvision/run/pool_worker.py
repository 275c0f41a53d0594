"""What runs in each process of a batch."""

from __future__ import annotations

import gc
import mmap
import time
from collections import defaultdict
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple

from clvision.core.errors import Error
from clvision.device import choice
from clvision.device.discovery import DeviceInfo
from clvision.device.sharing.submission import MAILBOX_BYTES, SharedDevice, Submission
from clvision.io import machine
from clvision.run.building import Builder
from clvision.run.engine import BaseEngine, engine_for
from clvision.run.job import Job, Outcome, Task
from clvision.run.lockstep import Lockstep
from clvision.run.observer import Collector
from clvision.run.process import Processor
from clvision.run.profile import WAITING

inherited_tasks: Sequence[Task] = ()
"""Set before a fork, so that only their places need to be sent."""


class Setup(NamedTuple):
    """The first message to a process. Each later one is tasks, or a slice of those inherited."""

    job: Job
    device: DeviceInfo | SharedDevice
    """A CPU that it opens for itself, or a device that its parent owns."""
    threads: int
    profiling: bool
    debugging: bool


class Done(NamedTuple):
    """The answer. Before it may come Submissions, and calls for the observer as (name, *args)."""

    outcomes: list[Outcome | None]
    """None where the parent is to do the task."""
    times: dict[str, list[float]]
    """The seconds and calls of each stage."""
    cpu_seconds: float


class _Reporter(Collector):
    def __init__(self, connection: Connection, setup: Setup) -> None:
        self.connection = connection
        self.profiling, self.debugging = setup.profiling, setup.debugging
        self.times: dict[str, list[float]] = defaultdict(lambda: [0.0, 0])

    def compiling(self) -> None:
        self.connection.send(("compiling",))

    def show_traceback(self, text: str) -> None:
        self.connection.send(("show_traceback", text))

    def took(self, what: str, seconds: float, calls: int = 1) -> None:
        self.times[what][0] += seconds
        self.times[what][1] += calls


def serve(connection: Connection, shared_file: int) -> None:
    setup: Setup = connection.recv()
    try:
        worker = _Worker(connection, shared_file, setup)
        while True:
            wanted = connection.recv()
            connection.send(worker.do(inherited_tasks[wanted] if type(wanted) is slice else wanted))
    except Error as error:  # one that would fail every task
        while True:
            connection.send(error)
            connection.recv()


class _Worker:
    def __init__(self, connection: Connection, shared_file: int, setup: Setup) -> None:
        self.connection, self.reporter = connection, _Reporter(connection, setup)
        self.processor = Processor(setup.job, self.reporter)
        self.engine: BaseEngine
        if isinstance(setup.device, SharedDevice):
            mailbox = mmap.mmap(shared_file, 2 * MAILBOX_BYTES)
            self.engine = Lockstep(setup.device, mailbox, self._submit)
        else:
            with self.reporter.timing("open the device"):
                context = choice.choose_in_worker(setup.device, setup.threads)
                self.engine = engine_for(context, self.reporter, builder=Builder(helpers=0))
        self._operands = len(self.processor.operands.paths)
        machine.keep_freed_memory()
        gc.freeze()
        # Files in hand are many objects and no garbage, so the collector waits until they are done.
        gc.set_threshold(50_000)
        gc.enable()

    def do(self, tasks: Sequence[Task]) -> Done:
        started, outcomes = time.process_time(), list[Outcome | None]()
        if isinstance(self.engine, Lockstep):
            files = 2 + self._operands + max(len(task.targets()) for task in tasks)
            outcomes += self.engine.outcomes(self._outcome, tasks, files)
        else:
            outcomes += map(self._outcome, tasks)
        done = Done(outcomes, dict(self.reporter.times), time.process_time() - started)
        self.reporter.times.clear()
        gc.collect(0)
        return done

    def _outcome(self, task: Task) -> Outcome:
        try:
            outcome = self.processor.outcome(task, self.engine)
        finally:
            notices = self.reporter.take()
        return outcome._replace(notices=notices) if notices else outcome

    def _submit(self, submission: Submission) -> bool:
        with self.reporter.timing(WAITING):
            self.connection.send(submission)
            return bool(self.connection.recv())
