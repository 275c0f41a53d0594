"""Shares one image among a cluster's workers, each of which writes some of an OME-Zarr's chunks.

A block's pixels follow from the job alone and each chunk is written atomically, so a block whose
worker is lost is simply made again. The image appears when all are done.
"""

from __future__ import annotations

import contextlib
import itertools
import os
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from clvision.core.errors import Error, FileError
from clvision.core.region import Rect
from clvision.io import Output, formats, writing
from clvision.run import cluster, cluster_blocks
from clvision.run.cluster import Cluster, Message
from clvision.run.cluster_blocks import BlockOrder
from clvision.run.job import Job, Outcome, Task
from clvision.run.observer import Observer

if TYPE_CHECKING:
    from clvision.io.formats.ome_zarr.pyramid import Pyramid

# Chunks along each side of a block: enough that its halo is a small part of it.
_BLOCK = 4
_PIXELS_A_MESSAGE = 1 << 22


def run(job: Job, task: Task, address: str, in_flight: int | None, observer: Observer) -> Outcome:
    if job.no_clobber and job.is_left_alone(task):
        return Outcome(task.label, task.output, "skipped")
    job = cluster.for_workers(job._replace(run=os.urandom(8).hex()))
    with contextlib.closing(Cluster(address)) as workers:
        threads = workers.ready_threads(job, task)
        shared = _SharedImage(workers, job, task, in_flight or cluster.MESSAGES_A_THREAD * threads)
        try:
            if not (reason := _obstacle(job, task) or shared.write(observer)):
                return Outcome(task.label, task.output, "ok")
        except FileError as error:
            return task.failed(str(error))
        observer.notice(f"one worker takes all of {task.label}, since {reason}")
        [outcome] = workers.oldest(job, deque([workers.submit(job, [task])]))
        return outcome


def _obstacle(job: Job, task: Task) -> str | None:
    if not (task.output and formats.claiming(task.output)) or job.split or job.chain.saves():
        return "only a single OME-Zarr output is written by chunks"
    return "its table is not made by chunks" if job.chain.measures else None


class _SharedImage:
    def __init__(self, workers: Cluster, job: Job, task: Task, in_flight: int) -> None:
        self.workers, self.job, self.task, self.in_flight = workers, job, task, in_flight

    def write(self, observer: Observer) -> str | None:
        """Or else, why it cannot be done by chunks."""
        job, task = self.job, self.task
        assert task.output
        message = self.workers.send(job, cluster_blocks.describe, BlockOrder(job, task))
        specs, notices = self._answer(message)
        if specs is None:
            return "a step needs more than the pixels around each chunk"
        for notice in notices:
            observer.notice(notice)
        options = job.writing._replace(notice=observer.notice, is_sequence=len(task.inputs) > 1)
        with Output(task.output, options) as output, writing.blaming(task.output):
            writer: Any = output.writer()
            pyramid = writer.begin(specs[0], len(specs))
            for spec in specs:
                writer.check(spec)
            for level in range(pyramid.levels):
                self._make_level(pyramid, level, len(specs), observer)
        return None

    def _make_level(self, pyramid: Pyramid, level: int, frames: int, observer: Observer) -> None:
        boxes = list(pyramid.blocks(level, _BLOCK, _BLOCK))
        blocks: Iterable[tuple[int, Rect]] = iter(itertools.product(range(frames), boxes))
        size = max(_PIXELS_A_MESSAGE // max(boxes[0].pixels, 1 << 16), 1)
        running: deque[Message] = deque()
        done = itertools.count(size, size)

        def finish_oldest() -> None:
            for notice in self._answer(running.popleft()):
                observer.notice(notice)
            if level == 0:
                observer.advanced(min(next(done), frames * len(boxes)), frames * len(boxes))

        try:
            while some := list(itertools.islice(blocks, size)):
                order = BlockOrder(self.job, self.task, pyramid, level, some)
                running.append(self.workers.send(self.job, cluster_blocks.write, order))
                if len(running) >= self.in_flight:
                    finish_oldest()
            while running:
                finish_oldest()
        except FileError:
            # Or they would go on writing into a folder that has been cleared away.
            for message in running:
                self.workers.wait(message)
            raise

    def _answer(self, message: Message) -> list[Any]:
        answer = self.workers.wait(message)
        if isinstance(answer, list):
            return answer
        if isinstance(answer, FileError):
            raise answer
        cause = answer if isinstance(answer, Error) else cluster.describe_failure(answer)
        raise FileError(f"{self.task.label}: {cause}")
