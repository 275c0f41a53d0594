"""Runs one process's submissions, in the process that has the device."""

from __future__ import annotations

import mmap
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from clvision.core.lazy import np
from clvision.core.sizes import ceil_div
from clvision.core.view import Array
from clvision.device.context import POCL
from clvision.device.kernel import GPU_GROUP, Kernel
from clvision.device.loader import cl
from clvision.device.queue import Queue
from clvision.device.sharing import merging
from clvision.device.sharing.submission import MAILBOX_BYTES, KernelName, Moves, Submission

_MOVED_BY_A_GROUP = 64 << 10
# The same objects for every owner, since a context knows its programs by them.
_MERGED = {each: partial(merging.merged, on_pocl=each) for each in (False, True)}


class Owner:
    """Each has a queue of its own, so one process's transfers overlap with another's kernels."""

    def __init__(self, queue: Queue, arena_bytes: int, mailbox: mmap.mmap) -> None:
        self._queue, self._mailbox = queue, np.frombuffer(mailbox, "uint8")
        self._arena = queue.array("uint8", arena_bytes)
        self._inbox, self._outbox = queue.array("uint8", 1 << 20), queue.array("uint8", 1 << 20)
        self._kernels: list[tuple[Kernel, str]] = []

    def run(self, submission: Submission, took: Callable[[str, float], None] | None = None) -> None:
        """With `took`, it waits for each part, and tells its time."""
        queue = self._queue
        self._load(submission.new_kernels)
        started = time.perf_counter()

        def done(what: str) -> None:
            nonlocal started
            if took:
                queue.finish()
                took(what, time.perf_counter() - started)
                started = time.perf_counter()

        self._inbox = self._grown(self._inbox, submission.inbox_bytes)
        self._outbox = self._grown(self._outbox, submission.outbox_bytes)
        queue.write(self._inbox, self._mailbox[: submission.inbox_bytes])
        self._move(self._arena, self._inbox, submission.uploads)
        done("upload")
        for number, items, group, first, step in submission.launches:
            kernel, label = self._kernels[number]
            kernel.launch(items, group, self._arena, self._inbox, first, step)
            done(label)
        self._move(self._outbox, self._arena, submission.downloads)
        queue.read_into(self._mailbox[MAILBOX_BYTES:][: submission.outbox_bytes], self._outbox)
        done("read back")

    def _load(self, names: list[KernelName]) -> None:
        context = self._queue.context

        def program(each: KernelName) -> cl.Program:
            rewrite = _MERGED[context.info.platform == POCL]
            return context.program(each.source, each.options, self._queue, rewrite)

        if names:
            with ThreadPoolExecutor(len(names)) as threads:
                for each, built in zip(names, threads.map(program, names), strict=True):
                    kernel = self._queue.kernel_of(built, each.options, each.name)
                    label = each.source if isinstance(each.source, str) else each.source.name
                    self._kernels.append((kernel, f"{label}: {each.name}"))

    def _grown(self, array: Array, size: int) -> Array:
        return array if size <= array.length else self._queue.array("uint8", 1 << size.bit_length())

    def _move(self, to: Array, source: Array, moves: Moves) -> None:
        items = GPU_GROUP * ceil_div(moves.longest, _MOVED_BY_A_GROUP), moves.length
        kernel = self._queue.kernel("common/move.cl", "move")
        kernel.launch(items, (GPU_GROUP, 1), to, source, self._inbox, moves.table)
