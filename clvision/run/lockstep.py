"""Takes many files through a chain together, so that they share each launch on a GPU.

Each file runs the ordinary code, as a coroutine, until it waits for the device. When all of them
wait, what they have asked for is submitted as one, and they go on.
"""

from __future__ import annotations

import mmap
import resource
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from greenlet import getcurrent, greenlet

from clvision.core.view import View
from clvision.device.sharing.recorder import MAX_TRANSFERRED, CannotShare, Recorder
from clvision.device.sharing.submission import SharedDevice, Submission
from clvision.plan.graph import Output
from clvision.plan.phases import Phase
from clvision.run.engine import BaseEngine
from clvision.run.job import Outcome, Task
from clvision.run.observer import Observer, untimed

# No more files are begun once those in hand have taken a quarter of the arena, or have uploaded
# this much; they will need more later.
_ARENA_SHARE, _MAX_UPLOADED = 4, 24 << 20
_OTHER_OPEN_FILES = 64


class Lockstep(BaseEngine, Recorder):
    least_coded_pixels = 0

    def __init__(
        self, device: SharedDevice, mailbox: mmap.mmap, submit: Callable[[Submission], bool]
    ) -> None:
        """`submit` waits until the owner has run it, and says whether that went well."""
        super().__init__(device, mailbox)
        self._submit = submit
        self._has_failed = False
        self._decoded_bytes = 0
        """Of the files in hand. The host may hold all of one, though only a box is uploaded."""
        self._scheduler = getcurrent()
        self._waiting: list[greenlet] = []
        self._idle: list[greenlet] = []

    def outcomes(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], files_a_task: int
    ) -> list[Outcome | None]:
        """None for a task that needs a queue of its own. `files_a_task` may be open at once."""
        results: list[Outcome | None] = [None] * len(tasks)

        def attempt(index: int) -> None:
            try:
                results[index] = work(tasks[index])
            except CannotShare:
                self.launches = []

        open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _OTHER_OPEN_FILES
        most, pending = max(open_files // files_a_task, 1), deque(range(len(tasks)))
        while pending and not self._has_failed:
            self._decoded_bytes = 0
            while pending and not (self._waiting and self._is_full(most)):
                runner = self._idle.pop() if self._idle else greenlet(self._serve)
                runner.switch(attempt, pending.popleft())
            while self._waiting:
                submission = self.submission()
                self._has_failed = self._has_failed or not self._submit(submission)
                self.arena.reclaim()
                waiting, self._waiting = self._waiting, []
                for runner in waiting:
                    runner.switch()
        return results

    def _is_full(self, most_files: int) -> bool:
        return (
            len(self._waiting) >= most_files
            or max(self.arena.taken, self._decoded_bytes) * _ARENA_SHARE > self.arena.size
            or self.inbox_bytes > _MAX_UPLOADED
        )

    def _serve(self, attempt: Callable[[int], None], index: int) -> None:
        """A coroutine is used again, since a new one costs as much as a launch."""
        while True:
            attempt(index)
            self._idle.append(getcurrent())
            attempt, index = self._scheduler.switch()

    def suspend(self) -> None:
        observer: Observer = self.observer
        self._waiting.append(getcurrent())
        with untimed(observer):
            self._scheduler.switch()
        self.observer = observer
        if self._has_failed:
            raise CannotShare

    def run(
        self, phase: Phase, sources: list[Any], *args: Any, **options: Any
    ) -> Iterator[tuple[Output, Any]]:
        size = sources[0].spec.bytes
        # Better now than after decoding it.
        if size > min(MAX_TRANSFERRED, self.arena.size // _ARENA_SHARE):
            raise CannotShare
        if type(sources[0]) is not View:
            self._decoded_bytes += size
        return super().run(phase, sources, *args, **options)
