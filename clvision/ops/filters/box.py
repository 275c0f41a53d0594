from clvision.core.image import PixelType, Spec
from clvision.core.launch import Run
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.scale import float_scale
from clvision.ops.common.separable_filter import SMALL_SIDE, separable, small_blur
from clvision.ops.common.volume_filter import Factors
from clvision.ops.common.window import Sized
from clvision.ops.filters import _box_sums
from clvision.ops.filters._blur import Blur

# Up to here, adding every float under the window is faster than the method of fixed cost.
_DIRECT_FLOAT_SIDE = 25


class Box(Blur, Sized):
    """Blur with the plain mean of a window.

    The window is anchored at size // 2. It may be larger than the image, and a large one takes no
    longer than a small one. Integers are added exactly and rounded once; an image with alpha
    is averaged in floats. A flat image stays flat. NaN and infinity spread to the windows that
    hold them, and no further.
    """

    example = "box --size 15 scene.png out.png"

    def border_size(self) -> BorderSize:
        return BorderSize.of_window(*self.window_size)

    def full_rows(self, image: Spec) -> bool:
        return image.type.is_float and not self._is_odd_within(_DIRECT_FLOAT_SIDE)

    def factors(self, type: PixelType) -> Factors:
        self.check_sides(self.window_sides)
        return Factors.of_mean([[1] * side for side in self.window_sides], type)

    def _is_odd_within(self, most: int) -> bool:
        return all(side % 2 and side <= most for side in self.window_size)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        size = width, height = self.window_size
        border = self.kernel_border(src.spec)
        if self._is_odd_within(SMALL_SIDE):
            small_blur(run, dst, src, (1,) * width, (1,) * height, border, self.truncates)
        elif not src.type.is_float:
            _box_sums.integer_sums(run, dst, src, size, border, width * height, self.truncates)
        elif self._is_odd_within(_DIRECT_FLOAT_SIDE):
            across, down = ((1 / side,) * side for side in size)
            separable(run, dst, src, across, down, border, float_scale(dst.type), anchored=True)
        else:
            _box_sums.float_means(run, dst, src, size, border)
