import itertools
from collections.abc import Iterator
from functools import partial

from clvision.core.errors import ImageError
from clvision.core.image import F32, S32, U32, Spec
from clvision.core.launch import Run
from clvision.core.params import Choice
from clvision.core.view import View
from clvision.ops.frames._groups import AcrossFrames, Combiner, Group, folded, without_axes
from clvision.ops.frames._projections import (
    Deviation,
    FloatsOfValid,
    Folded,
    FoldedIntegersOfValid,
    Median,
)


class Project(AcrossFrames):
    """Combine the frames into one, or a stack's frames along one axis.

    Without `--axis` every axis is folded but the channels, unless they are the only one. Each
    series of a file has a result of its own.

    The mean is f32, from an exact sum if the frames hold integers. `sum` is exact, as u32 or s32,
    or is f32. `stddev` is the population's (divided by N), as f32. The others keep the type. Of an
    even number of frames the median is the greater of the middle two.

    NaN makes the mean, the sum and `stddev` NaN, and the others pass over it. Nodata is left out.
    Alpha is that of the last frame. The median holds all the frames in memory, and the others
    only the results.
    """

    example = "pyramid then resize --size 640x480 then project --method max scene.png out.png"
    takes_volumes = True
    folds = True
    method = Choice(
        "mean", ("mean", "min", "max", "median", "sum", "stddev"), help="How to combine them."
    )
    axis = Choice(None, ("z", "t", "c"), help="Fold only this axis: depth, time or channels.")

    @property
    def averages(self) -> bool:
        return self.method in ("mean", "sum", "stddev")

    @property
    def holds_every_frame(self) -> bool:
        return self.method == "median"

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if self._folds_samples(image):
            image = image._replace(channels=1, alpha=False, colour=None)
        return self._described(self._along(image), self._typed(image))

    def _typed(self, image: Spec) -> Spec:
        if self.method == "sum":
            return image.retyped(
                F32 if image.type.is_float else S32 if image.type.is_signed else U32
            )
        return image.converted(F32) if self.averages else image

    def _described(self, along: str, result: Spec) -> Spec:
        result = without_axes(result, along)
        return result.without_display_ranges() if self.method in ("sum", "stddev") else result

    def _folds_samples(self, image: Spec) -> bool:
        """Whether the channels to fold are interleaved."""
        return self.axis == "c" and image.length("c") == 1

    def _along(self, image: Spec) -> str:
        own = image.stack.long_axes if image.stack else ""
        if not self.axis:
            return "c" if own == "c" else "zt"
        # Frames that say nothing of their axes may be either.
        if own and self.axis not in own and not self._folds_samples(image):
            raise ImageError(
                f"project --axis {self.axis}: the image has no such axis, only {', '.join(own)}"
            )
        return self.axis

    def combiner(self, run: Run, frame: Spec) -> Combiner:
        result, along = self._typed(frame), self._along(frame)
        groups = _groups_at_once(frame, along)
        if frame.nodata is not None:
            if self.method in ("sum", "min", "max") and not frame.type.is_float:
                return FoldedIntegersOfValid(run, self.method, frame, result)
            return FloatsOfValid(run, self.method, frame, result, groups)
        if self.method == "median":
            return Median(run, groups)
        if self.method == "stddev":
            return Deviation(run, frame, result)
        return Folded(run, self.method, frame, result)

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[View]:
        if not (ahead := list(itertools.islice(frames, 1))):
            return
        first = ahead[0].spec
        along = self._along(first)
        if self._folds_samples(first):
            yield from map(partial(self._of_samples, run), _then(ahead, frames))
            return
        if along == "c" and not self.axis:
            # Several such pictures, as of --sequence, have another axis than the channels.
            run.check_room("all of the picture's channels", first.length("c") * first.bytes)
            ahead += itertools.islice(frames, first.length("c"))
            stacks = first.stack, ahead[-1].spec.stack
            is_one = len(ahead) <= first.length("c") or len({s and s.series for s in stacks}) > 1
            along = "c" if is_one else "zt"
        for group in folded(self, run, _then(ahead, frames), along):
            yield group.result(partial(self._described, along))

    def _of_samples(self, run: Run, frame: View) -> View:
        group = Group(self, run)
        for number in range(frame.channels - frame.spec.alpha):
            channel = run.pack(frame.channel(number))
            group.add(channel._replace(spec=channel.spec._replace(colour=None)), number)
        return group.result(partial(self._described, ""))


def _then(first: list[View], rest: Iterator[View]) -> Iterator[View]:
    """Lets go of each of the first as it is taken."""
    while first:
        yield first.pop(0)
    yield from rest


def _groups_at_once(frame: Spec, along: str) -> int:
    """Those along the axes that change faster than the slowest one to be folded."""
    count = faster = 1
    for axis in frame.stack.axes if frame.stack else ():
        if axis.name not in along:
            faster *= axis.length
        elif axis.length > 1:
            count = faster
    return count
