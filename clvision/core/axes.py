"""The axes of an image beyond x and y, and a frame's place on them."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from clvision.core.description import Pair, Scale


class Display(NamedTuple):
    """How a viewer is to show one channel. Only `colorize` applies it."""

    lut: bytes | None = None
    """256 reds, then 256 greens, then 256 blues."""
    range: Pair | None = None
    """The values that get the first and the last of those colours."""

    @classmethod
    def ramp(cls, colour: Sequence[int], range_: Pair | None = None) -> Display:
        """From black to an RGB colour."""
        lut = bytes((part * level + 127) // 255 for part in colour[:3] for level in range(256))
        return cls(lut, range_)

    @property
    def brightest(self) -> tuple[int, ...] | None:
        return tuple(self.lut[255::256]) if self.lut else None


class StackAxis(NamedTuple):
    """An axis along which a file's frames lie: c (channels as planes), z or t."""

    name: str
    length: int = 1
    scale: Scale | None = None
    labels: tuple[str, ...] = ()
    """A name for each channel."""
    displays: tuple[Display, ...] = ()
    """One for each channel."""
    position: int = 0
    """Of the frame that is described."""

    def picked(self, positions: Sequence[int]) -> StackAxis:
        """With only these positions, at the first of them."""
        if self.length == len(positions) == 1:
            return self
        has_labels = self.labels and len(self.labels) > max(positions)
        return StackAxis(
            self.name,
            len(positions),
            self.scale and self.scale.starting_at(positions[0]),
            tuple(self.labels[n] for n in positions) if has_labels else (),
            tuple(self.displays[n] for n in positions) if self.displays else (),
        )


class Stack(NamedTuple):
    """How a file arranges its frames, and where one of them lies."""

    style: str
    """How TIFF is to store it: imagej, ome, or bands (the samples of one page)."""
    axes: tuple[StackAxis, ...]
    """c, z and t, in any order. The first changes from each frame to the next."""
    display: str | None = None
    """How ImageJ shows the channels."""
    series: int = 0
    """Which of its file's images the frame belongs to."""
    name: str = ""
    """Of that image."""

    @classmethod
    def of(cls, style: str, *axes: StackAxis) -> Stack:
        """With a length of 1 for those of c, z and t that are not given."""
        given = {axis.name for axis in axes}
        return cls(style, (*axes, *(StackAxis(name) for name in "czt" if name not in given)))

    @property
    def count(self) -> int:  # type: ignore[override]
        """Of frames."""
        return math.prod(axis.length for axis in self.axes)

    @property
    def number(self) -> int:
        """Of this frame among them."""
        number = 0
        for axis in reversed(self.axes):
            number = number * axis.length + axis.position
        return number

    @property
    def long_axes(self) -> str:
        """The names of those with several positions, the slowest first."""
        return "".join(axis.name for axis in reversed(self.axes) if axis.length > 1)

    def axis(self, name: str) -> StackAxis:
        return next(axis for axis in self.axes if axis.name == name)

    def at(self, number: int) -> Stack:
        """As its frame of that number has it."""
        axes = []
        for axis in self.axes:
            number, position = divmod(number, axis.length)
            axes.append(axis._replace(position=position))
        return self._replace(axes=tuple(axes))

    def with_axis(self, axis: StackAxis) -> Stack:
        return self._replace(axes=tuple(axis if a.name == axis.name else a for a in self.axes))

    def changed(self, name: str, **fields: Any) -> Stack:
        return self.with_axis(self.axis(name)._replace(**fields))

    def with_fastest(self, name: str) -> Stack:
        return self._replace(axes=tuple(sorted(self.axes, key=lambda axis: axis.name != name)))

    def alone(self) -> Stack:
        """Of this frame without the others."""
        return self._replace(axes=tuple(axis.picked([axis.position]) for axis in self.axes))

    def key(self, along: Collection[str]) -> tuple[int, ...]:
        """What the frames share that differ only along these axes."""
        return self.series, *(axis.position for axis in self.axes if axis.name not in along)


def joined(frames: Sequence[Stack]) -> Stack:
    """The axes that these frames fill, which steps may have left out or repeated.

    Frames that fill none lie along z, and several whole stacks along t.
    """
    first, axes = frames[0], []
    places = [[frame.axis(axis.name).position for frame in frames] for axis in first.axes]
    for axis, positions in zip(first.axes, places, strict=True):
        axes.append(axis.picked(sorted(set(positions))))
    stack = first._replace(axes=tuple(axes))
    order = list(zip(*reversed(places), strict=True))
    repeats = len(frames) // stack.count
    if order == sorted(set(order)) * repeats and len(frames) == repeats * stack.count:
        if repeats == 1:
            return stack
        if stack.count > 1 and "t" not in stack.long_axes[1:]:
            time = stack.axis("t")._replace(length=repeats * stack.axis("t").length)
            return stack._replace(axes=(*(axis for axis in axes if axis.name != "t"), time))
    axes = [StackAxis(a.name, len(frames) if a.name == "z" else 1, a.scale) for a in first.axes]
    return first._replace(axes=tuple(axes), display=None)
