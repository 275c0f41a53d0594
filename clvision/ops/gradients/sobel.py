from clvision.ops.gradients._derivatives import SOBEL, FirstDerivative, Operator, sobel_size


class Sobel(FirstDerivative):
    """Find how steeply brightness changes, with Sobel's weights.

    At size 3 they are -1 0 1 along the axis and 1 2 1 across it; they are not normalised, and equal
    OpenCV's at every size. Each channel is taken alone. The result is √(gx² + gy²), rounded and
    clamped to the input's type. With `--axis` it is gx or gy, positive where brightness rises to
    the right or downwards: s16 for u8 (s32 at size 7), s32 for 16 bits, and f32 for f32.
    """

    example = "sobel scene.png out.png"
    size = sobel_size()

    @property
    def operator(self) -> Operator:
        return SOBEL[self.size]
