"""The ops behind `--roi` and `--border undefined`."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.image import Kind, Spec
from clvision.core.kinds import MappedOp, PixelFunction, PixelOp
from clvision.core.launch import Run
from clvision.core.op import Alpha, Operands
from clvision.core.params import Given
from clvision.core.region import BorderSize, Rect
from clvision.core.view import View


class Paste(MappedOp):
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

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [box, box.intersection(self.region)]

    def full_rows(self, image: Spec) -> bool:
        return False

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        run.copy(dst, src)
        if (inside := dst.box.intersection(self.region)).empty:
            return
        other = operands[0].part(inside)
        if other.channels < dst.channels:
            spec = other.spec._replace(channels=dst.channels)
            other = other._replace(spec=spec, strides=other.strides._replace(channel=0))
        run.copy(dst.part(inside), other)


class Invalidate(PixelOp):
    """Shrinks the valid region, and writes 0 outside it."""

    alpha = Alpha.CHANNEL
    by: Given[BorderSize] = Given(BorderSize())

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.valid_in(image.valid_rect.shrunk(self.by))

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        valid = result.valid_rect
        edges = valid.left, valid.top, valid.right, valid.bottom
        return PixelFunction("common/inside.cl", edges, position=True)
