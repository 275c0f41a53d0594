"""Where an image is. A format reads and writes through a Location, and never sees a path."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Callable
from typing import BinaryIO, NamedTuple, Protocol

from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic


class Opened(NamedTuple):
    file: io.FileIO | io.BytesIO
    size: int | None
    """None for a pipe."""
    is_unchanged: Callable[[], bool] = lambda: True


class Sink(Protocol):
    """`file` takes the bytes, which appear whole at `commit`; in a stream they flow at once."""

    file: BinaryIO
    is_stream: bool

    def commit(self) -> None: ...

    def discard(self) -> None:
        """Does nothing after `commit`."""


class Location(Protocol):
    """A file, or a folder of them. Failures are OSErrors."""

    @property
    def name(self) -> str:
        """For messages, and for its extension."""

    def is_stream(self) -> bool: ...

    def child(self, name: str) -> Location: ...

    def open(self) -> Opened: ...

    def create(self, durable: bool = False) -> Sink:
        """With `durable`, `commit` waits until the bytes would survive a power cut."""


class LocalPath(NamedTuple):
    """On a file system, or `-` for standard input or output."""

    name: str

    def is_stream(self) -> bool:
        return atomic.is_stream(self.name)

    def child(self, name: str) -> LocalPath:
        return LocalPath(os.path.join(self.name, name))

    def open(self) -> Opened:
        file = io.FileIO(0, closefd=False) if self.name == STANDARD_STREAM else io.FileIO(self.name)
        first = os.fstat(file.fileno())
        if not stat.S_ISREG(first.st_mode):
            return Opened(file, None)

        def is_unchanged() -> bool:
            now = os.fstat(file.fileno())
            return (now.st_size, now.st_mtime_ns) == (first.st_size, first.st_mtime_ns)

        return Opened(file, first.st_size, is_unchanged)

    def create(self, durable: bool = False) -> Sink:
        return atomic.AtomicFile(self.name, durable)


class InMemory(NamedTuple):
    """A key of `objects`. As in an object store, a folder is only the start of other keys."""

    objects: dict[str, bytes]
    name: str

    def is_stream(self) -> bool:
        return False

    def child(self, name: str) -> InMemory:
        return InMemory(self.objects, f"{self.name}/{name}")

    def open(self) -> Opened:
        if self.name not in self.objects:
            raise FileNotFoundError(0, "No such object")
        return Opened(io.BytesIO(self.objects[self.name]), len(self.objects[self.name]))

    def create(self, durable: bool = False) -> Sink:
        return _MemorySink(self)


class _MemorySink:
    is_stream = False

    def __init__(self, location: InMemory) -> None:
        self._location, self._buffer = location, io.BytesIO()
        self.file: BinaryIO = self._buffer

    def commit(self) -> None:
        self._location.objects[self._location.name] = self._buffer.getvalue()

    def discard(self) -> None:
        pass


def located(place: str | Location) -> Location:
    return LocalPath(place) if isinstance(place, str) else place
