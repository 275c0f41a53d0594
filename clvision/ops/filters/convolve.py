import os
from functools import cached_property
from typing import Any

from clvision.core.errors import UsageError
from clvision.core.image import F32, FILTER_TYPES, Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.numbers import read_paragraphs
from clvision.core.op import Alpha, Node
from clvision.core.params import REQUIRED, Flag, Matrix, Number, Rows, Type
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common import matrix_filter
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.common.volume_filter import MatrixFilter
from clvision.ops.common.weights import Weights


class _Slices(Matrix[Rows]):
    """Under `--3d`, a matrix for each slice, with `//` or an empty line between them."""

    def convert(self, value: Any) -> Any:
        is_text = isinstance(value, str) and not self.names_file(value)
        has_slices = "//" in value if is_text else _axes_of(value) == 3
        return self.for_volumes(value) if has_slices else super().convert(value)

    def for_volumes(self, value: Any) -> Any:
        if isinstance(value, str) and not self.names_file(value):
            slices: Any = value.split("//")
        elif isinstance(value, str | os.PathLike):
            slices = read_paragraphs(os.fspath(value))
        else:
            slices = value if _axes_of(value) == 3 else [value]
        matrices = tuple(map(super().convert, slices)) or (super().convert(()),)
        if len({(len(rows), len(rows[0])) for rows in matrices}) > 1:
            raise ValueError("its slices differ in size")
        return matrices

    def has_depth(self, value: Any) -> bool:
        return isinstance(value[0][0], tuple)

    def show(self, value: Any) -> str:
        if not self.has_depth(value):
            return super().show(value)
        if np.size(value) > 49:
            return f"({'x'.join(map(str, np.shape(value)[::-1]))} numbers)"
        return "//".join(map(super().show, value))


def _axes_of(value: Any) -> int:
    is_list = isinstance(value, list | tuple | np.ndarray) and np.iterable(value) and len(value)
    return 1 + _axes_of(value[0]) if is_list else 0


class Convolve(Bordered, Rounded, WindowOp):
    """Filter with a matrix of weights.

    The matrix is laid over the image as it is written, anchored at size // 2, as in OpenCV's
    `filter2D`. The weighted sum is divided, rounded and clamped to the result's type; `--to s16` or
    `--to f32` keeps negative values. For an image of integers this is exact if weights and
    divisor have up to six decimals; other sums are floats. A weight of 0 hides a NaN.

    The matrix may be any rectangle. One that is a row times a column is found, and costs only its
    width plus its height. Under a blur (no negative weight, divided by their sum) colour is
    weighted by alpha; under any other matrix alpha is passed through.

    With --3d, `//` or in a file an empty line begins the next slice's matrix.
    """

    example = "convolve --matrix -2,-1,0/-1,1,1/0,1,2 scene.png out.png"
    types = FILTER_TYPES
    averages = True
    takes_volumes = True
    matrix = _Slices(
        REQUIRED, help="Rows of weights, such as 1,2,1/2,4,2/1,2,1, or a file with a row a line."
    )
    divisor = Number(None, help="Divides the sum. By default the weights' sum, or 1 if that is 0.")
    flip = Flag(help="Turn the matrix by 180° first: a true convolution, as in OpenVX.")
    to = Type(None, help="The result's type. By default the input's.")

    def check(self) -> None:
        super().check()
        if self.divisor == 0:
            raise UsageError("convolve --divisor cannot be 0; leave it out for the weights' sum")
        largest = float(abs(np.array(self.matrix, float)).max())
        if largest > 1e300 or not F32.holds(
            min(largest / abs(self.divisor or largest or 1), 1e300)
        ):
            raise UsageError("convolve --matrix has a weight too large for f32 once it is divided")

    @cached_property
    def weights(self) -> Weights:
        weights = Weights.of(self.matrix, self.divisor)
        return Weights(np.flip(weights.matrix), weights.divisor) if self.flip else weights

    @property
    def alpha(self) -> Alpha:
        return Alpha.WEIGHT if self.weights.is_mean else Alpha.PASS

    def border_size(self) -> BorderSize:
        top, right, bottom, left = reach = BorderSize.of_window(
            len(self.matrix[0]), len(self.matrix)
        )
        return BorderSize(bottom, left, top, right) if self.flip else reach

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        type = self.to or image.type
        return image.converted(type) if self.weights.is_mean else image.retyped(type)

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        outside = self.kernel_border(image.spec)
        return image.then(MatrixFilter(step=self, outside=outside, weights=self.weights))

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        border = self.kernel_border(src.spec)
        matrix_filter.correlate(run, dst, src, self.weights, border, self.truncates)
