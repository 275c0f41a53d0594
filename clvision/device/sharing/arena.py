"""A process's share of the device's memory: one buffer, so that a launch can reach any file's."""

from __future__ import annotations

from collections import deque

from clvision.device.memory import Block, Memory

_ALIGNMENT = 256


class Arena:
    """Hands out blocks in rising order, through the gaps that there were at the last `reclaim`.

    Merging changes the order of launches between files. So what is freed is used again only when
    all that was recorded before has run.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.taken = 0
        """Since the last `reclaim`."""
        self._ends: dict[int, int] = {}
        """Of the blocks in use, by their starts."""
        self._freed: deque[Block] = deque()
        self._gaps: list[tuple[int, int]] = []
        self._next, self._limit = 0, size

    def take(self, size: int) -> Memory | None:
        size = ((size or 1) + _ALIGNMENT - 1) & -_ALIGNMENT
        while self._next + size > self._limit:
            if not self._gaps:
                return None
            self._next, self._limit = self._gaps.pop()
        start = self._next
        self._next = self._ends[start] = start + size
        self.taken += size
        return Memory(Block(start.to_bytes(8, "little"), size), self._freed)

    def reclaim(self) -> None:
        """Finds the gaps between the blocks that are still in use."""
        while self._freed:
            del self._ends[int.from_bytes(self._freed.pop().buffer, "little")]
        starts = sorted(self._ends)
        between = zip([0, *map(self._ends.__getitem__, starts)], [*starts, self.size], strict=True)
        self._gaps = [gap for gap in between if gap[0] < gap[1]][::-1]
        self._next = self._limit = self.taken = 0


def offset_of(buffer: bytes) -> int:
    """A block's `buffer` is its offset in the arena, packed as a merged kernel takes it."""
    return int.from_bytes(buffer, "little")
