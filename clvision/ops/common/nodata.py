"""The ops with which missing pixels are set aside, and marked again afterwards."""

from __future__ import annotations

import math

from clvision.core.image import F32, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.launch import Scalar
from clvision.core.op import Alpha, Operands
from clvision.core.params import Given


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


class Normalized(PixelOp):
    """A filtered image over its filtered weights, with the values' meaning that `to` has."""

    name = "nodata"
    alpha = Alpha.CHANNEL
    operands = Operands("The weights.")
    to: Given[Spec] = Given()
    truncate: Given[bool] = Given(False)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        to = self.to
        return image._replace(
            type=to.type, maximum=to.maximum, white_is_unknown=to.white_is_unknown, kind=to.kind
        )

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("common/nodata_divide.cl", (int(self.truncate),))


class Marked(PixelOp):
    """Puts `value` where the extra image's weight is below a half."""

    name = "nodata"
    alpha = Alpha.CHANNEL
    operands = Operands("The weights.", any_channels=True)
    value: Given[float] = Given()
    is_nodata: Given[bool] = Given(True)
    """If so, other samples that have the value move by one, as in GDAL."""
    any_channel: Given[bool] = Given(False)

    def nodata(self, image: Spec) -> float | None:
        return self.value if self.is_nodata else None

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        type, beside = image.type, self.value
        if self.is_nodata and type.is_float:
            beside = beside * (1 - 2**-23) or 2**-126
        elif self.is_nodata:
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
    return math.nan if type.is_float else type.lowest
