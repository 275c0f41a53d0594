"""The bytes of a file or a pipe, as a format's reader takes them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator

from clvision.core.lazy import NDArray, np
from clvision.core.sizes import show_bytes
from clvision.io import machine
from clvision.io.storage.location import InMemory, Location
from clvision.io.storage.parts import CHANGED, Opened

CUT_SHORT = "it is cut short"
_CHUNK = 1 << 16


class Source:
    """Reads forward from anything, never waiting for more than is asked; a file, also by place."""

    def __init__(self, opened: Opened, location: Location) -> None:
        self.file, self.size, self._is_unchanged = opened
        self.location = location
        """For a format that claims a folder, that folder; these bytes are then its marker's."""
        self.position = 0 if self.size is None else self.file.tell()
        self._ahead = b""
        self._used = 0
        self.lock = threading.RLock()
        """Held by whoever moves the file's position."""

    @classmethod
    def of(cls, data: bytes) -> Source:
        """For a picture that lies inside another file."""
        location = InMemory({"": data}, "")
        return cls(location.open(), location)

    def peek(self, count: int) -> bytes:
        """The next `count` bytes, or fewer at the end."""
        while len(self._ahead) - self._used < count:
            wanted = min(max(self.position, _CHUNK), 16 * _CHUNK) if self.size else _CHUNK
            more = bytearray(min(wanted, self.size or wanted))
            got = self._fetch(memoryview(more), self.position + len(self._ahead) - self._used)
            if not got:
                break
            self._ahead, self._used = self._ahead[self._used :] + memoryview(more)[:got], 0
        return self._ahead[self._used : self._used + count]

    def buffered(self, least: int) -> bytes:
        """All the next bytes that are at hand: at least `least`, but for the end."""
        self.peek(least)
        return self._ahead[self._used :]

    def read(self, count: int) -> bytes:
        if count > _CHUNK:
            return self.array(count).tobytes()
        data = self.peek(count)
        if len(data) < count:
            raise ValueError(CUT_SHORT)
        self.skip(count)
        return data

    def array(self, count: int) -> NDArray:
        """The next `count` bytes."""
        self.require(self.position + count)
        check_memory(count)
        data = np.empty(count, "uint8")
        known = self._ahead[self._used : self._used + count]
        data[: len(known)] = np.frombuffer(known, "uint8")
        self._fill(data[len(known) :], self.position + len(known))
        self.skip(count)
        return data

    def skip(self, count: int) -> None:
        """In a pipe, only over what has been peeked at."""
        self.require(self.position + count)
        self.position += count
        self._used = min(self._used + count, len(self._ahead))

    def rest(self) -> bytes:
        ahead, self._ahead, self._used = self._ahead[self._used :], b"", 0
        if self.size is None:
            return ahead + self.file.read()
        if len(ahead) == self.size - self.position:
            self.position = self.size
            return ahead
        with self.lock:
            check_memory(self.size - self.position)
            self.file.seek(self.position)
            self.position = self.size
            data = self.file.read()
        self._check_unchanged()
        return data

    def at(self, offset: int, count: int) -> NDArray:
        """Bytes from anywhere in a file."""
        self.require(offset + count)
        check_memory(count)
        data = np.empty(count, "uint8")
        self._fill(data, offset)
        return data

    def require(self, size: int) -> None:
        if self.size is not None and size > self.size:
            raise ValueError(CUT_SHORT)

    def _fill(self, data: NDArray, offset: int) -> None:
        done = 0
        while done < len(data):
            got = self._fetch(data[done:].data, offset + done)
            if not got:
                raise ValueError(CUT_SHORT)
            done += got

    def _fetch(self, into: memoryview, offset: int) -> int:
        with self.lock:
            if self.size is not None:
                self.file.seek(offset)
            count = self.file.readinto(into) or 0
        self._check_unchanged()
        return count

    def _check_unchanged(self) -> None:
        """After each read, so that no picture is made of parts of two."""
        if not self._is_unchanged():
            raise ValueError(CHANGED)

    def rows(self, height: int, row_bytes: int) -> Callable[[int, int], NDArray]:
        """The next `height` rows, as bytes. From a file, they are read only when asked for."""
        if self.size is None:
            data = self.array(height * row_bytes).reshape(height, row_bytes)
            return lambda top, bottom: data[top:bottom]
        start = self.position
        self.skip(height * row_bytes)
        return lambda top, bottom: self.at(
            start + top * row_bytes, (bottom - top) * row_bytes
        ).reshape(-1, row_bytes)

    def pictures(self, magic: bytes) -> Iterator[None]:
        """Yields for each of several images back to back. A file may end in other bytes."""
        while True:
            yield
            while self.peek(1).isspace():
                self.skip(1)
            start = self.peek(len(magic))
            if start != magic:
                if start and (self.size is None or magic.startswith(start)):
                    raise ValueError("what follows an image in the stream is not another like it")
                return


def check_memory(size: int) -> None:
    if size > machine.memory():
        raise ValueError(
            f"it needs {show_bytes(size)} of memory, and this machine has "
            f"{show_bytes(machine.memory())}; TIFF, PNM and .npy files can be read in bands"
        )
