"""Thresholds whose level follows the window round each pixel."""

from __future__ import annotations

import math

from clvision.core.errors import ImageError
from clvision.core.image import F32, FILTER_TYPES, S32, U8, U16, U32, U64, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp, WindowOp
from clvision.core.launch import Run
from clvision.core.op import Node, Operands
from clvision.core.params import REQUIRED, Given, Size
from clvision.core.region import BorderSize
from clvision.core.sizes import ceil_div, round_up
from clvision.core.view import View
from clvision.ops.arithmetic.expr import Expr
from clvision.ops.common.options import Bordered
from clvision.ops.filters.box import Box
from clvision.ops.threshold._fixed import Masking

_SOURCE = "threshold/sauvola.cl"
# Beyond any difference between two 16-bit samples.
_LARGEST_OFFSET = 1 << 17


class AboveLocal(Masking, PixelOp):
    name = "threshold"
    types = FILTER_TYPES
    operands = Operands("The local mean.")
    offset: Given[float] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        rounded = max(-_LARGEST_OFFSET, min(math.ceil(self.offset), _LARGEST_OFFSET))
        offset = (
            PerChannel(F32, (self.offset,)) if image.type is F32 else PerChannel(S32, (rounded,))
        )
        return PixelFunction("threshold/above_local.cl", (offset, *self.outcome_arguments()))


class _AboveSauvola(Masking, PixelOp):
    name = "threshold"
    operands = Operands("The local mean, and that of the squares.", least=2, most=2)
    k: Given[float] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        args = float(self.k), 2 / image.white, *self.outcome_arguments()
        return PixelFunction("threshold/above_sauvola.cl", args)


class Sauvola(Masking, Bordered, WindowOp):
    name = "threshold --adaptive sauvola"
    size: Size[tuple[int, int]] = Size(REQUIRED, help="")
    k: Given[float] = Given()

    def border_size(self) -> BorderSize:
        return BorderSize.of_window(*self.size)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if image.type not in (U8, U16):
            raise ImageError(
                f"{self.name} takes u8 or u16, not {image.type}; put `normalize --to u16` before it"
            )
        self.check_border_value(image)
        return super().infer(image)

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        self.infer(image.spec)
        outside = self.kernel_border(image.spec).values

        def mean_of(formula: str, power: int) -> Node:
            value = tuple(each**power for each in outside) or None
            return image.then(Expr(formula=formula, to=F32)).then(
                Box.like(self, border_value=value)
            )

        return image.then(_AboveSauvola.like(self), mean_of("v", 1), mean_of("v * v", 2))

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        width, height = self.size
        # The squares are summed about the mean, which is at most half the range from them.
        fits = width * height * (src.type.highest / 2 + 1) ** 2 < 1 << 31
        sum, lanes = U32 if fits and src.type is U8 else U64, run.target.wide_lanes
        band_height = max(
            ceil_div(src.height, 2 * run.target.cores) if run.target.sweeps_bands else 32, height
        )
        bands = ceil_div(src.height, band_height)
        columns = Spec(src.width, bands if run.target.sweeps_bands else src.height, 1, sum)
        passed, failed = self.outcomes()
        args = (
            *(dst, src, run.image(columns), run.image(columns)),
            *(self.kernel_border(src.spec), *self.border_size(), band_height),
            *(float(self.k), 2 / src.spec.white, passed, failed),
        )
        kernel = run.kernel(_SOURCE, "down_columns", T=src.type, SUM=sum, LANES=lanes)
        kernel.over_vectors(src.width, bands, *args)
        if not run.target.sweeps_bands:
            length = round_up(max(width, 16), lanes)
            kernel = run.kernel(_SOURCE, "along_rows", T=src.type, SUM=sum, LANES=lanes)
            kernel.over_pixels(ceil_div(src.width, length), src.height, *args, length)
