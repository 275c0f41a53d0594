from clvision.core.image import U8, PixelType, Spec
from clvision.core.launch import Run
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.core.volume_params import NumberPerAxis, WindowSize, along_axes
from clvision.ops.common import separable_filter
from clvision.ops.common.scale import float_scale, integer_scale, sum_range
from clvision.ops.common.volume_filter import Factors
from clvision.ops.common.window import MAX_RADIUS, SIZE_HELP, Sized
from clvision.ops.filters import _multirate
from clvision.ops.filters._blur import Blur
from clvision.ops.filters._gaussian_kernel import GaussianKernel1D

MAX_SIGMA = 10000


class Gaussian(Blur, Sized):
    """Blur with a Gaussian.

    Give its window or its standard deviation. Sizes 3 and 5 have the binomial weights 1 2 1 and
    1 4 6 4 1, and 7 and 9 have OpenCV's; with these, integers are added exactly and rounded
    once. A larger size N means σ = 0.15 N + 0.35, as in OpenCV. `--sigma` has a radius of ceil(3σ).
    Such a blur is the same on every device, and within 0.15 of the exact value until rounded.

    Beyond a radius of 96 (σ 32) the time stops growing: the blur is computed on a coarser grid,
    within 0.05% of the image's range, and reaches about 4σ. A window may be larger than the image.
    A flat image stays flat. NaN and infinity spread as far as the window reaches.
    """

    example = "gaussian --sigma 4 scene.png out.png"
    size = WindowSize((3, 3), high=2 * MAX_RADIUS + 1, odd=True, help=SIZE_HELP)
    sigma = NumberPerAxis(
        None,
        positive=True,
        high=MAX_SIGMA,
        help="The standard deviation, in pixels; with --3d, also XxYxZ.",
    )

    def check(self) -> None:
        super().check()
        self.exclusive("size", "radius", "sigma")

    @property
    def kernels(self) -> tuple[GaussianKernel1D, ...]:
        """Across and down."""
        return self._along_axes()[:2]

    def _along_axes(self) -> tuple[GaussianKernel1D, ...]:
        if self.sigma is not None:
            return tuple(map(GaussianKernel1D.of_sigma, along_axes(self.sigma)))
        return tuple(map(GaussianKernel1D.of_size, self.window_sides))

    def factors(self, type: PixelType) -> Factors:
        kernels = self._along_axes()
        self.check_sides([2 * kernel.radius + 1 for kernel in kernels])
        if all(kernel.integers for kernel in kernels):
            return Factors.of_mean([kernel.integers for kernel in kernels], type)
        across, down, deep = (kernel.weights() for kernel in kernels)
        return Factors(across, down, deep, is_blur=True)

    def border_size(self) -> BorderSize:
        return BorderSize.of(*map(_multirate.reach, self.kernels[::-1]))

    def full_rows(self, image: Spec) -> bool:
        return max(kernel.radius for kernel in self.kernels) > separable_filter.MAX_RADIUS

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        across, down = self.kernels
        border, truncate = self.kernel_border(src.spec), self.truncates
        radius, integers = max(across.radius, down.radius), across.integers and down.integers
        if radius > separable_filter.MAX_RADIUS:
            _multirate.blur(run, dst, src, across, down, border, truncate)
        elif integers and 2 * radius < separable_filter.SMALL_SIDE:
            separable_filter.small_blur(
                run, dst, src, across.integers, down.integers, border, truncate
            )
        elif integers and not src.type.is_float:
            total = sum(across.integers) * sum(down.integers)
            scale = integer_scale(dst.type, sum_range(src.type, total), total, truncate)
            separable_filter.separable(run, dst, src, across.integers, down.integers, border, scale)
        elif src.type == U8 and radius <= separable_filter.BYTES_RADIUS and not truncate:
            separable_filter.blur_bytes(
                run, dst, src, across.short_weights(), down.short_weights(), border
            )
        else:
            # Bytes need no anchor to stay flat, as their products with short weights are exact.
            anchored = src.type != U8
            weights = GaussianKernel1D.weights if anchored else GaussianKernel1D.short_weights
            scale = float_scale(dst.type, truncate=truncate, fits=True)
            separable_filter.separable(
                run, dst, src, weights(across), weights(down), border, scale, anchored=anchored
            )
