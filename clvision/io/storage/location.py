"""Where an image is. A format reads and writes through a Location, and never sees a path."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

from clvision.core.errors import UsageError
from clvision.core.extras import install_command
from clvision.core.paths import check_no_password, is_url
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic
from clvision.io.storage.parts import Entry, Opened, Sink

if TYPE_CHECKING:
    from clvision.io.storage.objects import ObjectPath


class FolderSink(Sink, Protocol):
    """An image that is a folder. Its files go under `location`, and none into `file`."""

    @property
    def location(self) -> Location: ...


class Location(Protocol):
    """A file, or a folder of them. Failures are OSErrors."""

    @property
    def name(self) -> str:
        """For messages, and for its extension."""

    def is_stream(self) -> bool: ...

    def is_file(self) -> bool: ...

    def is_folder(self) -> bool: ...

    def child(self, name: str) -> Location: ...

    def files(self) -> Iterator[Entry]:
        """All that are under a folder, at any depth and in any order."""

    def open(self) -> Opened: ...

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        """In one request. A `start` below 0 counts from the end."""

    def write(self, data: bytes) -> None:
        """A whole file, atomically."""

    def create(self, durable: bool = False) -> Sink:
        """With `durable`, `commit` waits until the bytes would survive a power cut."""

    def create_folder(self, markers: Sequence[str]) -> FolderSink:
        """It replaces only a folder that is empty, or that has one of `markers` in it."""


class LocalPath(NamedTuple):
    """On a file system, or `-` for standard input or output."""

    name: str

    def is_stream(self) -> bool:
        return atomic.is_stream(self.name)

    def is_file(self) -> bool:
        return os.path.isfile(self.name)

    def is_folder(self) -> bool:
        return os.path.isdir(self.name)

    def child(self, name: str) -> LocalPath:
        return LocalPath(os.path.join(self.name, name))

    def files(self) -> Iterator[Entry]:
        with os.scandir(self.name) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    for inner in self.child(entry.name).files():
                        yield inner._replace(name=f"{entry.name}/{inner.name}")
                elif entry.is_file():
                    status = entry.stat()
                    yield Entry(entry.name, status.st_size, str(status.st_mtime_ns))

    def open(self) -> Opened:
        file = io.FileIO(0, closefd=False) if self.name == STANDARD_STREAM else io.FileIO(self.name)
        first = os.fstat(file.fileno())
        if not stat.S_ISREG(first.st_mode):
            return Opened(file, None)

        def is_unchanged() -> bool:
            now = os.fstat(file.fileno())
            return (now.st_size, now.st_mtime_ns) == (first.st_size, first.st_mtime_ns)

        return Opened(file, first.st_size, is_unchanged)

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        with open(self.name, "rb") as file:
            file.seek(start, os.SEEK_END if start < 0 else os.SEEK_SET)
            return file.read(-1 if stop is None else stop - start)

    def write(self, data: bytes) -> None:
        sink = self.create()
        try:
            sink.file.write(data)
            sink.commit()
        finally:
            sink.discard()

    def create(self, durable: bool = False) -> Sink:
        return atomic.AtomicFile(self.name, durable)

    def create_folder(self, markers: Sequence[str]) -> FolderSink:
        return _LocalFolderSink(self.name, markers)


class _LocalFolderSink:
    is_stream = False

    def __init__(self, path: str, markers: Sequence[str]) -> None:
        from clvision.io.storage.atomic_folder import AtomicFolder

        self._folder = AtomicFolder(path, markers)
        self.file: BinaryIO = io.BytesIO()
        self.location = LocalPath(self._folder.path)

    def commit(self) -> None:
        self._folder.commit()

    def discard(self) -> None:
        self._folder.discard()


class InMemory(NamedTuple):
    """A key of `objects`. As in an object store, a folder is only the start of other keys."""

    objects: dict[str, bytes]
    name: str

    def is_stream(self) -> bool:
        return False

    def is_file(self) -> bool:
        return self.name in self.objects

    def is_folder(self) -> bool:
        return any(self.files())

    def child(self, name: str) -> InMemory:
        return InMemory(self.objects, f"{self.name}/{name}")

    def files(self) -> Iterator[Entry]:
        for key, data in self.objects.items():
            if key.startswith(f"{self.name}/"):
                yield Entry(key[len(self.name) + 1 :], len(data), str(hash(data)))

    def open(self) -> Opened:
        data = self.read()
        return Opened(io.BytesIO(data), len(data))

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        if self.name not in self.objects:
            raise FileNotFoundError(0, "No such object")
        return self.objects[self.name][start:stop]

    def write(self, data: bytes) -> None:
        self.objects[self.name] = data

    def create(self, durable: bool = False) -> Sink:
        return _MemorySink(self)

    def create_folder(self, markers: Sequence[str]) -> FolderSink:
        raise ValueError("this format is a folder of files, which one run of bytes cannot hold")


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
    if not isinstance(place, str):
        return place
    return object_path(place) if "://" in place and is_url(place) else LocalPath(place)


def object_path(url: str) -> ObjectPath:
    check_no_password(url)
    try:
        from clvision.io.storage.objects import ObjectPath
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{url}: object storage needs the extra `cloud`; "
            f"install it with: {install_command('cloud')}"
        ) from error
    return ObjectPath(url)


def exists(path: str) -> bool:
    if not is_url(path):
        return os.path.exists(path)
    return located(path).is_file() or located(path).is_folder()
