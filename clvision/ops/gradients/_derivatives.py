"""What the derivative filters share: their weights, options and kernel."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.image import F32, FILTER_TYPES, S16, S32, U8, Kind, PixelType, Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Define, Run
from clvision.core.params import Choice, Integer, Type
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import Bordered
from clvision.ops.common.stencil import stencil_shape, sum_types


class Operator(NamedTuple):
    """The weights along a derivative's own axis, and along the other."""

    derive: tuple[int, ...]
    smooth: tuple[int, ...]

    @property
    def radius(self) -> int:
        return len(self.derive) // 2

    @property
    def gain(self) -> int:
        """The largest derivative of an image from 0 to 1."""
        return sum(map(abs, self.derive)) // 2 * sum(self.smooth)

    def signed_type(self, image: PixelType, terms: int = 1) -> PixelType:
        """The smallest type that holds the sum of `terms` derivatives."""
        if image.is_float:
            return F32
        return S16 if image == U8 and terms * self.gain * U8.highest <= S16.highest else S32

    def launch(
        self, run: Run, source: str, dst: View, src: View, border: Border, **defines: Define
    ) -> None:
        """One of the stencils that include kernels/gradients/derivatives.h."""
        sum_type = self.signed_type(src.type, terms=2)
        run.kernel(
            source,
            "stencil",
            OUT=dst.type,
            **sum_types(run.target, sum_type),
            PARTS_FIT_S16=sum_type == S16,
            RADIUS_X=self.radius,
            RADIUS_Y=self.radius,
            DERIVE=",".join(map(str, self.derive)),
            SMOOTH=",".join(map(str, self.smooth)),
            **stencil_shape(run, dst, src, self.radius),
            **defines,
        ).over_vectors(dst.samples, dst.height, dst, src, border)


SOBEL = {
    3: Operator((-1, 0, 1), (1, 2, 1)),
    5: Operator((-1, -2, 0, 2, 1), (1, 4, 6, 4, 1)),
    7: Operator((-1, -4, -5, 0, 5, 4, 1), (1, 6, 15, 20, 15, 6, 1)),
}


def sobel_size() -> Integer[int]:
    return Integer(3, low=3, high=7, odd=True, help="The Sobel window: 3, 5 or 7.")


class DerivativeFilter(Bordered, WindowOp):
    types = FILTER_TYPES
    gives = Kind.PICTURE
    to = Type(None, help="Another type for the result, to which it is clamped.")

    @property
    def operator(self) -> Operator:
        raise NotImplementedError

    @property
    def result(self) -> str:
        """x, y, sum or length."""
        raise NotImplementedError

    def border_size(self) -> BorderSize:
        return BorderSize.of(self.operator.radius)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.kernel_border(image)
        signed = self.operator.signed_type(image.type, 2 if self.result == "sum" else 1)
        type = self.to or (image.type if self.result == "length" else signed)
        return image.retyped(type)._replace(colour=None)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        border, result = self.kernel_border(src.spec), f"RESULT_{self.result}"
        self.operator.launch(run, "gradients/gradient.cl", dst, src, border, RESULT=result)


class FirstDerivative(DerivativeFilter):
    axis = Choice(None, ("x", "y"), help="Give this signed derivative, not the magnitude of both.")

    @property
    def result(self) -> str:
        return self.axis or "length"
