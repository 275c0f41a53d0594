"""Runs a batch in a process a core, since Python lets only one thread of a process work at a time.

On a CPU each process runs its own kernels. A GPU is opened by this process alone, which runs the
launches that the others submit. A thread here looks after each of them.
"""

from __future__ import annotations

import contextlib
import mmap
import os
import queue
import sys
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from clvision.core.errors import Error, UsageError, message_for
from clvision.device import forking
from clvision.device.context import Context
from clvision.device.sharing.owner import Owner
from clvision.device.sharing.submission import MAILBOX_BYTES, SharedDevice, Submission
from clvision.io import machine
from clvision.run import pool_worker
from clvision.run.children import Child
from clvision.run.engine import Engine, engine_for
from clvision.run.job import Job, Outcome, Task
from clvision.run.pool_worker import Done, Setup
from clvision.run.process import Processor
from clvision.run.profile import ON_DEVICE, BatchProfile

# A process takes as many files at once as last it this long, and then they share launches.
_CHUNK_SECONDS, _MOST_IN_A_CHUNK = 0.1, 128
# Outcomes are given in order; this many chunks a process may wait behind a slow one.
_LOOKAHEAD = 4
_LEAST_ARENA, _MOST_ARENA = 512 << 20, 2 << 30


class _Member:
    """A child, and its share of the device."""

    def __init__(self, forks: bool) -> None:
        self.child, self.has_tasks = Child(pool_worker.serve, forks), forks
        self.is_set_up = False
        self.owner: Owner | None = None


class Pool:
    """Make it before OpenCL is touched, and before any other thread is started."""

    def __init__(self, job: Job, tasks: Sequence[Task], size: int, profile: BatchProfile) -> None:
        self.job, self.tasks = job, tasks
        self._profile, self.observer = profile, profile.observer
        self._processor = Processor(job, profile)
        self.members: list[_Member] = []
        self._idle: queue.SimpleQueue[_Member] = queue.SimpleQueue()
        self._chunk = 2
        pool_worker.inherited_tasks = tasks
        with contextlib.suppress(OSError):  # the system allows no more
            while len(self.members) < size:
                self.members.append(_Member(forking.can_fork()))
        pool_worker.inherited_tasks = ()

    def outcomes(self, context: Context) -> Generator[Outcome, None, None]:
        self._context = context
        count, info, observer = len(self.members), context.info, self.observer
        device: SharedDevice | None = None
        if not context.is_cpu:
            # A device that shares the host's memory must leave most of that alone.
            room = info.memory // 2 if context.has_own_memory else machine.memory() // 8
            count = min(count, max(room // _LEAST_ARENA, 1))
            device = SharedDevice(
                info, context.guard, min(room // count, _MOST_ARENA, info.largest_buffer)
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
        started = time.perf_counter()
        found = self._ask(places)
        if isinstance(found, str):
            # Its process has died. Alone, a file that kills another is known to be the cause.
            found = [self._alone(place) for place in range(places.start, places.stop)]
        else:
            fitting = len(found) * _CHUNK_SECONDS / (time.perf_counter() - started)
            self._chunk = max(min(int(fitting), 8 * len(found), _MOST_IN_A_CHUNK), 2)
        outcomes = [
            each or self._here(task) for each, task in zip(found, self.tasks[places], strict=True)
        ]
        self.observer.finished(len(outcomes))
        return outcomes

    def _alone(self, place: int) -> Outcome | None:
        task, found = self.tasks[place], self._ask(slice(place, place + 1), is_retry=True)
        if isinstance(found, str):
            cause = f"{task.label}: the process that had it died ({found})"
            return Outcome(task.label, task.output, "failed", cause)
        return found[0]

    def _here(self, task: Task) -> Outcome:
        return self._processor.outcome(task, engine_for(self._context, self.observer))

    def _ask(self, places: slice, is_retry: bool = False) -> list[Outcome | None] | str:
        """The outcomes, or how the process ended."""
        member = self._idle.get()
        try:
            # One that died while it was idle must not count against this file.
            if is_retry and member.child.connection.poll():
                member = self._replaced(member)[0]
            return self._converse(member, places)
        except (EOFError, ConnectionError):
            member, ending = self._replaced(member)
            return ending
        finally:
            self._idle.put(member)

    def _replaced(self, dead: _Member) -> tuple[_Member, str]:
        dead.child.dismiss()
        ending, member = dead.child.wait(), _Member(forks=False)
        self.members[self.members.index(dead)] = member
        return member, ending

    def _converse(self, member: _Member, places: slice) -> list[Outcome | None]:
        connection = member.child.connection
        if not member.is_set_up:
            if isinstance(self._setup.device, SharedDevice):
                os.ftruncate(member.child.shared_file, 2 * MAILBOX_BYTES)
            connection.send(self._setup)
            member.is_set_up = True
        connection.send(places if member.has_tasks else self.tasks[places])
        while not isinstance(message := connection.recv(), Done):
            if isinstance(message, Error):
                raise message
            if isinstance(message, Submission):
                connection.send(self._run(member, message))
            else:
                getattr(self.observer, message[0])(*message[1:])
        self._profile.computed(message.cpu_seconds)
        for what, (seconds, calls) in message.times.items():
            self._profile.took(what, seconds, int(calls))
        return message.outcomes

    def _run(self, member: _Member, submission: Submission) -> bool:
        device = self._setup.device
        assert isinstance(device, SharedDevice)
        try:
            if member.owner is None:
                own = Engine(self._context)
                own.observer = self.observer
                mailbox = mmap.mmap(member.child.shared_file, 2 * MAILBOX_BYTES)
                member.owner = Owner(own, device.arena_bytes, mailbox)
            member.owner.run(submission, self._device_took if self.observer.profiling else None)
        except Error as error:
            # Each file then meets the fault by itself, if it is a real one.
            if not isinstance(error, UsageError):
                self.observer.notice(
                    f"files cannot share launches, and go one by one: {message_for(error)}"
                )
            return False
        return True

    def _device_took(self, what: str, seconds: float) -> None:
        self._profile.took(ON_DEVICE + what, seconds)
