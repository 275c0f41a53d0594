"""The weights between RGB and YUV (Y'CbCr), for `color` and for raw video frames."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import PixelType

# Of red, green and blue in luma, in ten-thousandths.
WEIGHTS = {"bt709": (2126, 7152, 722), "bt601": (2990, 5870, 1140)}

# For bytes, weights are whole ten-thousandths, as the standards print them, and sums are exact.
BYTE_UNIT = 10000


class Coding(NamedTuple):
    """Where luma and chroma lie among an image's values."""

    matrix: str
    black: float
    neutral: float
    luma_gain: float
    chroma_gain: float

    @classmethod
    def of(cls, matrix: str, full: bool, type: PixelType, white: float) -> Coding:
        # The standards give deeper samples the levels of bytes, shifted left.
        level = 1 / 255 if type.is_float else (white + 1) / 256
        if full:
            return cls(matrix, 0, 0.5 if type.is_float else (white + 1) // 2, 1, 1)
        return cls(matrix, 16 * level, 128 * level, 219 * level / white, 224 * level / white)

    def encoding(self) -> tuple[float, ...]:
        """Y, U and V, each as weights of G, R − G and B − G, so that grey has no chroma at all."""
        red, _, blue = (weight / 10000 for weight in WEIGHTS[self.matrix])
        luma, half = self.luma_gain, self.chroma_gain / 2
        return (
            *(luma, luma * red, luma * blue),
            *(0, -half * red / (1 - blue), half),
            *(0, half, -half * blue / (1 - red)),
        )

    def decoding(self) -> tuple[float, ...]:
        """R, G and B, each as weights of Y − black, U − neutral and V − neutral."""
        red, green, blue = (weight / 10000 for weight in WEIGHTS[self.matrix])
        luma = 1 / self.luma_gain
        u, v = 2 * (1 - blue) / self.chroma_gain, 2 * (1 - red) / self.chroma_gain
        return (*(luma, 0, v), *(luma, -u * blue / green, -v * red / green), *(luma, u, 0))


def in_byte_units(weights: tuple[float, ...]) -> tuple[int, ...]:
    return tuple(round(weight * BYTE_UNIT) for weight in weights)
