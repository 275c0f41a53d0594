from clvision.ops.gradients._derivatives import FirstDerivative, Operator


class Derivative(FirstDerivative):
    """Take central differences.

    gx is the right neighbour less the left one, and gy the one below less the one above. The result
    is √(gx² + gy²), rounded and clamped to the input's type. With `--axis` it is gx or gy, signed:
    s16 for u8, s32 for 16 bits, and f32 for f32.
    """

    example = "derivative scene.png out.png"
    operator = Operator((-1, 0, 1), (0, 1, 0))
