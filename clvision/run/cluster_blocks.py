"""What a Dask worker does for an image that is shared by chunks."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clvision.core.errors import Error, FileError
from clvision.core.frame import Frame, Picture
from clvision.core.lazy import NDArray
from clvision.core.region import Rect
from clvision.io import WriteOptions, formats, writing
from clvision.io.conform import conformed
from clvision.run.cluster_worker import Order, check_version
from clvision.run.drafting import Draft
from clvision.run.job import Job, Task
from clvision.run.observer import Collector
from clvision.run.process import Attempt, Processor

if TYPE_CHECKING:
    from clvision.io.formats.ome_zarr.pyramid import Pyramid
    from clvision.plan.memory import Limits

_notices = Collector()
# Frames belong to the thread whose queue makes their pixels.
_threads = threading.local()


class BlockOrder(Order):
    def __init__(
        self,
        job: Job,
        task: Task,
        pyramid: Pyramid | None = None,
        level: int = 0,
        blocks: Sequence[tuple[int, Rect]] = (),
    ) -> None:
        super().__init__(job, [task])
        self.pyramid, self.level = pyramid, level
        self.blocks = blocks
        """Each is a frame's number and a box."""


class _NeedsPixelsError(Error):
    """A step has asked for pixels before any of its result was asked for."""


class _Results(Attempt):
    """A task's frames, of which only the boxes that are asked for are ever computed."""

    def __init__(self, job: Job, task: Task) -> None:
        super().__init__(Processor(job, _notices), task, None, None)
        self.frames: list[Frame] = []
        self._is_planned = False
        self._limits: Limits | None = None
        self.partners = self.processor.operands.for_task(task)
        try:
            self._transform()
        except BaseException:
            self.files.close()
            raise
        finally:
            if self._limits:
                self.engine.limits = self._limits
        self._is_planned = True

    def _open_device(self, first: Frame) -> None:
        super()._open_device(first)
        self._limits = self.engine.limits
        # Work of any size then goes in bands, and a band waits until it is asked for.
        self.engine.limits = self.engine.limits._replace(tiling_threshold=0)

    def _described(self, draft: Draft, frame: Frame) -> Frame:
        def read(box: Rect) -> NDArray:
            if not self._is_planned:
                raise _NeedsPixelsError
            return frame.read(box)

        return super()._described(draft, frame.changed(read=read))

    def _write(self, path: str, image: Picture, options: WriteOptions) -> None:
        if not isinstance(image, Frame) or writing.last_step(image.spec, options):
            raise _NeedsPixelsError
        options = options._replace(notice=lambda text: _notices.notice(f"{path}: {text}"))
        self.frames.append(conformed(image, formats.OME_ZARR, options))


def _results(order: BlockOrder) -> _Results:
    """A thread keeps those of its latest run, so that each frame is planned once."""
    check_version(order)
    kept: _Results | None = getattr(_threads, "results", None)
    if kept and kept.job.run == order.job.run:
        return kept
    _threads.results = None
    if kept:
        kept.files.close()
    _threads.results = results = _Results(order.job, order.tasks[0])
    return results


def describe(order: BlockOrder) -> list[Any]:
    """The result's frames' descriptions, or None if it cannot be made by boxes; and notices."""
    try:
        specs = [frame.spec for frame in _results(order).frames]
    except _NeedsPixelsError:
        specs = None
    return [specs, _notices.take()]


def write(order: BlockOrder) -> list[str]:
    """Gives the notices."""
    pyramid, output = order.pyramid, order.tasks[0].output
    assert pyramid and output
    if not pyramid.folder.is_folder():
        raise FileError(f"{output}: a worker cannot see its folder; all need the same paths")
    frames = [] if order.level else _results(order).frames
    _notices.take()  # those of planning have been told
    with writing.blaming(output):
        arrays = pyramid.arrays()
        for number, box in order.blocks:
            if order.level:
                pyramid.shrink(arrays, order.level, number, box)
            else:
                pyramid.write(arrays[0], number, box, frames[number].read(box))
    return list(_notices.take())
