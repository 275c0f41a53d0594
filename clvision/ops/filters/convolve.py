from functools import cached_property

from clvision.core.errors import UsageError
from clvision.core.image import F32, FILTER_TYPES, Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.params import REQUIRED, Flag, Matrix, Number, Rows, Type
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.filters import _correlation
from clvision.ops.filters._matrix import Weights


class Convolve(Bordered, Rounded, WindowOp):
    """Filter with a matrix of weights.

    The matrix is laid over the image as it is written, anchored at size // 2, as in OpenCV's
    `filter2D`. The weighted sum is divided, rounded and clamped to the result's type; `--to s16` or
    `--to f32` keeps negative values. For an image of integers this is exact if weights and
    divisor have up to six decimals; other sums are floats. A weight of 0 hides a NaN.

    The matrix may be any rectangle. One that is a row times a column is found, and costs only its
    width plus its height. Under a blur (no negative weight, divided by their sum) colour is
    weighted by alpha; under any other matrix alpha is passed through.
    """

    example = "convolve --matrix -2,-1,0/-1,1,1/0,1,2 scene.png out.png"
    types = FILTER_TYPES
    averages = True
    matrix: Matrix[Rows] = Matrix(
        REQUIRED, help="Rows of weights, such as 1,2,1/2,4,2/1,2,1, or a file with a row a line."
    )
    divisor = Number(None, help="Divides the sum. By default the weights' sum, or 1 if that is 0.")
    flip = Flag(help="Turn the matrix by 180° first: a true convolution, as in OpenVX.")
    to = Type(None, help="The result's type. By default the input's.")

    def check(self) -> None:
        super().check()
        if self.divisor == 0:
            raise UsageError("convolve --divisor cannot be 0; leave it out for the weights' sum")
        largest = max(abs(weight) for row in self.matrix for weight in row)
        if largest > 1e300 or not F32.holds(
            min(largest / abs(self.divisor or largest or 1), 1e300)
        ):
            raise UsageError("convolve --matrix has a weight too large for f32 once it is divided")

    @cached_property
    def weights(self) -> Weights:
        weights = Weights.of(self.matrix, self.divisor)
        return Weights(weights.matrix[::-1, ::-1], weights.divisor) if self.flip else weights

    @property
    def alpha(self) -> Alpha:
        return Alpha.WEIGHT if self.weights.is_mean else Alpha.PASS

    def border_size(self) -> BorderSize:
        top, right, bottom, left = reach = BorderSize.of_window(
            len(self.matrix[0]), len(self.matrix)
        )
        return BorderSize(bottom, left, top, right) if self.flip else reach

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.kernel_border(image)
        type = self.to or image.type
        return image.converted(type) if self.weights.is_mean else image.retyped(type)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        border = self.kernel_border(src.spec)
        _correlation.correlate(run, dst, src, self.weights, border, self.truncates)
