from collections.abc import Iterator

from clvision.core.errors import ImageError
from clvision.core.image import F32, U32, Spec
from clvision.core.launch import Run
from clvision.core.params import Choice
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.bits import bits_of
from clvision.ops.frames._fold import AcrossFrames, Fold

# The frames are brought together in one buffer of about this size, a band of rows at a time.
_STACK_BYTES = 1 << 26


class Project(AcrossFrames):
    """Combine all the frames into one.

    Each sample becomes the mean, the least, the greatest or the median of those at its place. The
    mean is f32, from an exact sum if the frames hold integers; the others keep the type. Of
    an even number of frames the median is the greater of the middle two.

    NaN makes the mean NaN, and the others pass over it. Alpha is that of the last frame. The
    median holds all the frames in memory, and the others only one.
    """

    example = "pyramid then resize --size 640x480 then project --method max scene.png out.png"
    folds = True
    method = Choice("mean", ("mean", "min", "max", "median"), help="How to combine them.")

    @property
    def averages(self) -> bool:
        return self.method == "mean"

    @property
    def holds_every_frame(self) -> bool:
        return self.method == "median"

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.converted(F32) if self.method == "mean" else image

    def combine(self, run: Run, colours: Iterator[View]) -> Iterator[View]:
        if self.method == "median":
            if frames := _held(run, colours):
                yield _median(run, frames)
            return
        fold, method = None, "sum" if self.method == "mean" else self.method
        for frame in colours:
            fold = fold or Fold(run, method, frame.spec, self.infer(frame.spec))
            fold.add(frame)
        if fold:
            yield fold.result(fold.count)


def _check_room(run: Run, frame: Spec, count: int) -> None:
    stack = min(count * frame.bytes, max(_STACK_BYTES, count * frame.row_bytes))
    subject = f"project --method median holds all {count} frames at once, which"
    run.check_room(subject, (count + 1) * frame.bytes + stack)


def _held(run: Run, colours: Iterator[View]) -> list[View]:
    frames = []
    for frame in colours:
        frames.append(frame)
        try:
            _check_room(run, frame.spec, len(frames))
        except ImageError:
            # The message is to name the budget that all of them need.
            count = len(frames)
            frames.clear()
            _check_room(run, frame.spec, count + sum(1 for _ in colours))
            raise
    return frames


def _median(run: Run, frames: list[View]) -> View:
    spec = frames[0].spec
    bits = bits_of(spec.type)
    count = bits if len(frames) <= bits.highest else U32
    kernel = run.kernel("frames/median.cl", "median", T=spec.type, KEY=bits, COUNT=count)
    rows = min(max(_STACK_BYTES // (spec.row_bytes * len(frames)), 1), spec.height)
    result, stack = run.image(spec), run.image(spec.sized(spec.width, rows), len(frames))
    for top in range(0, spec.height, rows):
        band = Rect(0, top, spec.width, min(rows, spec.height - top))
        for number, frame in enumerate(frames):
            run.copy(stack.frame(number).crop(band._replace(top=0)), frame.crop(band))
        kernel.over_vectors(result.samples, band.height, result.crop(band), stack)
    return result
