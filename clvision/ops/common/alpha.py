"""The ops with which the planner sets alpha aside, or weights colour by it."""

from __future__ import annotations

from clvision.core.image import F32, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Node, Op, Operands
from clvision.core.params import Given
from clvision.ops.common.meaning import with_range_of


class DropAlpha(PixelOp):
    alpha = Alpha.CHANNEL

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image._replace(channels=image.channels - 1, alpha=False)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("common/drop_alpha.cl", all_channels=True)


class AttachAlpha(PixelOp):
    """Gives colour the extra image's alpha. In another type, it keeps its opacity."""

    alpha = Alpha.CHANNEL
    operands = Operands("The image that has the alpha.", any_channels=True)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image._replace(channels=image.channels + 1, alpha=True)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        was, now = float(operands[0].opaque), float(result.opaque)
        rescale = {"RESCALE": (was, operands[0].type) != (now, result.type)}
        return PixelFunction("common/attach_alpha.cl", (was, now), rescale, all_channels=True)


class Premultiply(PixelOp):
    alpha = Alpha.CHANNEL

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(F32)._replace(alpha=False)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("common/premultiply.cl", (float(image.opaque),), all_channels=True)


class Unpremultiply(PixelOp):
    to: Given[Spec] = Given()
    opaque: Given[float] = Given()
    truncate: Given[bool] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return with_range_of(image, self.to)._replace(alpha=True)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        args = float(self.opaque), float(result.opaque)
        defines = {"TRUNCATE": self.truncate}
        return PixelFunction("common/unpremultiply.cl", args, defines, all_channels=True)


def weighted_by_alpha(op: Op, image: Node, *operands: Node) -> Node:
    """`op`, such that colour under transparent pixels does not bleed into the rest."""
    spec = image.spec
    changes: dict[str, object] = {"to": None}
    if "border_value" in op.given:
        *colour, alpha = spec.pixel(op.given["border_value"], "--border-value")
        changes["border_value"] = (*(value * alpha / spec.opaque for value in colour), alpha)
    filtered = image.then(Premultiply()).then(op.replace(**changes), *operands)
    to = spec.converted(op.given.get("to", spec.type))
    truncate = op.given.get("rounding") == "truncate"
    return filtered.then(Unpremultiply(to=to, opaque=spec.opaque, truncate=truncate))
