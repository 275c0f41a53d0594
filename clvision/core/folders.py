"""Folders in shared places that belong to this user alone."""

import os
import stat
from pathlib import Path


def private_folder(parent: Path, stem: str) -> Path:
    """Make or find `stem`-UID under `parent`. Raise OSError if anyone else could enter it."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    path = parent / f"{stem}-{user}"
    path.mkdir(mode=0o700, exist_ok=True)
    status = path.lstat()
    private = status.st_uid == user and not status.st_mode & 0o077
    if not stat.S_ISDIR(status.st_mode) or (os.name == "posix" and not private):
        raise PermissionError(f"{path} is not a folder that only you can enter; remove it")
    return path


def try_lock(descriptor: int) -> bool:
    """False if a living process has it."""
    try:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except (ImportError, OSError):
        pass  # no locks here
    return True
