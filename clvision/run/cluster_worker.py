"""What runs in a Dask worker's process."""

from __future__ import annotations

import threading
from collections.abc import Sequence

from clvision.core.errors import Error, FileError, UsageError
from clvision.core.version import __version__
from clvision.io.storage.location import exists
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Collector
from clvision.run.process import Processor

_KEPT_RUNS = 4
_lock = threading.Lock()
_processors: dict[str, Processor] = {}


class Order:
    """Some of a run's tasks. It is no tuple, so that Dask does not look for tasks in it."""

    def __init__(self, job: Job, tasks: Sequence[Task]) -> None:
        self.version, self.job, self.tasks = __version__, job, tasks


_notices = Collector()


def fault(device: str | None, paths: Sequence[str]) -> Error | None:
    """Why this worker cannot take part, if it cannot."""
    try:
        from clvision.device.choice import choose

        for path in paths:
            if not exists(path):
                raise FileError(
                    f"it cannot see {path}; workers need the files under the same paths"
                )
        choose(device)
    except Error as error:
        return error
    except OSError as error:
        return FileError(str(error))
    return None


def check_version(order: Order) -> None:
    if order.version != __version__:  # it may have joined after the check
        raise UsageError(f"a worker has clvision {__version__}, and this is {order.version}")


def work(order: Order) -> list[Outcome]:
    check_version(order)
    job = order.job
    with _lock:
        if job.run not in _processors:
            _processors[job.run] = Processor(job, _notices)
            for stale in list(_processors)[:-_KEPT_RUNS]:
                del _processors[stale]
        processor = _processors[job.run]
    return [processor.outcome(task)._replace(notices=_notices.take()) for task in order.tasks]
