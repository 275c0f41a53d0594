"""Compiled programs on disk.

An entry is renamed into place whole, and carries a checksum. Locks only spare work: the system
drops them with their process, and nobody waits long for one.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from clvision.core.folders import private_folder, try_lock

PARTS = ("programs", "pocl")
_MAX_WAITED = 15


@cache
def folder() -> Path:
    """The user's cache folder or, where that cannot be written, a temporary one."""
    with contextlib.suppress(OSError, RuntimeError):
        chosen = _preferred()
        for part in PARTS:
            (chosen / part).mkdir(parents=True, exist_ok=True)
        if all(os.access(chosen / part, os.W_OK) for part in PARTS):
            return chosen
    try:
        return private_folder(Path(tempfile.gettempdir()), "clvision-cache")
    except OSError:
        throwaway = tempfile.mkdtemp(prefix="clvision-cache-")
        atexit.register(shutil.rmtree, throwaway, ignore_errors=True)
        return Path(throwaway)


def _preferred() -> Path:
    if chosen := os.environ.get("CLVISION_CACHE_DIR"):
        return Path(chosen).absolute()
    if base := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return Path(base, "clvision").absolute()
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "clvision"


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def load(key: str) -> bytes | None:
    try:
        data = (folder() / "programs" / key).read_bytes()
    except OSError:
        return None
    return data[4:] if data[:4] == _checksum(data[4:]) else None


def has(key: str) -> bool:
    return (folder() / "programs" / key).exists()


@contextlib.contextmanager
def building(key: str, wait: bool) -> Iterator[bool]:
    """Tells other processes that this one compiles the program. False if another still does."""
    with contextlib.ExitStack() as stack:
        is_ours, deadline = True, time.monotonic() + (_MAX_WAITED if wait else 0)
        with contextlib.suppress(OSError):  # no room for the lock
            path = folder() / "programs" / f".building-{key}"
            lock = stack.enter_context(path.open("ab"))
            while not (is_ours := try_lock(lock.fileno())) and time.monotonic() < deadline:
                time.sleep(0.02)
            if is_ours:
                stack.callback(_remove, path)
        yield is_ours


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def store(key: str, binary: bytes) -> None:
    """Keep `binary` if the disk allows; a run does not depend on it."""
    programs = folder() / "programs"
    with contextlib.suppress(OSError):
        programs.mkdir(parents=True, exist_ok=True)
        handle, temporary = tempfile.mkstemp(dir=programs, prefix=".")
        try:
            with open(handle, "wb") as file:
                file.write(_checksum(binary) + binary)
            os.replace(temporary, programs / key)
        except OSError:
            os.unlink(temporary)


def usage() -> tuple[int, int]:
    """How many programs the cache holds, and its size in bytes."""
    programs = size = 0
    for part in PARTS:
        for parent, _, names in os.walk(folder() / part):
            for name in names:
                # Another process may be compiling, and its temporary files come and go.
                with contextlib.suppress(OSError):
                    size += os.stat(os.path.join(parent, name)).st_size
                    programs += part == "programs" and not name.startswith(".")
    return programs, size


def clear() -> None:
    for part in PARTS:
        shutil.rmtree(folder() / part, ignore_errors=True)
