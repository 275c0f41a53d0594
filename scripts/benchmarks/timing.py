"""One clock for everyone: wall time, from before the work is asked for until it is finished."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable
from pathlib import Path

PHOTOGRAPH = Path(__file__).resolve().parents[3] / "shared/data/photos/mr_lee.jpg"
Record = dict[str, object]


def milliseconds(
    call: Callable[[], object], wait: Callable[[], object] = lambda: None, seconds: float = 0.25
) -> float:
    """The median time of a call. Short calls are queued in groups, and waited for once."""

    def group(count: int) -> float:
        started = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - started) / count

    first = group(1)
    if first > 4 * seconds:
        return 1000 * min(first, group(1))
    count = max(1, min(50, int(seconds / 10 / first)))
    samples = [group(count) for _ in range(3)]
    while len(samples) < 25 and sum(samples) * count < seconds:
        samples.append(group(count))
    return 1000 * statistics.median(samples)
