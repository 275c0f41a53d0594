"""Writes a file so that its name always shows the old content or all of the new.

On Linux the new file has no name until it is whole, so even `kill -9` leaves nothing. Elsewhere it
is a hidden file whose name follows from the target's, which the next write of that target reuses.
"""

from __future__ import annotations

import contextlib
import errno
import io
import os
import stat
import threading
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from clvision.core.folders import try_lock
from clvision.io.options import STANDARD_STREAM

_BUFFER = 1 << 18
_LARGE = 4 << 20
_HAS_PROC = os.path.isdir("/proc/self/fd")
commit_lock = threading.Lock()
unfinished: set[str] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=unfinished.clear)


def is_stdout(path: str) -> bool:
    return path in (STANDARD_STREAM, "/dev/stdout")


def is_stream(path: str) -> bool:
    """Whether `path` is standard output, a pipe or a device: written to, and never replaced."""
    if is_stdout(path) or path == "/dev/stderr" or path.startswith(("/dev/fd/", "/proc/self/fd/")):
        return True
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return False
    return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)


def is_among(path: str, others: Iterable[str]) -> bool:
    """Whether the file at `path` is one of `others`, under whatever name."""
    if os.access(path, os.F_OK):  # which is quicker to say no than an exception is
        for other in others:
            with contextlib.suppress(OSError):
                if os.path.samefile(path, other):
                    return True
    return False


def check_replaceable(path: str) -> os.stat_result | None:
    """The status of the file that is there, if any. Raises OSError if it must stay."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "it is a folder")
    # Renaming would go round a file's own protection, and root passes every test of access.
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is write-protected")
    return status


def abandon_all() -> None:
    """Remove what is half-written, and let nothing more be committed: the process is ending."""
    commit_lock.acquire(timeout=1)
    import shutil

    for name in list(unfinished):
        with contextlib.suppress(OSError):
            (shutil.rmtree if os.path.isdir(name) else os.unlink)(name)


@contextlib.contextmanager
def _freed_aside(path: str) -> Iterator[None]:
    """Another thread frees a large file that is replaced: that takes as long as writing it."""
    old = None
    with contextlib.suppress(AttributeError, OSError):
        if os.stat(path).st_size > _LARGE:
            old = os.open(path, os.O_PATH)
    try:
        yield
    finally:
        if old is not None:
            try:
                threading.Thread(target=os.close, args=(old,), daemon=True).start()
            except RuntimeError:  # Python is ending, or has all the threads that it may
                os.close(old)


class AtomicFile:
    """`file` takes the bytes; then call `commit`, or `discard`."""

    file: BinaryIO

    def __init__(self, path: str, durable: bool = False) -> None:
        self._durable, self._target = durable, path
        self._temporary: str | None = None
        self._folder, old = os.path.dirname(path) or os.curdir, None
        # Most are new files in a folder that is there, which need none of the looking round.
        self._is_new = not (is_stdout(path) or path.endswith(os.sep) or os.path.lexists(path))
        descriptor = self._open_unnamed() if self._is_new else None
        self._is_new = descriptor is not None
        self.is_stream = not self._is_new and is_stream(path)
        if self.is_stream:
            own = not is_stdout(path)
            self.file = open(path if own else 1, "wb", _BUFFER, closefd=own)  # noqa: SIM115
            return
        if descriptor is None:
            self._target = os.path.realpath(path)
            old = check_replaceable(self._target)
            # Missing folders are made only when there is something to put in them.
            self._folder = os.path.dirname(self._target)
            while not os.path.lexists(self._folder):
                self._folder = os.path.dirname(self._folder)
            descriptor = self._open_unnamed()
            descriptor = self._open_named() if descriptor is None else descriptor
        self.file = io.BufferedRandom(io.FileIO(descriptor, "r+"), _BUFFER)
        if old and hasattr(os, "fchown"):
            for owner in (old.st_uid, -1):
                with contextlib.suppress(OSError):
                    os.fchown(descriptor, owner, old.st_gid)
            with contextlib.suppress(OSError):
                os.fchmod(descriptor, stat.S_IMODE(old.st_mode))

    def _hidden_name(self, attempt: int = 0) -> str:
        tag = zlib.crc32(os.fsencode(self._target))
        return os.path.join(self._folder, f".clvision-{tag:08x}-{attempt}.tmp")

    def _open_unnamed(self) -> int | None:
        try:
            return os.open(self._folder, os.O_TMPFILE | os.O_RDWR, 0o666) if _HAS_PROC else None
        except (AttributeError, OSError):
            return None

    def _open_named(self) -> int:
        flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        for attempt in range(1000):
            name = self._hidden_name(attempt)
            self._clear_stale(name)
            with contextlib.suppress(FileExistsError), commit_lock:
                descriptor = os.open(name, flags, 0o666)
                if try_lock(descriptor) and os.fstat(descriptor).st_nlink:
                    self._temporary = name
                    unfinished.add(name)
                    return descriptor
                os.close(descriptor)
        raise FileExistsError(errno.EEXIST, "too many others are writing it")

    @staticmethod
    def _clear_stale(name: str) -> None:
        with contextlib.suppress(OSError), open(name, "r+b") as stale:
            if try_lock(stale.fileno()) and os.path.samestat(
                os.fstat(stale.fileno()), os.stat(name)
            ):
                os.unlink(name)

    def commit(self) -> None:
        try:
            self.file.flush()
            if not self.is_stream:
                if self._durable:
                    os.fsync(self.file.fileno())
                with commit_lock:
                    if self._is_new and self._link(self._target):
                        return
                self._target = os.path.realpath(self._target)
                os.makedirs(os.path.dirname(self._target), exist_ok=True)
                with _freed_aside(self._target), commit_lock:
                    self._put_in_place()
        finally:
            self.discard()

    def _put_in_place(self) -> None:
        if self._temporary is None:
            try_lock(self.file.fileno())
            if not os.path.lexists(self._target) and self._link(self._target):
                return
            # A link cannot replace a file, so it takes a hidden name for an instant.
            for name in map(self._hidden_name, range(1000)):
                self._clear_stale(name)
                if self._link(name):
                    self._temporary = name
                    break
        if os.name == "nt":
            self.file.close()
        os.replace(self._temporary or "", self._target)
        unfinished.discard(self._temporary or "")
        self._temporary = None

    def _link(self, name: str) -> bool:
        # Only given some descriptor to start from does Python ask the system to follow the link.
        own = self.file.fileno()
        try:
            os.link(f"/proc/self/fd/{own}", name, src_dir_fd=own, follow_symlinks=True)
        except FileExistsError:
            return False
        return True

    def discard(self) -> None:
        if not self.file.closed:
            with contextlib.suppress(OSError):
                self.file.close()
        if self._temporary:
            with contextlib.suppress(OSError):
                os.unlink(self._temporary)
            unfinished.discard(self._temporary)
            self._temporary = None
