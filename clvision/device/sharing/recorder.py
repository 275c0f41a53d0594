"""A queue that records what many files ask of the device, for its owner to run."""

from __future__ import annotations

import itertools
import mmap
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from clvision import kernels
from clvision.core.image import Spec
from clvision.core.launch import Argument, Source
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import round_up
from clvision.core.target import target_for
from clvision.core.view import Array, View
from clvision.device.arguments import encode
from clvision.device.base_queue import GARBAGE, BaseQueue
from clvision.device.context import POCL, Defines
from clvision.device.kernel import GPU_GROUP, BaseKernel, Sizes, launch_shape
from clvision.device.memory import Memory
from clvision.device.sharing import merging
from clvision.device.sharing.arena import Arena, offset_of
from clvision.device.sharing.submission import (
    MAILBOX_BYTES,
    KernelName,
    Launch,
    Moves,
    SharedDevice,
    Submission,
)

# The end of the inbox is kept for the tables of launches and moves.
MAX_TRANSFERRED = MAILBOX_BYTES - (16 << 20)
# Of one file in one submission, so that those tables fit.
_MAX_LAUNCHES = 64
# For memory: other files free theirs while this one waits.
_TRIES = 3

Recorded = tuple[tuple[Any, ...], Sizes, bytes]
"""A launch: a key that those it may join share, its work-items, and its record."""


class CannotShare(BaseException):
    """This file must have a queue of its own. It is no error of the file's, to be reported."""


class Recorder(BaseQueue):
    """A file runs until it must `wait`. Then others do, and then comes a `submission`."""

    def __init__(self, device: SharedDevice, mailbox: mmap.mmap) -> None:
        super().__init__(target_for("gpu", device.info.compute_units), device.guard)
        self.info, self.arena, self._mailbox = device.info, Arena(device.arena_bytes), mailbox
        self.launches: list[Recorded] = []
        """Of the file that is running."""
        self.inbox_bytes = self._outbox_bytes = 0
        self._sequences: list[list[Recorded]] = []
        # Three numbers a move, as common/move.cl takes them: to, from, and a length in whole 16s.
        self._uploads: list[int] = []
        self._downloads: list[int] = []
        self._new_kernels: list[KernelName] = []

    def suspend(self) -> None:
        """Let other files run. Returns once the next submission is done."""
        raise NotImplementedError

    def wait(self) -> None:
        self._sequences.append(self.launches)
        self.launches = []
        self.suspend()

    def finish(self) -> None:
        if self.launches:
            self.wait()

    def _kernel(self, source: str | Source, options: Defines, name: str) -> BaseKernel:
        self._new_kernels.append(KernelName(source, options, name))
        return _RecordedKernel(self, len(self._kernels), source, options)

    def _memory(self, size: int) -> Memory:
        for _ in range(_TRIES):
            if memory := self.arena.take(size):
                if self.guard:
                    self._fill(memory.block.buffer, GARBAGE, size)
                return memory
            self.wait()
        raise CannotShare

    def _fill(self, buffer: bytes, byte: int, size: int) -> None:
        self._write(buffer, ~byte, size)

    def _write(self, buffer: bytes, source: int, size: int) -> None:
        """From the inbox at `source`, or if that is negative, a fill with the byte ~source.

        The memory is new, so this can come before all launches.
        """
        offset = offset_of(buffer)
        if self.guard and self._uploads[-3:-2] == [offset]:
            del self._uploads[-3:]  # its garbage, with which this would race
        self._uploads += offset, source, (size + 15) & -16

    def _make_room(self, size: int, is_inbox: bool) -> None:
        if size > MAX_TRANSFERRED:
            raise CannotShare
        while (self.inbox_bytes if is_inbox else self._outbox_bytes) + size > MAX_TRANSFERRED:
            self.wait()

    def _post(self, memory: Memory, size: int) -> int:
        """Where in the mailbox to put what `memory` is to hold."""
        self._make_room(size, is_inbox=True)
        start = self.inbox_bytes
        self.inbox_bytes += (size + 15) & -16
        self._write(memory.block.buffer, start, size)
        return start

    def _fetch(self, memory: Memory, offset: int, size: int) -> int:
        """Where in the mailbox these bytes are, until this file next waits."""
        self._make_room(size, is_inbox=False)
        start, size = self._outbox_bytes, (size + 15) & -16
        self._outbox_bytes += size
        self._downloads += start, offset_of(memory.block.buffer) + offset, size
        self.wait()
        return MAILBOX_BYTES + start

    def upload(self, values: NDArray) -> Array:
        memory = self._memory(values.nbytes)
        start = self._post(memory, values.nbytes)
        self._mailbox[start : start + values.nbytes] = np.ascontiguousarray(values).data
        return Array(memory, values.dtype.str, values.size)

    def upload_image(self, pixels: NDArray, spec: Spec) -> View:
        view = self.image(spec)
        np.copyto(self._in_mailbox(view, self._post(view.memory, view.strides.frame)), pixels)
        return view

    def read(self, array: Array, length: int | None = None) -> NDArray:
        dtype, length = np.dtype(array.dtype), array.length if length is None else length
        start = self._fetch(array.memory, 0, length * dtype.itemsize)
        return np.frombuffer(self._mailbox, dtype, length, start).copy()

    def read_image(self, view: View) -> NDArray:
        view = self.pack(view)
        size = (view.height - 1) * view.strides.y + view.spec.row_bytes
        return self._in_mailbox(view, self._fetch(view.memory, view.offset, size)).copy()

    def _in_mailbox(self, view: View, start: int) -> NDArray:
        shape, type = (view.height, view.width, view.channels), view.type
        steps = view.strides.y, view.channels * type.size, type.size
        return np.ndarray(shape, type.dtype, self._mailbox, start, steps)

    def submission(self) -> Submission:
        """All that has been recorded. Call `arena.reclaim` when it is done."""
        launches = []
        # The files mostly ask for the same kernels in the same order.
        for step in itertools.zip_longest(*self._sequences):
            alike = defaultdict(list)
            for recorded in filter(None, step):
                alike[recorded[0]].append(recorded)
            launches += [self._merged(each) for each in alike.values()]
        uploads, downloads = self._moves(self._uploads), self._moves(self._downloads)
        made = Submission(
            self._new_kernels, self.inbox_bytes, uploads, launches, downloads, self._outbox_bytes
        )
        self._new_kernels, self._sequences, self._uploads, self._downloads = [], [], [], []
        self.inbox_bytes = self._outbox_bytes = 0
        return made

    def _merged(self, alike: Sequence[Recorded]) -> Launch:
        keys, shapes, records = zip(*alike, strict=True)
        kernel, group, *_ = keys[0]
        first = self._table(b"".join(records))
        if len(alike) == 1:
            return Launch(kernel, shapes[0], group, first, 0)
        across, down, _ = map(max, zip(*shapes, strict=True))
        return Launch(kernel, (across, down, len(alike)), group, first, len(records[0]))

    def _moves(self, numbers: list[int]) -> Moves:
        table = self._table(struct.pack(f"={len(numbers)}q", *numbers))
        return Moves(table, len(numbers) // 3, max(numbers[2::3], default=0))

    def _table(self, data: bytes) -> int:
        start = round_up(self.inbox_bytes, merging.RECORD_ALIGNMENT)
        self.inbox_bytes = start + len(data)
        self._mailbox[start : self.inbox_bytes] = data
        return start


class _RecordedKernel(BaseKernel):
    def __init__(
        self, queue: Recorder, number: int, source: str | Source, options: Defines
    ) -> None:
        super().__init__(options, is_cpu=False)
        self._queue, self._number = queue, number
        program = kernels.assemble(kernels.resolve(source))
        self._trims = merging.trims(program, queue.info.platform == POCL)
        self._has_third_axis = merging.uses_third_axis(program)
        self._layout: struct.Struct | None = None
        self._shapes: dict[object, tuple[tuple[Any, ...], Sizes, int, int]] = {}

    def launch(self, items: Sequence[int], group: Sequence[int] | None, *args: Argument) -> None:
        if min(items) <= 0:
            return
        asked = tuple(items), tuple(group or ())
        key, shape, across, down = self._shapes.get(asked) or self._shape(*asked)
        arguments = encode(args)
        self._layout = self._layout or merging.record_layout(arguments)
        if self._has_third_axis or shape[2] > 1:
            key += (object(),)  # equal to no other, so that it is launched alone
        self._queue.launches.append((key, shape, self._layout.pack(across, down, *arguments)))
        if len(self._queue.launches) >= _MAX_LAUNCHES:
            self._queue.wait()

    def _shape(self, items: Sizes, group: Sizes) -> tuple[tuple[Any, ...], Sizes, int, int]:
        shape, whole_group = ((*each, 1, 1)[:3] for each in launch_shape(items, group, GPU_GROUP))
        across, down = shape[0] // whole_group[0], shape[1] // whole_group[1]
        # A merged launch is as large as its largest file's, and a smaller file's spare groups end
        # at once. So only files within a factor of four each way are merged.
        likeness = (across.bit_length() // 2, down.bit_length() // 2) if self._trims else shape
        if len(self._shapes) > 4096:
            self._shapes.clear()
        self._shapes[items, group] = (self._number, whole_group, likeness), shape, across, down
        return self._shapes[items, group]
