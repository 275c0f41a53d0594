"""What passes between a recorder and the device's owner."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.launch import Source
from clvision.device.context import Defines
from clvision.device.discovery import DeviceInfo

MAILBOX_BYTES = 192 << 20
"""Each way. The pages are taken only as they are used."""


class SharedDevice(NamedTuple):
    """What a process must know of a device that another owns."""

    info: DeviceInfo
    guard: bool
    arena_bytes: int


class KernelName(NamedTuple):
    source: str | Source
    options: Defines
    name: str


class Launch(NamedTuple):
    """Of a merged kernel, for one file or many."""

    kernel: int
    items: tuple[int, ...]
    group: tuple[int, ...]
    first_record: int
    """Where the first file's arguments are in the inbox."""
    record_bytes: int
    """From one file's to the next's; 0 for a launch that has its own use for the third axis."""


class Moves(NamedTuple):
    """A table in the inbox, for kernels/common/move.cl."""

    table: int
    length: int
    longest: int


class Submission(NamedTuple):
    """The inbox goes to the device, then come the launches, and then the outbox comes back."""

    new_kernels: list[KernelName]
    """They are numbered in the order of their coming."""
    inbox_bytes: int
    uploads: Moves
    launches: list[Launch]
    downloads: Moves
    outbox_bytes: int
