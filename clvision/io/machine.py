"""What this machine has for decoding and encoding, and work spread over its cores."""

from __future__ import annotations

import contextlib
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

In = TypeVar("In")
Out = TypeVar("Out")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def memory() -> int:
    """In bytes, within the limit of a container or of a Slurm job."""
    amounts = [1 << 62]
    with contextlib.suppress(AttributeError, ValueError, OSError):
        amounts.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min([*amounts, *cgroup_limits(Path("/"))])


def cgroup_limits(root: Path) -> Iterator[int]:
    """The memory limits of this process's control groups, and of all that hold them."""
    groups = [("", "/"), ("memory", "/")]  # as a container sees its own
    with contextlib.suppress(OSError):
        text = os.fsdecode((root / "proc/self/cgroup").read_bytes())
        groups += re.findall(r"^\d+:([^:]*):(/.*)$", text, re.MULTILINE)
    for controllers, group in groups:
        if controllers and "memory" not in controllers.split(","):
            continue
        # Version 2 names no controllers.
        mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        inner = Path(group.lstrip("/"))
        for folder in (inner, *inner.parents):
            with contextlib.suppress(ValueError, OSError):
                yield int((root / "sys/fs/cgroup" / mount / folder / name).read_text())


def in_order(
    function: Callable[[In], Out], items: Iterable[In], threads: int | None
) -> Iterator[Out]:
    """`map` on threads, never more than a few items ahead. `items` is drawn on by the caller."""
    threads = threads or cores()
    if threads == 1:
        yield from map(function, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Out]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def keep_freed_memory() -> None:
    """Have glibc reuse the buffers of one file for the next. For a process that runs a batch.

    By default it hands each large buffer back, and the page faults that follow cost as much as a
    fast codec does, and make threads queue for one lock.
    """
    with contextlib.suppress(AttributeError, OSError, TypeError):
        import ctypes

        trim_threshold, top_pad, most_mappings = -1, -2, -4
        for setting, value in ((trim_threshold, 1 << 30), (top_pad, 64 << 20), (most_mappings, 0)):
            ctypes.CDLL(None).mallopt(setting, value)


def return_freed_memory() -> None:
    with contextlib.suppress(AttributeError, OSError, TypeError):
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
