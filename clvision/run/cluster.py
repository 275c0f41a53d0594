"""Runs a batch on a Dask cluster whose workers see the same files.

Only the job and the files' names travel. Each worker process keeps one device context.
"""

from __future__ import annotations

import contextlib
import itertools
import logging
import os
import pkgutil
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from clvision.core.errors import Error, NoDeviceError, UsageError
from clvision.core.extras import install_command
from clvision.core.paths import is_url
from clvision.core.version import __version__
from clvision.io.storage.location import exists, located, object_path
from clvision.io.writing import blaming
from clvision.run import cluster_worker
from clvision.run.cluster_worker import Order
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer

Result = TypeVar("Result")

_ANSWER_SECONDS = 5
_DEVICE_SECONDS = 60
_NO_WORKER_SECONDS = 30
# A message costs the scheduler the same for one file as for several.
_MAX_FILES_A_MESSAGE = 32
MESSAGES_A_THREAD = 4


def _within(seconds: float, call: Callable[[], Result], message: str) -> Result:
    """Dask's own time limits do not end a wait on something that listens and never answers."""
    results: list[Result] = []
    errors: list[BaseException] = []

    def attempt() -> None:
        try:
            results.append(call())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if not results:
        raise Error(message) from next(iter(errors), None)
    return results[0]


class Message(NamedTuple):
    future: Any
    tasks: Sequence[Task]


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError(
                f"--scheduler needs Dask; install it with: {install_command('cluster')}"
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")
        self.address, self._numbers = address, itertools.count()
        self._no_answer = (
            f"the scheduler at {address} does not answer; check that `dask scheduler` runs there"
        )
        self.client = self.ask(lambda: distributed.Client(address, timeout=_ANSWER_SECONDS - 1))

    def ask(self, call: Callable[[], Result], seconds: float = _ANSWER_SECONDS) -> Result:
        return _within(seconds, call, self._no_answer)

    def threads(self, timeout: float) -> int:
        deadline = time.monotonic() + timeout
        while not (threads := sum(self.ask(self.client.nthreads).values())):
            if time.monotonic() > deadline:
                raise Error(
                    f"the scheduler at {self.address} has no workers; start some with `dask worker`"
                )
            time.sleep(0.2)
        return int(threads)

    def check_workers(self, job: Job, first: Task) -> None:
        # A function of Python's own travels by name. Code would crash another version of Python.
        question = partial(self.client.run, pkgutil.resolve_name, "clvision:__version__")
        for worker, version in self.ask(
            partial(question, on_error="return"), _DEVICE_SECONDS
        ).items():
            if version != __version__:
                has = f"clvision {version}" if isinstance(version, str) else "no clvision"
                raise Error(
                    f"worker {worker} has {has}, and this is {__version__}; install the same there"
                )
        with _probe_file(job) as probe:
            paths = [
                job.locate(first.label),
                *(job.locate(o.source) for o in job.chain.outside()),
                *probe,
            ]
            visible = [path for path in paths if exists(path)]
            faults = self.ask(
                lambda: self.client.run(cluster_worker.fault, job.device, visible), _DEVICE_SECONDS
            )
        for worker, fault in faults.items():
            if fault:
                raise type(fault)(f"worker {worker}: {fault}")

    def ready_threads(self, job: Job, first: Task) -> int:
        threads = self.threads(_ANSWER_SECONDS)
        self.check_workers(job, first)
        return threads

    def submit(self, job: Job, tasks: Sequence[Task]) -> Message:
        return self.send(job, cluster_worker.work, Order(job, tasks))

    def send(self, job: Job, function: Callable[[Any], list[Any]], order: Order) -> Message:
        key = f"clvision-{job.run}-{next(self._numbers)}"
        return Message(self.client.submit(function, order, key=key), order.tasks)

    def wait(self, message: Message) -> list[Any] | Exception:
        """What its function gave, or why the cluster has nothing."""
        while True:
            try:
                return list(message.future.result(timeout=2))
            except (UsageError, NoDeviceError):
                raise
            except TimeoutError:
                self.threads(_NO_WORKER_SECONDS)
            except Exception as error:
                if self.client.status != "running":
                    raise Error(self._no_answer) from error
                return error

    def oldest(self, job: Job, running: deque[Message]) -> Iterator[Outcome]:
        message = running.popleft()
        if isinstance(outcomes := self.wait(message), list):
            yield from outcomes
            return
        # Dask blames all that a dead worker held. So these go again one by one, with nothing else.
        for other in running:
            self.wait(other)
        for task in message.tasks:
            if isinstance(alone := self.wait(self.submit(job, [task])), list):
                yield from alone
            else:
                yield task.failed(f"{task.label}: {describe_failure(alone)}")

    def close(self) -> None:
        with contextlib.suppress(Error):
            self.ask(self.client.close, 2)


@contextlib.contextmanager
def _probe_file(job: Job) -> Iterator[list[str]]:
    """A new file among the outputs. A worker that cannot see it has another folder of that name."""
    if not job.state_folder:
        yield []
        return
    path = os.path.join(job.locate(job.state_folder), f"probe-{os.urandom(6).hex()}")
    with blaming(job.state_folder):
        located(path).write(b"")
    try:
        yield [path]
    finally:
        if is_url(path):
            object_path(job.state_folder).remove([os.path.basename(path)])
        else:
            os.unlink(path)


def for_workers(job: Job) -> Job:
    return job.with_threads(1)._replace(base=os.getcwd())


def describe_failure(error: Exception) -> str:
    return f"it failed on the cluster ({type(error).__name__}: {error})"[:300]


def run(
    job: Job, tasks: Sequence[Task], address: str, in_flight: int | None, observer: Observer
) -> Generator[Outcome, None, None]:
    if not tasks:
        return
    job = for_workers(job)
    with contextlib.closing(Cluster(address)) as cluster:
        threads = cluster.ready_threads(job, tasks[0])
        size = 1 if in_flight else min(max(len(tasks) // (32 * threads), 1), _MAX_FILES_A_MESSAGE)
        counted = time.monotonic()
        running: deque[Message] = deque()

        def oldest() -> Iterator[Outcome]:
            for outcome in cluster.oldest(job, running):
                observer.finished(1)
                yield outcome

        for start in range(0, len(tasks), size):
            running.append(cluster.submit(job, tasks[start : start + size]))
            if time.monotonic() - counted > 10:  # workers come and go
                threads, counted = cluster.threads(_NO_WORKER_SECONDS), time.monotonic()
            while len(running) >= (in_flight or MESSAGES_A_THREAD * threads):
                yield from oldest()
        while running:
            yield from oldest()
