"""The per-pixel parts of comparing two images."""

from __future__ import annotations

import math

from clvision.core.errors import ImageError
from clvision.core.image import ALL_TYPES, F32, S16, S32, U8, U16, U32, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.op import Alpha, Operands
from clvision.core.params import Given


def comparable_form(first: Spec, second: Spec) -> Spec:
    """The type and channels that hold both images."""
    colours = {spec.channels - spec.alpha for spec in (first, second)}
    alpha = first.alpha or second.alpha
    if (len(colours) > 1 and 1 not in colours) or max(colours) + alpha > 4:
        raise ImageError(
            f"compare cannot pair the channels of {first} with those of {second}; "
            "pick some with `channel`"
        )
    types = first.type, second.type
    lowest, highest = min(t.lowest for t in types), max(t.highest for t in types)
    type = next(t for t in ALL_TYPES if t.lowest <= lowest and highest <= t.highest)
    if type is F32 and F32 not in types:
        raise ImageError(f"no type holds both {types[0]} and {types[1]}; convert one with `depth`")
    return first._replace(type=type, channels=max(colours) + alpha, alpha=alpha)


class InForm(PixelOp):
    """The same picture with the type and channels of `form`."""

    alpha = Alpha.CHANNEL
    form: Given[Spec] = Given()
    opaque: Given[float] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        form = self.form
        return image._replace(type=form.type, channels=form.channels, alpha=form.alpha)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        defines = {"COLOURS": result.channels - result.alpha, "HAS_ALPHA": image.alpha}
        opaque = PerChannel(result.type, (self.opaque,))
        return PixelFunction("statistics/alike.cl", (opaque,), defines, all_channels=True)


class AbsoluteDifference(PixelOp):
    alpha = Alpha.CHANNEL
    operands = Operands("An image of the same type and channels.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped({S16: U16, S32: U32}.get(image.type, image.type))

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("statistics/distance.cl")


class Exceeds(PixelOp):
    alpha = Alpha.CHANNEL
    limit: Given[float] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.plane(U8)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        type = image.type
        limit = self.limit if type.is_float else min(math.floor(self.limit), type.highest)
        args = (PerChannel(type, (limit,)),)
        return PixelFunction("statistics/exceeds.cl", args, all_channels=True)


class Highlight(PixelOp):
    operands = Operands("Not 0 where the RGB picture is to be marked.")

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("statistics/highlight.cl", all_channels=True)
