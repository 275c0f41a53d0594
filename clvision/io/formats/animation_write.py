"""What the writers of animations share: the timing, and what changes between frames."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from clvision.core.description import Tags
from clvision.core.frame import Frame
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.io.formats.writer import FormatWriter, check_room_for

DEFAULT_DURATION = 100


class Timing(NamedTuple):
    milliseconds: Sequence[float]
    loops: int
    """How often it plays in all; 0 is for ever."""

    @classmethod
    def of(cls, frames: Sequence[Tags]) -> Timing:
        durations, loops = [frame.duration for frame in frames], frames[0].loops
        # An animation that says nothing of loops plays once; a stack of pages is made to repeat.
        if loops is None:
            loops = 0 if durations[0] is None else 1
        return cls([DEFAULT_DURATION if time is None else time for time in durations], loops)

    def in_ticks(self, tick: float) -> list[int]:
        """Each frame ends at the nearest tick to its true end, so that the whole keeps its pace."""
        ends = [round(end / tick) for end in itertools.accumulate(self.milliseconds, initial=0)]
        return [end - start for start, end in itertools.pairwise(ends)]

    def never_zero(self) -> Timing:
        """For formats that would not show a frame of no length. Browsers give it the default."""
        return self._replace(milliseconds=[time or DEFAULT_DURATION for time in self.milliseconds])


class AnimationWriter(FormatWriter):
    """Holds the frames until `close`, for a library that must know of them all at the start."""

    @cached_property
    def frames(self) -> list[Frame]:
        return []

    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        self.frames.append(Frame.of(np.array(frame.pixels()), frame.spec))

    def check_alike(self) -> None:
        if len({(frame.spec.channels, frame.spec.white) for frame in self.frames}) > 1:
            raise ValueError("the frames differ in their channels or depth; use .tif, or --split")

    def timing(self) -> Timing:
        return Timing.of([frame.spec.tags for frame in self.frames])


def changed_areas(frames: Sequence[NDArray], grid: int = 1) -> Iterator[Rect]:
    """What each frame must draw over the last: at least a pixel, from a multiple of `grid`."""
    yield Rect(0, 0, frames[0].shape[1], frames[0].shape[0])
    for before, frame in itertools.pairwise(frames):
        changed = (before != frame).reshape(*frame.shape[:2], -1).any(axis=2)
        changed[0, 0] |= not changed.any()
        columns, rows = (np.flatnonzero(changed.any(axis=axis)).tolist() for axis in (0, 1))
        left, top = columns[0] // grid * grid, rows[0] // grid * grid
        yield Rect.between(left, top, columns[-1] + 1, rows[-1] + 1)
