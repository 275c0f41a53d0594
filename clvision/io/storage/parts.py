"""What every kind of location gives and takes."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import BinaryIO, NamedTuple, Protocol

CHANGED = "it changed while it was being read; run this again once it is complete"


class StorageError(OSError):
    """A failure of object storage, in words that are safe to show."""

    def __str__(self) -> str:
        return f"{self.filename}: {self.strerror}"


class Opened(NamedTuple):
    file: io.FileIO | io.BytesIO | io.BufferedReader
    size: int | None
    """None for a pipe."""
    is_unchanged: Callable[[], bool] = lambda: True


class Entry(NamedTuple):
    """A file somewhere under a folder."""

    name: str
    """From that folder, with slashes."""
    size: int
    version: str
    """Changes when the content does."""


class Sink(Protocol):
    """`file` takes the bytes, which appear whole at `commit`; in a stream they flow at once."""

    file: BinaryIO
    is_stream: bool

    def commit(self) -> None: ...

    def discard(self) -> None:
        """Does nothing after `commit`."""
