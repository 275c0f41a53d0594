"""Runs a batch in a process a core, since Python lets only one thread of a process work at a time.

On a CPU each process runs its own kernels. A GPU is opened by this process alone, which runs the
launches that the others submit. A thread here looks after each of them.
"""

from __future__ import annotations

import mmap
import os
import queue
import sys
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from clvision.core.errors import Error, UsageError, message_for
from clvision.device import forking
from clvision.device.context import Context
from clvision.device.sharing.owner import Owner
from clvision.device.sharing.submission import MAILBOX_BYTES, SharedDevice, Submission
from clvision.io import machine
from clvision.io.storage import atomic
from clvision.run import pool_worker, state
from clvision.run.children import Child
from clvision.run.engine import Engine, engine_for
from clvision.run.job import Job, Outcome, Task
from clvision.run.pool_worker import Done, Setup
from clvision.run.process import Processor
from clvision.run.profile import ON_DEVICE, BatchProfile

# A process takes as many files at once as last it this long, and then they share launches.
_CHUNK_SECONDS, _MAX_IN_A_CHUNK = 0.1, 128
# Outcomes are given in order; this many chunks a process may wait behind a slow one.
_LOOKAHEAD = 4
_MIN_ARENA, _MAX_ARENA = 512 << 20, 2 << 30


class _DiedError(Exception):
    """A child has died. The message says how."""


class _Member:
    """A child, and its share of the device."""

    def __init__(self, forks: bool) -> None:
        self.child = Child(pool_worker.serve, forks)
        self.has_tasks = forks
        """Whether it has inherited them all, so that their places are enough."""
        self.is_set_up = False
        self.mailbox: mmap.mmap | None = None
        self.owner: Owner | None = None


class Pool:
    """Make it before OpenCL is touched, and before any other thread is started.

    It has no `members` if the system refuses them.
    """

    def __init__(self, job: Job, tasks: Sequence[Task], size: int, profile: BatchProfile) -> None:
        self.job, self.tasks = job, tasks
        self._profile, self.observer = profile, profile.observer
        self._processor = Processor(job, profile)
        self.members: list[_Member] = []
        self._idle: queue.SimpleQueue[_Member | None] = queue.SimpleQueue()
        """None stands for one that has died, until there is work for a new one."""
        self._chunk, self._started = 2, time.time_ns()
        pool_worker.inherited_tasks = tasks
        try:
            while len(self.members) < size:
                self.members.append(_Member(forking.can_fork()))
        except OSError:
            # At the system's limit, neither they nor the driver could start a thread.
            while self.members:
                self._end(self.members[-1])
        pool_worker.inherited_tasks = ()

    def outcomes(self, context: Context) -> Generator[Outcome, None, None]:
        self._context = context
        count, info, observer = len(self.members), context.info, self.observer
        device: SharedDevice | None = None
        if not context.is_cpu:
            # A device that shares the host's memory must leave most of that alone.
            room = info.memory // 2 if context.has_own_memory else machine.memory() // 8
            count = min(count, max(room // _MIN_ARENA, 1))
            device = SharedDevice(
                info, context.guard, min(room // count, _MAX_ARENA, info.largest_buffer)
            )
        threads = max(machine.cores() // count, 1)
        self._setup = Setup(
            self.job, device or info, threads, observer.profiling, observer.debugging
        )
        for member in self.members[:count]:
            self._idle.put(member)
        # A thread that serves the device must not wait long for one that writes the table.
        interval = sys.getswitchinterval()
        sys.setswitchinterval(0.0002)
        threads_here, running, start = ThreadPoolExecutor(count), deque[Future[list[Outcome]]](), 0
        try:
            while start < len(self.tasks) or running:
                while start < len(self.tasks) and len(running) < _LOOKAHEAD * count:
                    # Ever fewer towards the end, so that all finish together.
                    size = min(self._chunk, max((len(self.tasks) - start) // (2 * count), 1))
                    running.append(threads_here.submit(self._do, slice(start, start + size)))
                    start += size
                yield from running.popleft().result()
        finally:
            threads_here.shutdown(cancel_futures=True)
            sys.setswitchinterval(interval)

    def close(self) -> None:
        for member in self.members:
            member.child.dismiss()
        for member in self.members:
            member.child.wait()
        self._processor.close()

    def _do(self, places: slice) -> list[Outcome]:
        started, tasks = time.perf_counter(), self.tasks[places]
        try:
            found = self._ask(places)
        except _DiedError:
            found = self._retry(places)
        else:
            # The next chunks are sized by how long this one took, and grow eightfold at most.
            fitting = len(found) * _CHUNK_SECONDS / (time.perf_counter() - started)
            self._chunk = max(min(int(fitting), 8 * len(found), _MAX_IN_A_CHUNK), 2)
        outcomes = [each or self._in_parent(task) for each, task in zip(found, tasks, strict=True)]
        self.observer.finished(len(outcomes))
        return outcomes

    def _retry(self, places: slice) -> list[Outcome | None]:
        """One at a time, so that a file that kills a second process is known to be the cause."""
        tasks = self.tasks[places]
        # --no-clobber would skip what the dead process has written, and its rows would be lost.
        made = state.made_since(self._started, tasks, self.job) if self.job.no_clobber else {}
        return [
            made.get(task.label) or self._alone(place)
            for place, task in enumerate(tasks, places.start)
        ]

    def _alone(self, place: int) -> Outcome | None:
        task = self.tasks[place]
        if pipe := self._output_pipe(task):
            return _failure(task, f"its process died, and the pipe {pipe} cannot be written again")
        try:
            return self._ask(slice(place, place + 1), is_retry=True)[0]
        except _DiedError as ending:
            return _failure(task, f"the process that had it died ({ending})")

    def _output_pipe(self, task: Task) -> str | None:
        """Its reader leaves when it is first closed, so opening it again would wait for ever."""
        return next((p for p in task.targets() if Path(self.job.locate(p)).is_fifo()), None)

    def _in_parent(self, task: Task) -> Outcome:
        """For a task that a process has begun and handed back, or that none could take."""
        if not task.problem and atomic.is_stream(self.job.locate(task.inputs[0])):
            return _failure(task, "it is a pipe, and cannot be read a second time; add --jobs 1")
        if pipe := self._output_pipe(task):
            return _failure(task, f"the pipe {pipe} cannot be written a second time; add --jobs 1")
        return self._processor.outcome(task, engine_for(self._context, self.observer))

    def _ask(self, places: slice, is_retry: bool = False) -> list[Outcome | None]:
        """Has the next free process do these tasks. None is for one that it leaves to this one."""
        member = self._idle.get()
        try:
            # One that died while it was idle must not count against this file.
            if member and is_retry and member.child.connection.poll():
                self._end(member)
                member = None
            if not (member := self._ready(member)):
                return [None] * (places.stop - places.start)
            return self._exchange(member, places)
        except BaseException as error:
            if member is None:
                raise
            # If it lives it may be waiting for the device, and would take new tasks for the answer.
            ending, member = self._end(member), None
            if isinstance(error, EOFError | OSError):
                raise _DiedError(ending) from None
            raise
        finally:
            self._idle.put(member)

    def _ready(self, member: _Member | None) -> _Member | None:
        """That one or a new one, with its mailbox. None if the system does not allow it."""
        try:
            if member is None:
                self.members.append(member := _Member(forks=False))
            if isinstance(self._setup.device, SharedDevice) and member.mailbox is None:
                os.ftruncate(member.child.shared_file, 2 * MAILBOX_BYTES)
                member.mailbox = mmap.mmap(member.child.shared_file, 2 * MAILBOX_BYTES)
        except OSError as error:
            cause = str(error.strerror).lower()
            self.observer.notice(f"a process could not be set up, so the batch is slower: {cause}")
            if member:
                self._end(member)
            return None
        return member

    def _end(self, member: _Member) -> str:
        """Says how it ended."""
        member.child.dismiss()
        self.members.remove(member)
        return member.child.wait()

    def _exchange(self, member: _Member, places: slice) -> list[Outcome | None]:
        connection = member.child.connection
        if not member.is_set_up:
            connection.send(self._setup)
            member.is_set_up = True
        connection.send(places if member.has_tasks else self.tasks[places])
        while not isinstance(message := connection.recv(), Done):
            if isinstance(message, Error):
                raise message
            if isinstance(message, Submission):
                connection.send(self._run(member, message))
            else:
                method, *arguments = message
                getattr(self.observer, method)(*arguments)
        self._profile.computed(message.cpu_seconds)
        for what, (seconds, calls) in message.times.items():
            self._profile.took(what, seconds, int(calls))
        return message.outcomes

    def _run(self, member: _Member, submission: Submission) -> bool:
        """Whether it went well."""
        device = self._setup.device
        assert isinstance(device, SharedDevice) and member.mailbox is not None
        try:
            if member.owner is None:
                own = Engine(self._context)
                own.observer = self.observer
                member.owner = Owner(own, device.arena_bytes, member.mailbox)
            member.owner.run(submission, self._device_took if self.observer.profiling else None)
        except Exception as error:
            # Each file then meets the fault by itself, if it is a real one.
            if not isinstance(error, UsageError):
                self.observer.notice(
                    f"files cannot share launches, and go one by one: {message_for(error)}"
                )
            member.owner = None  # it submits no more, and those files need the memory
            return False
        return True

    def _device_took(self, what: str, seconds: float) -> None:
        self._profile.took(ON_DEVICE + what, seconds)


def _failure(task: Task, cause: str) -> Outcome:
    return task.failed(f"{task.label}: {cause}")
