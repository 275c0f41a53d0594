from collections.abc import Hashable, Iterator

from clvision.core.errors import ImageError
from clvision.core.image import F32, S32, U32, Spec
from clvision.core.launch import Run
from clvision.core.params import Choice, Integer, Number, Type
from clvision.core.view import View
from clvision.ops.common.options import Rounded
from clvision.ops.frames._fold import Fold
from clvision.ops.frames._groups import AcrossFrames, Combiner, Group, key_of


class Accumulate(Rounded, AcrossFrames):
    """Keep a running sum or a running average, and give it after each frame.

    `sum` adds the frames, and `squared` adds their squares, each shifted right by `--shift`.
    Sums of integers are exact, and one that the result's type cannot hold is refused.

    `weighted` is a running background. It begins as the first frame, and moves towards each later
    one by `--weight` of the difference. It is kept in f32 and only the result is rounded; with
    `--rounding truncate` the average itself is cut to an integer after each frame.

    NaN stays in a sample's sum or average from then on. Alpha is that of the latest frame.
    Each channel of a stack has a sum of its own.
    """

    example = (
        "pyramid then resize --size 640x480 "
        "then accumulate --method weighted --weight 0.5 scene.png out.tif"
    )
    averages = True
    method = Choice("sum", ("sum", "squared", "weighted"), help="What to keep.")
    weight = Number(0.05, low=0, high=1, help="The newest frame's share of a weighted average.")
    shift = Integer(0, high=63, help="Divide each square by 2^N, rounding down.")
    to = Type(
        None,
        help="The result's type. Default: the frames' for `weighted`, else u32, s32 if signed, "
        "or f32.",
    )

    def check(self) -> None:
        super().check()
        reason = f"with --method {self.method}"
        if self.method != "weighted":
            self.refuse("weight", "rounding", reason=reason)
        if self.method != "squared":
            self.refuse("shift", reason=reason)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        type = image.type
        if self.method == "weighted":
            return image.converted(self.to or type)
        if type.is_float and self.to not in (None, F32):
            raise ImageError(f"accumulate sums f32 as f32; put `depth --to {self.to}` after it")
        signed = type.is_signed and self.method == "sum"
        return image.retyped(self.to or (F32 if type.is_float else S32 if signed else U32))

    def combiner(self, run: Run, frame: Spec) -> Combiner:
        return _Running(
            self, Fold(run, self.method, frame, self.infer(frame)._replace(nodata=None))
        )

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[View]:
        groups: dict[Hashable, Group] = {}
        for number, frame in enumerate(frames):
            is_picture = frame.spec.stack and frame.spec.stack.long_axes == "c"
            if is_picture and number == 0:
                run.notice("accumulate keeps channels apart; `project --axis c` combines them")
            group = groups.setdefault(key_of(frame.spec, "zt"), Group(self, run))
            group.add(frame, number)
            yield group.result()


class _Running:
    def __init__(self, op: Accumulate, fold: Fold) -> None:
        self.op, self.fold = op, fold

    def add(self, frame: View) -> None:
        truncate = self.op.truncates and not frame.type.is_float
        self.fold.add(frame, shift=self.op.shift, weight=self.op.weight, truncate=truncate)

    def result(self) -> View:
        result = self.fold.result()
        if self.op.method != "weighted" and self.fold.overflowed():
            way_out = "a larger --shift" if result.type.is_float else "--to f32"
            raise ImageError(
                f"accumulate: at frame {self.fold.count - 1} a sum no longer fits in "
                f"{'61 bits' if result.type.is_float else result.type}; give {way_out}"
            )
        return result
