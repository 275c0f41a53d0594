"""Lets a JPEG be decoded at a reduced size, if the chain's first step allows that."""

from __future__ import annotations

from clvision.core.chain import INPUT, Step
from clvision.core.image import Spec
from clvision.run.job import Job, Task


class Draft:
    """For one task: the options to read it with, and then what they have done to each frame."""

    def __init__(self, job: Job, task: Task) -> None:
        self._first, self.options = job.chain.links[0], job.reading
        self._full_size: tuple[int, int] | None = None
        if len(task.inputs) == 1 and INPUT not in job.chain.used_names:
            self.options = job.reading._replace(least_size=self._least_size)

    def _least_size(self, image: Spec) -> tuple[int, int] | None:
        self._full_size = image.width, image.height
        return self._first.op.least_size(image) if isinstance(self._first, Step) else None

    def marked(self, frame: Spec) -> Spec:
        """The frame that was read last, with its full size if it was decoded smaller."""
        size, self._full_size = self._full_size, None
        is_whole = size in (None, (frame.width, frame.height))
        return frame if is_whole else frame._replace(drafted_from=size)
