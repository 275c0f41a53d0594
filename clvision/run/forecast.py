"""Whether the CPU would finish a job before a GPU had made up for the time that it takes to open.

It is a rough guess from the first file's header. Either device gives the same result.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from clvision.core.image import Spec
from clvision.io import formats, machine, open_image
from clvision.io.options import STANDARD_STREAM
from clvision.run.job import Job, Task

# Measured on an H200: its context, the programs, the first buffers, and closing it again.
_OPENING_SECONDS = 0.4
# Nanoseconds of one core a sample, for libjpeg-turbo; a GPU takes that work over too.
_JPEG_EFFORT = 1.5
# Nothing tells how long a stream of raw frames or of PNM is, and it is mostly a video.
_FRAMES_OF_A_STREAM = 1000


class Forecast(NamedTuple):
    seconds: float
    """That the CPU would spend on what a GPU does in next to none."""

    @property
    def prefers_cpu(self) -> bool:
        return self.seconds < _OPENING_SECONDS

    def __str__(self) -> str:
        return (
            f"the CPU needs about {self.seconds:.2g} s for the work that a GPU would take over, "
            f"and opening a GPU takes about {_OPENING_SECONDS} s"
        )


def for_task(job: Job, task: Task, first: Spec) -> Forecast:
    """Kernels use all the cores."""
    frames, path = float(len(task.inputs)), job.locate(task.inputs[0])
    if path != STANDARD_STREAM and os.path.isfile(path):
        frames *= max(os.path.getsize(path) / first.bytes, 1)
    elif job.reading.raw or job.writing.format not in (None, "png", "tif", "tiff"):
        frames *= _FRAMES_OF_A_STREAM
    return Forecast(frames * _step_seconds(job, first) / machine.cores())


def for_batch(job: Job, tasks: Sequence[Task], jobs: int | None) -> Forecast:
    """The files are taken to be like the first that can be read."""
    workers = min(jobs or (1 if job.budget else machine.cores()), len(tasks), machine.cores())
    for task in tasks[:8]:
        path = job.locate(task.inputs[0])
        with contextlib.suppress(Exception):  # the file meets it again, and fails alone
            if os.path.isfile(path):
                with open_image(path, job.reading) as file:
                    first = next(file.frames).spec
                written = map(formats.BY_EXTENSION.get, map(formats.extension_of, task.targets()))
                jpegs = [file.format, *written].count(formats.JPEG)
                coding = jpegs * _JPEG_EFFORT * 1e-9 * first.bytes / workers
                return Forecast(len(tasks) * (for_task(job, task, first).seconds + coding))
    return Forecast(0)


def _step_seconds(job: Job, image: Spec) -> float:
    samples = image.width * image.height * image.channels
    return sum(step.op.effort for step in job.chain.steps()) * 1e-9 * samples
