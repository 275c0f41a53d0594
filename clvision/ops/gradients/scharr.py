from clvision.ops.gradients._derivatives import FirstDerivative, Operator


class Scharr(FirstDerivative):
    """Find how steeply brightness changes, with Scharr's weights.

    They are -1 0 1 along the axis and 3 10 3 across it, and favour no direction as Sobel's do. The
    result is √(gx² + gy²), rounded and clamped to the input's type. With `--axis` it is gx or gy,
    signed: s16 for u8, s32 for 16 bits, and f32 for f32.
    """

    example = "scharr cells.png out.png"
    operator = Operator((-1, 0, 1), (3, 10, 3))
