"""The ops that lay one picture over another, or mask it by another."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.image import Kind, Spec
from clvision.core.kinds import MappedOp, PixelFunction, PixelOp
from clvision.core.launch import Run, Scalar
from clvision.core.op import Alpha, Op, Operands
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.placing import Placing

# In the order of the numbers in kernels/layout/composite.inc.
MODES = ("over", "multiply", "screen", "add", "darken", "lighten")


class _Compositing(Op):
    alpha = Alpha.CHANNEL
    operands = Operands("The picture on top.", any_size=True, any_channels=True)
    mode: Given[str] = Given("over")
    opacity: Given[float] = Given(1.0)

    def arguments(self, base: Spec, top: Spec) -> tuple[int | float, ...]:
        scales = base.white, base.opaque, top.white, top.opaque, self.opacity
        return MODES.index(self.mode), *map(float, scales)


class Composite(_Compositing, PixelOp):
    """For two pictures of one size."""

    name = "overlay"

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction(
            "layout/overlay.cl", self.arguments(image, *operands), all_channels=True
        )


class CompositePart(Placing, _Compositing, MappedOp):
    """Copies the base, and computes only the pixels that the other picture covers."""

    name = "overlay"

    def _area(self, base: Spec, top: Spec) -> Rect:
        return self.place(top.width, top.height, base.rect)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        area = self._area(image, *operands)
        return [box, box.moved(-area.left, -area.top)]

    def full_rows(self, image: Spec) -> bool:
        return False

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        [top] = operands
        run.copy(dst, src)
        area = self._area(src.image, top.image)
        if (covered := dst.box.intersection(area)).empty:
            return
        kernel = run.kernel(
            "layout/overlay_part.cl",
            "overlay_part",
            T=dst.type,
            CHANNELS=dst.channels,
            T2=top.type,
            CHANNELS2=top.channels,
            LANES=run.target.wide_lanes,
            ROWS=run.target.copy_rows,
        )
        views = dst.part(covered), top.part(covered.moved(-area.left, -area.top))
        args = self.arguments(dst.spec, top.spec)
        kernel.over_vectors(covered.width, covered.height, *views, *args)


class MaskAlpha(PixelOp):
    """Multiplies the image's alpha, if it has any, by the last channel of the extra image."""

    name = "mask"
    alpha = Alpha.CHANNEL
    operands = Operands("The mask.", any_channels=True)
    opacity: Given[float] = Given(1.0)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        channels = image.channels + image.channels % 2
        return image._replace(channels=channels, alpha=True, kind=Kind.PICTURE)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        [mask] = operands
        full = mask.opaque if mask.alpha else mask.white
        args = Scalar(image.type, image.opaque), float(full), float(self.opacity)
        return PixelFunction("layout/mask.cl", args, all_channels=True)
