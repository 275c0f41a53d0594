"""All that goes to standard error: errors, notices, progress and the profile."""

from __future__ import annotations

import contextlib
import gc
import sys
import threading
import time
from collections import defaultdict
from typing import TYPE_CHECKING

from clvision.core.text import printable
from clvision.run.observer import Observer

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_QUICK_SECONDS = 0.5


def say(text: str) -> None:
    """A message may have a second line, which is indented; other line breaks are a name's own."""
    with contextlib.suppress(OSError, ValueError):
        lines = "\n  ".join(map(printable, text.split("\n  ")))
        sys.stderr.write(f"clvision: {lines}\n")
        sys.stderr.flush()


class Console(Observer):
    def __init__(
        self, quiet: bool = False, profiling: bool = False, debugging: bool = False
    ) -> None:
        self.quiet, self.profiling, self.debugging = quiet, profiling, debugging
        self.started = time.perf_counter()
        self.is_watched = not quiet and sys.stderr.isatty()
        self.has_opened_device = False
        self._lock = threading.RLock()
        self._told: set[str] = set()
        self._times: dict[str, list[float]] = defaultdict(lambda: [0, 0.0])
        self._bar: tuple[Progress, TaskID] | None = None
        self._counts_files = False
        self._bottleneck = ""

    def error(self, text: str) -> None:
        with self._lock:
            say(text)

    def notice(self, text: str) -> None:
        with self._lock:
            if not self.quiet and text not in self._told:
                if len(self._told) > 1000:
                    self._told.clear()
                self._told.add(text)
                say(text)

    def ready(self) -> None:
        self.has_opened_device = True
        # The command starts with the collector off, since loading modules makes no garbage.
        if not gc.isenabled():
            gc.freeze()
            gc.enable()

    def compiling(self) -> None:
        # Like progress, it is for someone who waits: a log must not depend on the machine's load.
        if self.is_watched:
            self.notice("compiling kernels for this device; later runs will not need to")

    def show_traceback(self, text: str) -> None:
        with self._lock:
            sys.stderr.write(printable(text, keep="\n"))

    def took(self, what: str, seconds: float, calls: int = 1) -> None:
        with self._lock:
            self._times[what][0] += calls
            self._times[what][1] += seconds

    def bottleneck(self, text: str) -> None:
        self._bottleneck = text

    def begin_batch(self, files: int) -> None:
        self._counts_files = True
        self.ready()
        if self.is_watched:
            self._start_bar("files", files)

    def finished(self, files: int) -> None:
        if self._bar:
            self._bar[0].advance(self._bar[1], files)

    def advanced(self, done: int, total: int) -> None:
        if self.is_watched and not self._counts_files:
            if not self._bar and time.perf_counter() - self.started > _QUICK_SECONDS:
                self._start_bar("rows", total)
            if self._bar:
                bar, task = self._bar
                if done < bar.tasks[0].completed:  # another frame, or another pass
                    bar.reset(task)
                bar.update(task, completed=done, total=total)

    def _start_bar(self, unit: str, total: int) -> None:
        from clvision.cli.terminal import progress_bar

        bar = progress_bar(unit)
        self._bar = bar, bar.add_task("", total=total)
        bar.start()

    def stop_progress(self) -> None:
        bar, self._bar = self._bar, None
        if bar:
            bar[0].stop()

    def print_profile(self) -> None:
        """The times of threads and processes add up, so in a batch the sum can pass the whole."""
        rows = [(what, int(calls), seconds) for what, (calls, seconds) in self._times.items()]
        rows.append(("whole run", 1, time.perf_counter() - self.started))
        width = max(len(what) for what, _, _ in rows)
        sys.stderr.write(f"{'stage':<{width}}  {'calls':>6}  {'ms':>10}\n")
        for what, calls, seconds in rows:
            sys.stderr.write(f"{what:<{width}}  {calls:>6}  {1000 * seconds:>10.2f}\n")
        if self._bottleneck:
            sys.stderr.write(f"{self._bottleneck}\n")
