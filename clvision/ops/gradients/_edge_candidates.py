"""Canny's candidates: the peaks of the gradient, marked weak or strong."""

from __future__ import annotations

import math
import struct

from clvision.core.border import Border
from clvision.core.image import S16, S32, U8, Kind, PixelType, Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run, Scalar, Struct
from clvision.core.params import Given
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import Bordered
from clvision.ops.common.stencil import stencil_shape
from clvision.ops.gradients._derivatives import SOBEL

STRONG = 2
# kernels/gradients/edge.h keeps a direction in this many bits below each strength.
_DIRECTION_BITS = 2


class EdgeCandidates(Bordered, WindowOp):
    """0 for no edge, 1 for a weak one, and STRONG."""

    name = "canny"
    gives = Kind.MASK
    size: Given[int] = Given()
    squared: Given[bool] = Given()
    thresholds: Given[tuple[float, float]] = Given()

    def border_size(self) -> BorderSize:
        return BorderSize.of(self.size // 2 + 1)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image.plane(U8)

    def _packing(self, image: PixelType) -> tuple[PixelType, bool]:
        """The type of a packed gradient, and whether its strength is a float's bits."""
        steepest = SOBEL[self.size].gain * (image.highest - image.lowest)
        most = 2 * (steepest**2 if self.squared else steepest) * 2**_DIRECTION_BITS
        return S16 if most < S16.highest else S32, most >= S32.highest

    def _packed(self, threshold: float, type: PixelType, as_float: bool) -> Scalar:
        strength = min(threshold * threshold if self.squared else threshold, 3e38)
        if as_float:
            return Scalar(type, struct.unpack("=i", struct.pack("=f", strength))[0])
        return Scalar(type, min(math.floor(strength) << _DIRECTION_BITS, type.highest))

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        type, as_float = self._packing(src.type)
        border, gradients = self.kernel_border(src.spec), run.image(src.spec.retyped(type))
        source = "gradients/edge_gradient.cl"
        SOBEL[self.size].launch(
            run, source, gradients, src, border, L2=self.squared, AS_FLOAT=as_float
        )
        if src.channels > 1:
            each_channel, gradients = gradients, run.image(src.spec.plane(type))
            run.kernel(
                "gradients/edge_strongest.cl", "strongest", T=type, CHANNELS=src.channels, ROWS=2
            ).over_vectors(dst.width, dst.height, gradients, each_channel)
        # Only an image that wraps round has gradients beyond its edge.
        beyond = border if border.mode == "wrap" else Border("constant")
        thresholds = Struct(tuple(self._packed(value, type, as_float) for value in self.thresholds))
        shape = stencil_shape(run, dst, gradients, 1)
        run.kernel(
            "gradients/edge_ridges.cl", "stencil", OUT=U8, RADIUS_X=1, RADIUS_Y=1, **shape
        ).over_vectors(dst.width, dst.height, dst, gradients, beyond, thresholds)
