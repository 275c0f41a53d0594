"""Buffers, and a pool that reuses them: fresh memory costs more than most kernels."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Any

from clvision.core.lazy import NDArray
from clvision.core.sizes import round_up


class Block:
    def __init__(self, buffer: Any, size: int, host: NDArray | None = None) -> None:
        self.buffer, self.size = buffer, size
        """`buffer` is what a kernel takes for it: OpenCL's, or in an arena its packed offset."""
        self.host = host
        """The same bytes, where the host can reach them."""

    @cached_property
    def array_interface(self) -> dict[str, Any]:
        assert self.host is not None
        return self.host.reshape(-1).view("uint8").__array_interface__


class Memory:
    """A block in use. It goes `home` when the last view or array of it is gone."""

    __slots__ = ("block", "borrowed", "home")

    def __init__(self, block: Block, home: deque[Block], borrowed: bool = False) -> None:
        self.block = block
        self.home = home
        self.borrowed = borrowed
        """Whether the bytes are the host's own array."""

    def __del__(self) -> None:
        self.home.append(self.block)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        """Its bytes, for NumPy, which then keeps this object alive."""
        return self.block.array_interface


class Pool:
    """Serves one in-order queue, so a block may be handed out while kernels still use it."""

    def __init__(self, allocate: Callable[[int], Block], wait: Callable[[], None]) -> None:
        self._allocate = allocate
        self._wait = wait
        self._idle: list[Block] = []
        self._returned: deque[Block] = deque()  # any thread may append
        self.idle_limit = 256 << 20

    def take(self, size: int) -> Memory:
        self._collect()
        # Sixteen sizes to the octave let images of nearly one size share blocks.
        grain = 1 << max(size.bit_length() - 5, 8)
        size = round_up(size, grain)
        for index in range(len(self._idle) - 1, -1, -1):
            if size <= self._idle[index].size <= size + size // 4:
                return Memory(self._idle.pop(index), self._returned)
        self.trim(self.idle_limit)
        return Memory(self._allocate(size), self._returned)

    def trim(self, limit: int) -> None:
        """Free the longest idle blocks until at most `limit` bytes are idle."""
        self._collect()
        excess = sum(block.size for block in self._idle) - limit
        if excess > 0 or len(self._idle) > 128:
            self._wait()
            while self._idle and (excess > 0 or len(self._idle) > 64):
                excess -= self._idle.pop(0).size

    def _collect(self) -> None:
        while self._returned:
            self._idle.append(self._returned.popleft())
