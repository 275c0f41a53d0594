"""Which frames a step combines: those that differ only along some of their axes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Protocol

from clvision.core.axes import StackAxis
from clvision.core.calibration import lie_apart
from clvision.core.errors import ImageError
from clvision.core.image import Kind, Spec
from clvision.core.kinds import SequenceOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.view import View
from clvision.ops.common.alpha import AttachAlpha, DropAlpha
from clvision.ops.common.nodata import check_one_mark


class Combiner(Protocol):
    """Takes the colour of a group's frames."""

    def add(self, frame: View) -> None: ...

    def result(self) -> View:
        """Of the frames so far."""


class AcrossFrames(SequenceOp):
    """Combines the frames' colour; a result gets the alpha of the latest frame."""

    alpha = Alpha.CHANNEL

    def combiner(self, run: Run, frame: Spec) -> Combiner:
        raise NotImplementedError


class Group:
    def __init__(self, op: AcrossFrames, run: Run) -> None:
        self.op, self.run, self.count = op, run, 0
        self._combiner: Combiner | None = None
        self._whites: set[float] = set()
        self._spec: Spec | None = None
        self._alpha: View | None = None
        self._has_told_of_places = False

    def add(self, frame: View, number: int) -> None:
        if self._spec:
            self._check_match(self._spec, frame.spec, number)
        self._spec, self._alpha = frame.spec, frame if frame.spec.alpha else None
        self._whites.add(frame.spec.white)
        colour = self.run.apply(DropAlpha(), frame) if frame.spec.alpha else frame
        self._combiner = self._combiner or self.op.combiner(self.run, colour.spec)
        self._combiner.add(colour)
        self.count += 1

    def result(self, describe: Callable[[Spec], Spec] = lambda spec: spec) -> View:
        assert self._combiner and self._spec
        result = self._combiner.result()
        spec = describe(result.spec.in_place_of(self._spec))
        if len(self._whites) > 1:
            spec = spec.retyped(result.type)
        if self.op.averages:
            spec = spec._replace(kind=Kind.PICTURE)
        result = result._replace(spec=spec)
        return self.run.apply(AttachAlpha(), result, self._alpha) if self._alpha else result

    def _check_match(self, earlier: Spec, frame: Spec, number: int) -> None:
        before, now = (
            f"{spec} with alpha" if spec.alpha else f"{spec}" for spec in (earlier, frame)
        )
        if before != now:
            raise ImageError(
                f"{self.op.name} needs frames of one size and type, but frame {number} is {now} "
                f"and those before it are {before}; put `resize`, `gray` or `depth` first"
            )
        check_one_mark(self.op.name, earlier, frame, number)
        if not self._has_told_of_places and lie_apart(earlier, frame):
            self._has_told_of_places = True
            self.run.notice(f"{self.op.name} combines frames from different places on the map")


def key_of(frame: Spec, along: str) -> Hashable:
    """What the frames of one group share."""
    if not frame.stack:
        return (0,)
    others = (axis for axis in frame.stack.axes if axis.name not in along and axis.length > 1)
    return frame.stack.series, *sorted((axis.name, axis.position) for axis in others)


def without_axes(frame: Spec, names: str) -> Spec:
    stack = frame.stack
    for name in names:
        if stack and stack.axis(name).length > 1:
            stack = stack.with_axis(StackAxis(name))
    return frame._replace(stack=stack)


def folded(op: AcrossFrames, run: Run, frames: Iterator[View], along: str) -> Iterator[Group]:
    """Each group. Those along one axis come as soon as they are complete, and the rest last."""
    groups: dict[Hashable, Group] = {}
    incomplete = 0
    for number, frame in enumerate(frames):
        spec = frame.spec
        length = spec.length(along) if len(along) == 1 else 1
        if groups and length > 1 and not incomplete:
            yield from groups.values()
            groups = {}
        if (key := key_of(spec, along)) not in groups:
            groups[key], incomplete = Group(op, run), incomplete + 1
            run.check_room(f"the {len(groups)} results of {op.name}", len(groups) * spec.bytes)
        if spec.stack and length > 1 and spec.stack.axis(along).position < groups[key].count:
            raise ImageError(
                f"{op.name} would mix frames that lie at the same {along}, as tiles do; "
                "put it before the step that makes them"
            )
        groups[key].add(frame, number)
        incomplete -= groups[key].count == length
    yield from groups.values()
