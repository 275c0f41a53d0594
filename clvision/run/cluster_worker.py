"""What runs in a Dask worker's process."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence

from clvision.core.errors import Error, FileError, UsageError
from clvision.core.version import __version__
from clvision.run import batch
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer
from clvision.run.process import Processor

_KEPT_RUNS = 4
_lock = threading.Lock()
_processors: dict[str, Processor] = {}


def _changed_at(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


class Order:
    """Some of a run's tasks. It is no tuple, so that Dask does not look for tasks in it."""

    def __init__(self, run: str, job: Job, tasks: Sequence[Task]) -> None:
        self.version, self.run, self.job, self.tasks = __version__, run, job, tasks
        self.changed_at = [_changed_at(job.locate(task.label)) for task in tasks]


class Notices(Observer):
    def __init__(self) -> None:
        self._own = threading.local()

    def notice(self, text: str) -> None:
        self._own.__dict__.setdefault("texts", []).append(text)

    def take(self) -> tuple[str, ...]:
        return tuple(self._own.__dict__.pop("texts", ()))


_notices = Notices()


def fault(device: str | None, paths: Sequence[str]) -> Error | None:
    """Why this worker cannot take part, if it cannot."""
    for path in paths:
        if not os.path.exists(path):
            return FileError(f"it cannot see {path}; workers need the files under the same paths")
    try:
        from clvision.device.choice import choose

        choose(device)
    except Error as error:
        return error
    return None


def work(order: Order) -> list[Outcome]:
    if order.version != __version__:  # it may have joined after the check
        raise UsageError(f"a worker has clvision {__version__}, and this is {order.version}")
    job = order.job
    with _lock:
        if order.run not in _processors:
            _processors[order.run] = Processor(job, _notices)
            for stale in list(_processors)[:-_KEPT_RUNS]:
                del _processors[stale]
        processor = _processors[order.run]
    outcomes = []
    for task, changed_at in zip(order.tasks, order.changed_at, strict=True):
        # A worker that died may have replaced the input already, which must not happen twice.
        redone = job.state_folder is not None and _changed_at(job.locate(task.label)) != changed_at
        outcome = processor.outcome(batch.with_history([task], job)[0] if redone else task)
        status = "ok" if redone and outcome.status == "skipped" else outcome.status
        outcomes.append(outcome._replace(status=status, notices=_notices.take()))
    return outcomes
