"""Keeps PoCL from aborting when threads launch one kernel over images of different sizes.

PoCL loads a kernel again for each grid that is wider than any before it. When a launch ends, it
releases the newest copy, which may not be the one that ran. Debian's and Ubuntu's builds then fail
an assertion in `pocl_release_dlhandle_cache`. So a launch that may load a copy runs alone.
"""

from __future__ import annotations

import threading
from collections import deque

from clvision.device.loader import cl

# PoCL keeps the last 128 copies that were used, so older ones cannot be counted on.
_MAX_COPIES = 100

_lock = threading.Lock()
_widths: dict[tuple[cl.Program, str, tuple[int, ...]], list[int]] = {}
"""For each kernel, the widths of the grids that its copies were loaded for, in rising order."""
_launches: deque[cl.Event] = deque()


def enqueue(
    program: cl.Program,
    name: str,
    queue: cl.CommandQueue,
    kernel: cl.Kernel,
    items: tuple[int, ...],
    group: tuple[int, ...],
) -> None:
    # PoCL may leave z out of a grid's width, so grids of different depths are kept apart.
    key, width = (program, name, group + items[2:]), max(items[:2])
    with _lock:
        if key in _widths and width <= _widths[key][-1]:
            while _launches and _has_ended(_launches[0]):
                _launches.popleft()
            _launches.append(cl.enqueue_nd_range_kernel(queue, kernel, items, group))
            return
        while _launches:
            _launches.popleft().wait()
        cl.enqueue_nd_range_kernel(queue, kernel, items, group).wait()
        if sum(map(len, _widths.values())) >= _MAX_COPIES:
            _widths.clear()
        _widths.setdefault(key, []).append(width)


def _has_ended(launch: cl.Event) -> bool:
    return bool(launch.command_execution_status <= cl.command_execution_status.COMPLETE)
