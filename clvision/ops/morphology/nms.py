from __future__ import annotations

import math
from functools import cached_property, partial

from clvision.core.border import Border
from clvision.core.errors import UsageError
from clvision.core.image import Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp, WindowOp
from clvision.core.launch import Run
from clvision.core.op import Node, Operands
from clvision.core.params import Given
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import BORDER_MODES, Bordered, border_option
from clvision.ops.common.window import Sized, Window, box
from clvision.ops.morphology._volume import VolumeExtreme, mirrored
from clvision.ops.morphology.dilate import Dilate

_STENCIL_RADIUS = 2


class Nms(Bordered, Sized, WindowOp):
    """Keep local maxima, and suppress the rest.

    A sample stays if it is at least as high as those before it in the window, in raster order, and
    higher than those after it; so of two equal neighbours the later stays. Others become 0, or the
    lowest value of a signed integer type. NaN stays, and suppresses nothing. Where the mask is
    not zero, samples likewise stay and suppress nothing.

    The default border repeats the last row and column after themselves, so they hold no maximum;
    with `--border ignore` they can.
    """

    example = "gaussian --sigma 4 then nms --size 21 then dilate --radius 2 cells.png out.png"
    operands = Operands("The pixels to leave alone.", least=0, as_paths=False, option="mask")
    takes_volumes = True
    border = border_option("replicate", (*BORDER_MODES, "ignore"))

    def check(self) -> None:
        super().check()
        if not all(side % 2 for side in self.window_sides):
            given, odd = ("x".join(str(side | bit) for side in self.size) for bit in (0, 1))
            raise UsageError(f"nms needs an odd size, not {given}; try {odd}")

    def border_size(self) -> BorderSize:
        return BorderSize.of_window(*self.window_size)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        is_small = 0 < max(self.border_size()) <= _STENCIL_RADIUS
        return None if is_small and not operands else self.compose_volume(image, *operands)

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        if max(self.window_sides[: len(image.spec.sides)]) == 1:
            return image
        rivals = image.then(WithoutMasked(), *operands) if operands else image
        return image.then(Suppress(), *self.highest_around(rivals), *operands)

    def highest_around(self, image: Node) -> list[Node]:
        """The highest value before each pixel in its window, in raster order, and that after it."""
        before = _before(reach := self.border_size())
        if not image.spec.slice_height:
            rule = {"border": self.border, "border_value": self.given.get("border_value")}
            parts = before, before.mirrored()
            return [image.then(HighestOf.with_values({**rule, "part": part})) for part in parts]
        self.check_sides(self.window_sides)
        every = {box(reach): range(-(self.window_sides[2] // 2), 0), before: range(1)}
        layers = {window: slices for window, slices in every.items() if window.chords and slices}
        highest = partial(VolumeExtreme, step=self, outside=self.kernel_border(image.spec))
        return [
            image.then(highest(layers=each, largest=True)) for each in (layers, mirrored(layers))
        ]

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image

    def kernel_border(self, image: Spec) -> Border:
        return _losing(image) if self.border == "ignore" else super().kernel_border(image)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        reach = self.border_size()
        run.kernel(
            "morphology/nms_stencil.cl",
            "stencil",
            T=src.type,
            OUT=src.type,
            CHANNELS=src.channels,
            RADIUS_X=reach.left,
            RADIUS_Y=reach.top,
            ROWS=4,
        ).over_vectors(dst.samples, dst.height, dst, src, self.kernel_border(src.spec))


def _loser(image: Spec) -> float:
    """It suppresses nothing, but for the lowest value, which then stays what it was."""
    return math.nan if image.type.is_float else image.type.lowest


def _losing(image: Spec) -> Border:
    return Border("constant", (_loser(image),) * image.channels, image.type)


def _before(reach: BorderSize) -> Window:
    *above, own_row = box(reach).chords[: reach.top + 1]
    return Window(
        reach, (*above, own_row._replace(length=reach.left)) if reach.left else tuple(above)
    )


class HighestOf(Dilate):
    """The highest value in `part` of the window."""

    part: Given[Window] = Given()

    @cached_property
    def footprint(self) -> Window:
        return self.part

    def kernel_border(self, image: Spec) -> Border:
        return _losing(image) if self.border == "ignore" else super().kernel_border(image)


class WithoutMasked(PixelOp):
    operands = Operands("The mask.")

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("morphology/nms_mask.cl", (PerChannel(image.type, (_loser(image),)),))


class Suppress(PixelOp):
    operands = Operands("The highest before, the highest after, and any mask.", least=2, most=3)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("morphology/nms_suppress.cl", defines={"MASKED": len(operands) > 2})
