from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import CuttingOp, Item
from clvision.core.params import Param, integer
from clvision.core.text import counted

_FARTHEST = 2**62


class Span(NamedTuple):
    """From `start` up to `stop`, or with None to the end. Negative numbers count from the end."""

    start: int
    stop: int | None

    @property
    def is_one(self) -> bool:
        return (self.stop or 0) == self.start + 1

    def __str__(self) -> str:
        return str(self.start) if self.is_one else f"{self.start}:{self.stop or ''}"


class Indices(Param[Span | None]):
    metavar = "N|A:B"
    annotation = "int | str | tuple[int | None, int | None]"

    def convert(self, value: Any) -> Span:
        if isinstance(value, str):
            ends = [end.strip() or None for end in value.split(":")]
        else:
            ends = list(value) if isinstance(value, tuple | list) else [value]
        if len(ends) not in (1, 2) or ends == [None]:
            raise ValueError(f"{value!r} is not a number or a range such as 3, 2:10 or 5:")
        numbers = [None if end is None else integer(end, -_FARTHEST, _FARTHEST) for end in ends]
        start = numbers[0] or 0
        stop = numbers[1] if len(numbers) == 2 else start + 1 or None
        if stop is not None and (stop == 0 or ((start < 0) == (stop < 0) and stop <= start)):
            raise ValueError(f"{value} is empty: a range ends before its second number")
        return Span(start, stop)


class Slice(CuttingOp):
    """Keep some of the frames, or of a stack's slices or times.

    They count from 0, and −1 is the last. `A:B` keeps those from A up to B, without B; an end that
    is left out is the file's. A range may reach beyond the file, but must hold a frame. One number
    drops the axis.

    `--z` and `--t` keep all the channels. `--frame` counts the frames that those leave, whatever
    their axes. Unless it counts from the end, nothing after it is read.
    """

    example = "slice --frame 3 pan.gif out.png"
    takes_volumes = True
    frame = Indices(None, help="The frame, or the range of frames.")
    z = Indices(None, help="The slice, or the range of slices.")
    t = Indices(None, help="The time, or the range of times.")

    def check(self) -> None:
        super().check()
        if not self.given:
            raise UsageError("slice needs --frame N|A:B, --z N|A:B or --t N|A:B")

    @property
    def folds(self) -> bool:
        return any(span.is_one for span in self.given.values())

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        stack = image.stack
        for name, positions in self._positions(image):
            stack = stack and stack.with_axis(stack.axis(name).picked(positions))
        is_one = self.frame and self.frame.is_one
        return image._replace(stack=stack.alone() if stack and is_one else stack)

    def placed(self, image: Spec) -> Spec | None:
        stack, wanted = image.stack, self._positions(image)
        if not stack:
            return image
        for name, positions in wanted:
            axis = stack.axis(name)
            if axis.position not in positions:
                return None
            position = positions.index(axis.position)
            stack = stack.with_axis(axis.picked(positions)._replace(position=position))
        return image._replace(stack=stack.alone() if self.frame and self.frame.is_one else stack)

    def _positions(self, image: Spec) -> list[tuple[str, range]]:
        found = []
        for name, span in (("z", self.z), ("t", self.t)):
            if not span:
                continue
            length, own = image.length(name), image.stack.long_axes if image.stack else ""
            if not image.stack or (length == 1 and not range(1)[span.start : span.stop]):
                others = f"only {', '.join(own)}" if own else "so use --frame"
                raise ImageError(f"slice --{name}: the image has no such axis, {others}")
            if not (positions := range(length)[span.start : span.stop]):
                raise ImageError(
                    f"slice --{name} {span} keeps nothing; they are numbered 0 to {length - 1}"
                )
            found.append((name, positions))
        return found

    def kept(self, frames: Iterator[Item]) -> Iterator[Item]:
        if not self.frame:
            yield from frames
            return
        counter, is_empty = itertools.count(), True
        for _, frame in _within(self.frame, zip(counter, frames, strict=False)):
            is_empty = False
            yield frame
        if is_empty:
            count = next(counter) - 1
            raise ImageError(
                f"slice --frame {self.frame} keeps nothing of "
                f"{counted(count, 'frame')}; the first is 0, and the last {count - 1}"
            )


def _within(span: Span, frames: Iterator[tuple[int, Item]]) -> Iterator[tuple[int, Item]]:
    """Holds only as many frames as the span counts from the end."""
    start, stop = span
    if start < 0:
        last = deque(frames, maxlen=-start)
        end = last[-1][0] + 1 if last else 0
        end = end if stop is None else stop if stop > 0 else end + stop
        yield from (each for each in last if each[0] < end)
    elif stop is None or stop > 0:
        yield from itertools.islice(frames, start, stop)
    else:
        waiting: deque[tuple[int, Item]] = deque()
        for each in itertools.islice(frames, start, None):
            waiting.append(each)
            if len(waiting) > -stop:
                yield waiting.popleft()
