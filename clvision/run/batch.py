"""Runs a batch, on this machine unless there is a scheduler.

Each thread takes a whole file through decoding, the device and encoding. The codecs and the device
leave Python free, so the three overlap with no queues between them, and memory is bounded by the
number of threads.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from clvision.io import machine
from clvision.run import claims, state
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer
from clvision.run.process import Processor

# Outcomes are given in order; this many a thread may wait behind a slow file.
_LOOKAHEAD = 16


def run(
    job: Job, tasks: Sequence[Task], jobs: int | None, scheduler: str | None, observer: Observer
) -> Generator[Outcome, None, None]:
    """Each task's outcome, in order."""
    job = job._replace(run=os.urandom(8).hex())
    if job.state_folder:
        state.compact(job.state_folder)
    tasks = claims.with_finished_runs(state.with_history(tasks, job) if job.resume else tasks)
    if scheduler:
        from clvision.run import cluster

        outcomes = cluster.run(job, tasks, scheduler, jobs, observer)
    else:
        outcomes = _run_here(job, tasks, jobs, observer)
    claimed = []
    with contextlib.closing(outcomes):
        for task, outcome in zip(tasks, outcomes, strict=True):
            if outcome.claimed:
                claimed.append(task)
            yield outcome
    claims.mark_finished(job.run, claimed)


def _run_here(
    job: Job, tasks: Sequence[Task], threads: int | None, observer: Observer
) -> Generator[Outcome, None, None]:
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
