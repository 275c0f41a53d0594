"""A driver's threads do not survive a fork, so a child that used the device would wait for ever."""

import os
import sys

from clvision.core.errors import DeviceError

_owner: int | None = None


def note_use() -> None:
    """Called before this process first touches a driver."""
    global _owner
    _owner = _owner or os.getpid()


def has_used_opencl() -> bool:
    return _owner is not None


def can_fork() -> bool:
    # macOS's own libraries do not survive a fork either.
    return sys.platform == "linux" and not has_used_opencl()


def check_not_forked() -> None:
    if _owner is not None and _owner != os.getpid():
        raise DeviceError(
            "this process was forked from one that had used OpenCL, which cannot work; use "
            'threads, multiprocessing.get_context("spawn"), or make the pool before the first call'
        )
