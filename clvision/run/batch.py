"""Runs a batch: on a cluster, in a pool of processes, or on this process's threads.

Threads serve a batch that is too short to repay starting processes, or that they cannot share.
Each takes a whole file through decoding, the device and encoding.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from clvision.io import machine
from clvision.io.options import STANDARD_STREAM
from clvision.io.storage import atomic
from clvision.run import claims, forecast, state
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer
from clvision.run.process import Processor
from clvision.run.profile import BatchProfile

if TYPE_CHECKING:
    from clvision.device.context import Context

# Outcomes are given in order; this many a thread may wait behind a slow file.
_LOOKAHEAD = 16
# Files for each process. With fewer, threads would have finished before the processes had started;
# one that is not forked starts more slowly, since it loads everything again.
_MIN_FOR_A_FORK, _MIN_FOR_A_NEW_PROCESS = 16, 200
# These names mean something else in another process.
_OWN_FILES = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")
# These mostly wait for the network.
_THREADS_FOR_STORAGE = 8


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

        observer.begin_batch(len(tasks))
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
    job: Job, tasks: Sequence[Task], jobs: int | None, observer: Observer
) -> Generator[Outcome, None, None]:
    from clvision.device.choice import choose_for_batch

    profile, cores = BatchProfile(observer), machine.cores()
    # A budget shared between files would fail some that it can serve alone.
    is_remote = job.uses_object_storage(tasks)
    usual = max(cores, _THREADS_FOR_STORAGE) if is_remote else cores
    workers = min(jobs or (1 if job.budget else usual), len(tasks)) or 1
    prefers_cpu = forecast.for_batch(job, tasks, jobs).prefers_cpu
    with contextlib.ExitStack() as stack:
        pool = None
        # The storage library has threads running by now, which a fork would lose.
        if not is_remote and (processes := _count_processes(job, tasks, workers)):
            from clvision.run.pool import Pool

            workers = processes
            with observer.timing("start processes"):
                pool = Pool(_shared_by(job, workers), tasks, workers, profile)
            stack.callback(pool.close)
        observer.begin_batch(len(tasks))
        with observer.timing("open the device"):
            contexts = choose_for_batch(job.device, prefers_cpu)
        if pool and pool.members:
            yield from pool.outcomes(contexts[0])
        else:
            workers = workers if jobs or job.budget else max(workers, len(contexts))
            yield from _on_threads(_shared_by(job, workers), tasks, workers, contexts, profile)
    if observer.profiling:
        profile.conclude(workers, cores)


def _count_processes(job: Job, tasks: Sequence[Task], workers: int) -> int:
    """0 if threads are to do the batch."""
    if not _suits_processes(job, tasks, workers):
        return 0
    from clvision.run import children

    allowed = min(workers, children.most_allowed())
    return allowed if allowed > 1 else 0


def _suits_processes(job: Job, tasks: Sequence[Task], workers: int) -> bool:
    from clvision.device import discovery, forking

    least = _MIN_FOR_A_FORK if forking.can_fork() else _MIN_FOR_A_NEW_PROCESS
    if os.name != "posix" or not 1 < workers <= 4 * machine.cores() or len(tasks) < least * workers:
        return False
    return not (
        job.budget  # each process has its own Python, which the budget could not hold
        or (discovery.requested(job.device) or "").lower() == "all"
        or (job.split and job.no_clobber)  # a file that is begun again would seem to be done
        # What comes through a pipe can be read only once, and by this process.
        or any(map(atomic.is_stream, job.operand_paths()))
        or any(task.label == STANDARD_STREAM or task.label.startswith(_OWN_FILES) for task in tasks)
    )


def _shared_by(job: Job, workers: int) -> Job:
    each = max(machine.cores() // workers, 1)
    return job.with_threads(each)._replace(budget=job.budget and job.budget // workers)


def _on_threads(
    job: Job,
    tasks: Sequence[Task],
    threads: int,
    contexts: Sequence[Context],
    profile: BatchProfile,
) -> Generator[Outcome, None, None]:
    from clvision.run.building import Builder
    from clvision.run.engine import engine_for

    if not job.budget:
        machine.keep_freed_memory()
    processor, devices, own = Processor(job, profile), itertools.cycle(contexts), threading.local()
    builder = Builder(helpers=0 if job.budget else machine.cores() - 1)

    def work(task: Task) -> Outcome:
        if not hasattr(own, "engine"):
            own.engine = engine_for(next(devices), profile, builder=builder)
        outcome = processor.outcome(task, own.engine)
        profile.observer.finished(1)
        return outcome

    pool, started = ThreadPoolExecutor(threads), time.process_time()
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
        builder.close()
    profile.computed(time.process_time() - started)
