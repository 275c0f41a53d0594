"""The ops behind `--roi` and `--border undefined`."""

from __future__ import annotations

from clvision.core.image import Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Operands
from clvision.core.params import Given
from clvision.core.region import BorderSize, Rect


def _inside(rect: Rect, has_other: bool) -> PixelFunction:
    edges = rect.left, rect.top, rect.right, rect.bottom
    return PixelFunction("common/inside.cl", edges, {"HAS_OTHER": has_other}, position=True)


class Paste(PixelOp):
    """The extra image inside `region`, and this one elsewhere."""

    alpha = Alpha.CHANNEL
    operands = Operands("The image to take the region from.")
    region: Given[Rect] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        other = operands[0]
        kind = image.kind if image.kind is other.kind else Kind.PICTURE
        if {image.kind, other.kind} == {Kind.LABELS, Kind.CLASSES}:
            kind = Kind.CLASSES
        maximum = image.maximum if image.maximum == other.maximum else None
        return image._replace(kind=kind, maximum=maximum)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return _inside(self.region, has_other=True)


class Invalidate(PixelOp):
    """Shrinks the valid region, and writes 0 outside it."""

    alpha = Alpha.CHANNEL
    by: Given[BorderSize] = Given(BorderSize())

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.valid_in(image.valid_rect.shrunk(self.by))

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return _inside(result.valid_rect, has_other=False)
