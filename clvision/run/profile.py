"""Says what bounded a batch, from where its time went."""

from __future__ import annotations

import threading
import time
from collections import Counter

from clvision.core.text import counted
from clvision.run.observer import Observer, Relay

WAITING = "wait for the device"
ON_DEVICE = "device: "
"""Begins the name of what runs there while its process waits."""
_BUSY = 0.7


class BatchProfile(Relay):
    def __init__(self, observer: Observer) -> None:
        super().__init__(observer)
        self._lock = threading.Lock()
        self._seconds: Counter[str] = Counter()
        self._cpu_seconds = 0.0
        self._started = time.perf_counter()

    def took(self, what: str, seconds: float, calls: int = 1) -> None:
        self.observer.took(what, seconds, calls)
        with self._lock:
            self._seconds[what] += seconds  # type: ignore[assignment]

    def computed(self, cpu_seconds: float) -> None:
        with self._lock:
            self._cpu_seconds += cpu_seconds

    def conclude(self, workers: int, cores: int) -> None:
        """`workers` took files at once."""
        elapsed = time.perf_counter() - self._started
        cores = min(workers, cores)
        longest_first = [what for what, _ in self._seconds.most_common() if what != WAITING]
        on_device = [what for what in longest_first if what.startswith(ON_DEVICE)]
        on_host = [what for what in longest_first if not what.startswith(ON_DEVICE)]
        if not on_host:
            return
        waited = self._seconds[WAITING] / elapsed / workers
        busy = self._cpu_seconds / elapsed / cores
        longest = on_host[0]
        if on_device and waited > busy:
            cause = f"the device, which the processes waited for {waited:.0%} of the time"
            longest = on_device[0].removeprefix(ON_DEVICE)
        elif busy + waited >= _BUSY:
            cause = f"{counted(cores, 'core')}, busy {min(busy, 1):.0%} of the time"
        else:
            cause = f"start-up, the disk or other programs: the cores were busy only {busy:.0%}"
        self.observer.bottleneck(f"Bounded by {cause}. The longest stage is {longest}.")
