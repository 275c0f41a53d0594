"""Ops that keep values true to an image's white."""

from __future__ import annotations

from clvision.core.image import F32, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Given


class ClampToWhite(PixelOp):
    """Saturates at a stated maximum, as arithmetic does at the type's."""

    alpha = Alpha.CHANNEL

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        white = PerChannel(image.type, (image.white,))
        return PixelFunction(
            "arithmetic/extreme.cl", (white,), {"EXTREME": "MIN", "T2": image.type}
        )


class WithWhite(PixelOp):
    """The same picture in f32 whose white is another."""

    white: Given[int] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image._replace(maximum=None if self.white == 1 else self.white)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("common/with_white.cl", (float(image.white), float(self.white)))


def with_white_at_one(op: Op, image: Node) -> Node | None:
    """`op`, which takes 1 as the white of f32, on f32 that has another; else None."""
    if image.spec.type is not F32 or not image.spec.maximum:
        return None
    return image.then(WithWhite(white=1)).then(op).then(WithWhite(white=image.spec.maximum))
