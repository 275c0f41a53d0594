"""What tells one content of a file from another."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Sequence
from typing import IO, NamedTuple

from zlib_ng import zlib_ng

from clvision.core.paths import is_url
from clvision.io.storage.location import located, object_path
from clvision.io.storage.parts import Entry

# Large, as each one means waiting twice for the interpreter's lock.
_BLOCK = 1 << 23


class Fingerprint(NamedTuple):
    size: int
    checksum: int
    """CRC-32: of a local file's bytes, and otherwise of what a listing says."""
    modified: int
    changed: int
    """With `modified`, in nanoseconds; 0 if it is not known."""

    @property
    def content(self) -> tuple[int, int]:
        return self.size, self.checksum


def of_file(file: IO[bytes], known: Sequence[int] | None = None) -> Fingerprint:
    """The checksum is taken from `known` if the size and the times are still those."""
    status = os.fstat(file.fileno())
    size, checksum, modified, changed = known or (-1, 0, 0, 0)
    is_same = (size, modified) == (status.st_size, status.st_mtime_ns)
    if not is_same or changed not in (0, status.st_ctime_ns):
        file.seek(0)
        checksum, left = 0, status.st_size
        while left and (block := file.read(min(left, _BLOCK))):
            checksum, left = zlib_ng.crc32(block, checksum), left - len(block)
    return Fingerprint(status.st_size, checksum, status.st_mtime_ns, status.st_ctime_ns)


def of_new_file(file: IO[bytes]) -> Fingerprint:
    """Of one that is about to be put in place, which will alter its time of change."""
    return Fingerprint(*of_file(file)[:3], changed=0)


def of_path(path: str, known: Sequence[int] | None = None) -> Fingerprint | None:
    """None for a pipe or a missing file, which nothing matches."""
    try:
        if is_url(path):
            entry = object_path(path).entry()
            return _of_entries([entry._replace(name="")] if entry else located(path).files())
        if not os.path.isfile(path):
            return _of_entries(located(path).files()) if os.path.isdir(path) else None
        with io.FileIO(path) as file:
            return of_file(file, known)
    except OSError:
        return None


def _of_entries(entries: Iterable[Entry]) -> Fingerprint | None:
    listed = sorted(entries)
    checksum = zlib_ng.crc32(ascii([tuple(entry) for entry in listed]).encode())
    return Fingerprint(sum(entry.size for entry in listed), checksum, 0, 0) if listed else None


def matches(path: str, known: Sequence[int] | None) -> bool:
    """By its times if they are as they were, else by its content: a copied folder still counts."""
    found = of_path(path, known) if known else None
    return bool(found and known and found.content == tuple(known[:2]))
