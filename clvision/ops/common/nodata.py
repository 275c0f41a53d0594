"""The ops with which missing pixels are set aside, and marked again afterwards."""

from __future__ import annotations

import math
from collections.abc import Sequence

from clvision.core.errors import ImageError
from clvision.core.image import F32, U32, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp, ViewOp
from clvision.core.launch import Scalar
from clvision.core.op import Alpha, Operands
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.ops.common.meaning import with_range_of


class SetAside(PixelOp):
    """The values as f32, with `otherwise` for nodata."""

    name = "nodata"
    alpha = Alpha.CHANNEL
    otherwise: Given[float] = Given(math.nan)
    as_weight: Given[bool] = Given(False)
    """Whether the other samples become 1."""

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.converted(F32)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        assert image.nodata is not None
        args = PerChannel(image.type, (image.nodata,)), float(self.otherwise)
        return PixelFunction("common/nodata_aside.cl", args, {"WEIGHT": self.as_weight})


VALUES, WEIGHTS, AS_NAN = SetAside(otherwise=0), SetAside(otherwise=0, as_weight=True), SetAside()


class Unmarked(ViewOp):
    """Nodata as an ordinary value, so that no op that a step applies within itself heeds it."""

    name = "nodata"
    takes_volumes = True
    alpha = Alpha.CHANNEL

    def nodata(self, image: Spec) -> float | None:
        return None

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [box]


class Normalized(PixelOp):
    """A filtered image over its filtered weights, with the values' meaning that `to` has."""

    name = "nodata"
    alpha = Alpha.CHANNEL
    operands = Operands("The weights.")
    to: Given[Spec] = Given()
    truncate: Given[bool] = Given(False)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return with_range_of(image, self.to)._replace(kind=self.to.kind)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("common/nodata_divide.cl", (int(self.truncate),))


class Marked(PixelOp):
    """Puts `value` where the extra image's weight is below a half."""

    name = "nodata"
    alpha = Alpha.CHANNEL
    operands = Operands("The weights.", any_channels=True)
    value: Given[float] = Given()
    is_nodata: Given[bool] = Given(True)
    moves_others: Given[bool] = Given(True)
    """Whether other samples that have the value of nodata move by one, as in GDAL."""
    any_channel: Given[bool] = Given(False)

    def nodata(self, image: Spec) -> float | None:
        return self.value if self.is_nodata else None

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        type, beside = image.type, self.value
        moves_others = self.is_nodata and self.moves_others
        if moves_others and type.is_float:
            beside = beside * (1 - 2**-23) or 2**-126
        elif moves_others:
            beside += 1 if beside < image.white else -1
        defines = {"ANY_CHANNEL": self.any_channel or operands[0].channels != image.channels}
        args = Scalar(type, self.value), Scalar(type, beside)
        return PixelFunction("common/nodata_restore.cl", args, defines, all_channels=True)


def nodata_for(result: Spec, image: Spec) -> float:
    """The mark for a result of `image`. In another type, its values may well include the old."""
    type, old = result.type, image.nodata
    assert old is not None
    if type is image.type or (old < 0 and type.holds(old)):
        return old
    if type is U32:
        return type.highest  # since sums and squared distances are often 0
    return math.nan if type.is_float else type.lowest


def have_one_mark(first: Spec, second: Spec) -> bool:
    marks = first.nodata, second.nodata
    return marks[0] == marks[1] or all(mark is not None and math.isnan(mark) for mark in marks)


def check_one_mark(step: str, earlier: Spec, frame: Spec, number: int) -> None:
    """For a step that combines frames."""
    if not have_one_mark(earlier, frame):
        before, now = ("none" if s.nodata is None else f"{s.nodata:g}" for s in (earlier, frame))
        advice = "; --nodata gives them all one" if "none" in (before, now) else ""
        raise ImageError(
            f"{step} needs frames with one value for nodata, but frame {number} has {now} and "
            f"those before it have {before}{advice}"
        )
