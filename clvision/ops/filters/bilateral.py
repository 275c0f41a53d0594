import math

from clvision.core.image import Spec
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.op import Alpha, Node
from clvision.core.params import Integer, Number
from clvision.core.region import BorderSize
from clvision.core.sizes import round_up
from clvision.core.view import View
from clvision.ops.common.alpha import weighted_by_alpha
from clvision.ops.filters._blur import Blur

_MAX_RADIUS = 150
_MAX_LANES = 16
# exp(-x² / 2) is 2 to the power of -(x × this)².
_TO_BASE_TWO = math.sqrt(0.5 / math.log(2))


class Bilateral(Blur):
    """Smooth, but keep edges.

    Each pixel becomes a weighted mean of those with x² + y² ≤ R² around it. A weight is a Gaussian
    of the distance in space times a Gaussian of the distance in colour, which is the sum of the
    channels' absolute differences; all as in OpenCV. The time grows with R². A flat image stays
    flat. A pixel that is not finite stays as it is, and is passed over by its neighbours.
    """

    example = "bilateral --sigma-space 4 --sigma-color 40 page.png out.png"
    alpha = Alpha.CHANNEL
    averages = True
    takes_volumes = False
    sigma_space = Number(
        2.0, positive=True, high=_MAX_RADIUS / 1.5, help="The standard deviation in pixels."
    )
    sigma_color = Number(
        None, positive=True, help="The standard deviation in values. By default a tenth of white."
    )
    size = Integer(None, low=1, high=2 * _MAX_RADIUS + 1, odd=True, help="The window's diameter.")
    radius = Integer(None, high=_MAX_RADIUS, help="R. By default 1.5 × --sigma-space, at least 1.")

    def check(self) -> None:
        super().check()
        self.exclusive("size", "radius")

    @property
    def reach(self) -> int:
        if self.size is not None:
            return self.size // 2
        return max(round(1.5 * self.sigma_space), 1) if self.radius is None else self.radius

    @property
    def uses_white(self) -> bool:
        return self.sigma_color is None

    @property
    def effort(self) -> float:
        return (2 * self.reach + 1) ** 2 / 3

    def _sigma_color(self, image: Spec) -> float:
        return self.sigma_color or image.white / 10

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if not image.spec.alpha:
            return None
        # The default must be settled before the samples become floats, whose white is another.
        return weighted_by_alpha(self.replace(sigma_color=self._sigma_color(image.spec)), image)

    def border_size(self) -> BorderSize:
        return BorderSize.of(self.reach)

    def _planes(self, image: Spec) -> tuple[Spec, int]:
        """The padded planes, and the margin before each row."""
        margin, width = (round_up(n, _MAX_LANES) for n in (self.reach, image.width))
        height = (image.height + 2 * self.reach) * image.channels
        return Spec(width + 2 * margin, height, 1, image.type), margin

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        radius, (spec, margin) = self.reach, self._planes(src.spec)
        source, lanes = (
            "filters/bilateral.cl",
            run.target.bilateral_lanes[0 if src.channels == 1 else 1],
        )
        spread, bilateral = (
            run.kernel(source, name, T=src.type, CHANNELS=src.channels, LANES=lanes)
            for name in ("spread", "bilateral")
        )
        planes, border = run.image(spec), self.kernel_border(src.spec)
        rows = src.height + 2 * radius
        spread.over_vectors(planes.width, rows, planes, src, border, margin, radius)

        y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
        squares = x * x + y * y
        inside = (squares > 0) & (squares <= radius * radius)
        places = np.stack([x[inside], y[inside]], 1).astype("int32")
        exponents = squares[inside] * min(_TO_BASE_TWO / self.sigma_space, 1e3) ** 2
        taps = run.upload(places), run.upload(exponents.astype("float32")), len(places)
        scale = min(_TO_BASE_TWO / self._sigma_color(src.spec), 1e38)
        args = dst, planes, margin, radius, *taps, scale, self.truncates
        bilateral.over_vectors(dst.width, dst.height, *args)
