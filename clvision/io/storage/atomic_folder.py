"""Writes an image that is a folder under a hidden name, and renames it when it is whole."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import zlib
from collections.abc import Sequence

from clvision.core.folders import try_lock
from clvision.io.storage import atomic


def check_replaceable(path: str, markers: Sequence[str]) -> None:
    """Raises OSError if what is there must stay. Only another such image may go."""
    try:
        names = os.listdir(path)
    except FileNotFoundError:
        return
    except NotADirectoryError:
        raise FileExistsError(errno.EEXIST, "it is a file, and this format is a folder") from None
    if names and not any(marker in names for marker in markers):
        raise FileExistsError(errno.EEXIST, "it is a folder that holds other things")
    if not os.stat(path).st_mode & 0o222 or not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is write-protected")


class AtomicFolder:
    """Write under `path`; then call `commit`, or `discard`."""

    def __init__(self, target: str, markers: Sequence[str]) -> None:
        self._target, self._markers = os.path.realpath(target), markers
        check_replaceable(self._target, markers)
        parent = os.path.dirname(self._target)
        while not os.path.lexists(parent):
            parent = os.path.dirname(parent)
        stem = f".clvision-{zlib.crc32(os.fsencode(self._target)):08x}-"
        for name in os.listdir(parent):
            if name.startswith(stem):
                _clear_stale(os.path.join(parent, name))
        self._hidden = os.path.join(parent, f"{stem}{os.urandom(4).hex()}.tmp")
        self.path = os.path.join(self._hidden, "new")
        os.makedirs(self.path)
        # Only its lock tells this from what a killed run has left.
        self._lock_file = open(os.path.join(self._hidden, "lock"), "xb")  # noqa: SIM115
        try_lock(self._lock_file.fileno())
        atomic.unfinished.add(self._hidden)

    def commit(self) -> None:
        check_replaceable(self._target, self._markers)
        os.makedirs(os.path.dirname(self._target), exist_ok=True)
        old = os.path.join(self._hidden, "old")
        with atomic.commit_lock:
            if is_replacing := os.path.exists(self._target):
                shutil.copymode(self._target, self.path)
                os.rename(self._target, old)
            try:
                os.rename(self.path, self._target)
            except OSError:
                if is_replacing:
                    os.rename(old, self._target)
                raise
        self.discard()

    def discard(self) -> None:
        self._lock_file.close()
        shutil.rmtree(self._hidden, ignore_errors=True)
        atomic.unfinished.discard(self._hidden)


def _clear_stale(hidden: str) -> None:
    with contextlib.suppress(OSError), open(os.path.join(hidden, "lock"), "r+b") as lock:
        if try_lock(lock.fileno()):
            shutil.rmtree(hidden)
