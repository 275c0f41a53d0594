"""Runs a batch on this machine.

Each thread takes a whole file through decoding, the device and encoding. The codecs and the device
leave Python free, so the three overlap with no queues between them, and memory is bounded by the
number of threads.
"""

from __future__ import annotations

import itertools
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from clvision.io import machine
from clvision.run import state
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer
from clvision.run.process import Processor

# Outcomes are given in order; this many a thread may wait behind a slow file.
_LOOKAHEAD = 16


def with_history(tasks: Sequence[Task], job: Job) -> list[Task]:
    """Each task with what the state says of its output."""
    assert job.state_folder
    entries = state.load(job.state_folder)
    return [
        t._replace(previous=entries.get(state.key(job.locate(t.output or ""), job))) for t in tasks
    ]


def run(
    job: Job, tasks: Sequence[Task], threads: int | None, observer: Observer
) -> Iterator[Outcome]:
    from clvision.device.choice import choose_for_batch

    with observer.timing("open the device"):
        contexts = choose_for_batch(job.device)
    if threads is None:
        # A budget shared between files would fail some that it can serve alone.
        threads = 1 if job.budget else max(machine.cores(), len(contexts))
    threads = min(threads, len(tasks)) or 1
    if not job.budget:
        machine.keep_freed_memory()
    each = max(machine.cores() // threads, 1)
    job = job._replace(
        budget=job.budget and job.budget // threads,
        reading=job.reading._replace(threads=each),
        writing=job.writing._replace(threads=each),
    )
    processor, devices, own = Processor(job, observer), itertools.cycle(contexts), threading.local()

    def work(task: Task) -> Outcome:
        if not hasattr(own, "context"):
            own.context = next(devices)
        outcome = processor.outcome(task, own.context)
        observer.finished_one()
        return outcome

    pool = ThreadPoolExecutor(threads)
    try:
        running: deque[Future[Outcome]] = deque()
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) >= _LOOKAHEAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        processor.close()
