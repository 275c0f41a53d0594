from __future__ import annotations

import math
from functools import lru_cache

from clvision.core.border import Border
from clvision.core.image import F32, FILTER_TYPES, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp, WindowOp
from clvision.core.launch import Run
from clvision.core.op import Alpha, Node, Operands
from clvision.core.params import Flag, Given
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.core.volume_params import NumberPerAxis, along_axes
from clvision.ops.common.options import Bordered, border_option
from clvision.ops.common.scale import float_scale
from clvision.ops.common.separable_filter import separable
from clvision.ops.common.volume_filter import Factors, SeparableFilter

# In standard deviations. What lies further weighs less than f32's rounding of the rest.
_REACH = 5.4
# The most whose weights `separable` takes.
_MAX_SIGMA = 25


@lru_cache(maxsize=64)
def _weights(sigma: float) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """A Gaussian's, and its derivative's."""
    radius = math.ceil(_REACH * sigma)
    places = range(-radius, radius + 1)
    heights = [math.exp(-0.5 * (x / sigma) ** 2) for x in places]
    total = math.fsum(heights)
    blur = tuple(height / total for height in heights)
    return blur, tuple(x / sigma**2 * weight for x, weight in zip(places, blur, strict=True))


class _GaussianDerivative(Bordered, WindowOp):
    """The derivative of the blurred image, as f32."""

    name = "ridges"
    sigma: Given[float] = Given()
    down: Given[bool] = Given()

    def border_size(self) -> BorderSize:
        return BorderSize.of(len(_weights(self.sigma)[0]) // 2)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image.retyped(F32)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        blur, derivative = _weights(self.sigma)
        across, down = (blur, derivative) if self.down else (derivative, blur)
        separable(run, dst, src, across, down, self.kernel_border(src.spec), float_scale(F32))


class _Tubeness(PixelOp):
    name = "ridges"
    operands = Operands("The derivatives xy and yy, beside xx.", least=2, most=2)
    scale: Given[float] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("gradients/tubeness.cl", (float(self.scale),))


class _VolumeTubeness(PixelOp):
    name = "ridges"
    operands = Operands("The derivatives xy, xz, yy, yz and zz, beside xx.", least=5, most=5)
    sign: Given[float] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("gradients/tubeness_volume.cl", (float(self.sign),))


class Ridges(Bordered):
    """Bring out bright lines, such as fibres, vessels and neurites.

    This is Sato's measure at one scale: σ² times the strongest downward curvature of the image
    blurred by σ, or 0 where it curves down in no direction. The result is f32 in the image's own
    units, as from skimage.filters.sato with `black_ridges=False`; --invert gives that function's
    default. A line shows most when σ is a third to a half of its width. For lines of several
    widths, take the `max` of several results. With --3d it is the geometric mean of the two
    strongest curvatures, which brings out tubes.
    """

    example = "ridges --sigma 1.5 --invert then normalize then depth --to u8 --scale 255"
    example += " table.png out.png"
    types = FILTER_TYPES
    effort = 8
    one_channel = True
    alpha = Alpha.CHANNEL
    averages = True
    gives = Kind.PICTURE
    takes_volumes = True
    sigma = NumberPerAxis(1.0, low=0.5, high=_MAX_SIGMA, help="The scale of the lines, in pixels.")
    invert = Flag(help="Look for dark lines.")
    border = border_option("reflect")

    def compose(self, image: Node, *operands: Node) -> Node:
        def derived(of: Node, down: bool) -> Node:
            # Two blurs make one of σ. The derivative of a constant border is 0.
            value = self.given.get("border_value") if of is image else None
            rule = {"border": self.border_mode(), "border_value": value}
            return of.then(
                _GaussianDerivative.with_values(
                    {"sigma": self.sigma / 2**0.5, "down": down, **rule}
                )
            )

        x, y = derived(image, down=False), derived(image, down=True)
        scale = self.sigma**2 * (1 if self.invert else -1)
        return derived(x, False).then(_Tubeness(scale=scale), derived(y, False), derived(y, True))

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        def derived(of: Node, axis: int) -> Node:
            """Times that axis's σ."""
            lists = []
            for own, sigma in enumerate(along_axes(self.sigma)):
                blur, derivative = _weights(sigma / 2**0.5)
                lists.append([weight * sigma for weight in derivative] if own == axis else blur)
            outside = self.kernel_border(image.spec)
            outside = outside if of is image else Border(outside.mode)
            factors = Factors(lists[0], lists[1], lists[2])
            return of.then(SeparableFilter(step=self, outside=outside, factors=factors, to=F32))

        firsts = [derived(image, axis) for axis in range(3)]
        xx, *others = (derived(firsts[b], a) for a in range(3) for b in range(a, 3))
        return xx.then(_VolumeTubeness(sign=1 if self.invert else -1), *others)
