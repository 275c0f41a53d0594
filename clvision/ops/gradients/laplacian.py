from clvision.core.params import Integer
from clvision.ops.gradients._derivatives import SOBEL, DerivativeFilter, Operator

_OPERATORS = {
    1: Operator((1, -2, 1), (0, 1, 0)),
    3: Operator((1, -2, 1), SOBEL[3].smooth),
    5: Operator((1, 0, -2, 0, 1), SOBEL[5].smooth),
    7: Operator((1, 2, -1, -4, -1, 2, 1), SOBEL[7].smooth),
}


class Laplacian(DerivativeFilter):
    """Add the second derivatives across and down.

    By default that is the four nearest neighbours less four times the sample. Sizes 3, 5 and 7
    smooth as `sobel` does; all are as in OpenCV. The result is signed: s16 for u8 (s32 at size 7),
    s32 for 16 bits, and f32 for f32. Its spread, from `laplacian then stats`, is low for a blurry
    picture.
    """

    example = "laplacian --size 3 --to u8 page.png out.png"
    result = "sum"
    size = Integer(1, low=1, high=7, odd=True, help="1 for no smoothing; or 3, 5 or 7.")

    @property
    def operator(self) -> Operator:
        return _OPERATORS[self.size]
