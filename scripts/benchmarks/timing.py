"""One clock for everyone: wall time, from before the work is asked for until it is finished."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

PHOTOGRAPH = Path(__file__).resolve().parents[3] / "shared/data/photos/mr_lee.jpg"
Record = dict[str, object]
Timed = tuple[Callable[[], object], Callable[[], object]]
"""A call, and the wait for its end."""


def milliseconds(
    call: Callable[[], object], wait: Callable[[], object] = lambda: None, seconds: float = 0.25
) -> float:
    return in_turns({"": (call, wait)}, seconds)[""]


def in_turns(rivals: Mapping[str, Timed], seconds: float = 0.25) -> dict[str, float]:
    """The median time of each call. They take turns, so that a slow spell falls on all.

    Short calls are queued in groups, and waited for once.
    """

    def group(name: str, count: int) -> float:
        call, wait = rivals[name]
        started = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - started) / count

    times, counts = {}, {}
    for name in rivals:
        first = group(name, 1)
        if first > 4 * seconds:
            times[name] = 1000 * min(first, group(name, 1))
        else:
            counts[name] = max(1, min(50, int(seconds / 10 / first)))
    samples: dict[str, list[float]] = {name: [] for name in counts}
    for turn in range(25):
        for name, count in counts.items():
            if turn < 3 or sum(samples[name]) * count < seconds:
                samples[name].append(group(name, count))
    return times | {name: 1000 * statistics.median(own) for name, own in samples.items()}
