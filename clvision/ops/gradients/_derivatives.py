"""What the derivative filters share: their weights, options and kernel."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.errors import ImageError
from clvision.core.image import F32, FILTER_TYPES, S16, S32, U8, Kind, PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp, WindowOp
from clvision.core.launch import Define, Run
from clvision.core.op import ForStep, Node, Operands
from clvision.core.params import Given, Integer, Type
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.core.volume_params import AxisChoice
from clvision.ops.common.options import Bordered
from clvision.ops.common.stencil import stencil_shape, sum_types
from clvision.ops.common.volume_filter import Factors, SeparableFilter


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


class _JoinedDerivatives(ForStep, PixelOp):
    """Joins a volume's derivatives."""

    operands = Operands("The derivatives along y and z.", least=2, most=2)
    to: Given[PixelType] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(self.to)._replace(colour=None)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        defines = {"LENGTH": self.step.result == "length"}
        return PixelFunction("gradients/three_derivatives.cl", defines=defines)


class DerivativeFilter(Bordered, WindowOp):
    types = FILTER_TYPES
    takes_volumes = True
    gives = Kind.PICTURE
    to = Type(None, help="Another type for the result, to which it is clamped.")

    @property
    def operator(self) -> Operator:
        raise NotImplementedError

    @property
    def result(self) -> str:
        """x, y, z, sum or length."""
        raise NotImplementedError

    def border_size(self) -> BorderSize:
        return BorderSize.of(self.operator.radius)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        type = self.to or (image.type if self.result == "length" else self._signed_type(image))
        return image.retyped(type)._replace(colour=None)

    def _terms(self, image: Spec) -> int:
        """How many flat derivatives the signed result may amount to."""
        smoothing = sum(self.operator.smooth) if image.slice_height else 1
        return smoothing * (len(image.sides) if self.result == "sum" else 1)

    def _signed_type(self, image: Spec) -> PixelType:
        return self.operator.signed_type(image.type, self._terms(image))

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        spec, (derive, smooth) = image.spec, self.operator
        if spec.type.size == 2 and self._terms(spec) * self.operator.gain > S32.highest // 2**16:
            raise ImageError(
                f"{self} would overflow s32 in a {spec.type} volume; put `depth --to f32` before it"
            )

        def along(axis: str, to: PixelType | None) -> Node:
            across, down, deep = (derive if name == axis else smooth for name in "xyz")
            factors, outside = Factors(across, down, deep), self.kernel_border(spec)
            return image.then(SeparableFilter(step=self, outside=outside, factors=factors, to=to))

        if self.result in ("x", "y", "z"):
            return along(self.result, None)
        x, y, z = (along(axis, self._signed_type(spec)) for axis in "xyz")
        return x.then(_JoinedDerivatives(step=self, to=self.infer(spec).type), y, z)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        border, result = self.kernel_border(src.spec), f"RESULT_{self.result}"
        self.operator.launch(run, "gradients/gradient.cl", dst, src, border, RESULT=result)


class FirstDerivative(DerivativeFilter):
    axis = AxisChoice(None, ("x", "y", "z"), help="Give this signed derivative, not the magnitude.")

    @property
    def result(self) -> str:
        return self.axis or "length"
