"""A convolution's matrix and divisor: as integers, or a row times a column, if possible."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

from clvision.core.lazy import NDArray, np
from clvision.core.params import Rows
from clvision.ops.common.slices import with_odd_sides

_MAX_DECIMALS = 6
# Weights that cancel to within this part of their sizes were meant to add up to 0.
_CANCELLED = 1e-7
# A float matrix is a product if it differs from one by no more than rounding to f32 would make it.
_PRODUCT_ERROR = 2e-7


class Weights:
    """The matrix has odd sides, so that its anchor is its centre, and the divisor is positive."""

    def __init__(self, matrix: NDArray, divisor: float) -> None:
        self.matrix, self.divisor = matrix, divisor

    @classmethod
    def of(cls, rows: Rows, divisor: float | None) -> Weights:
        matrix = with_odd_sides(np.array(rows, "float64"))
        weights = _as_integers(matrix, divisor)
        if weights is None:
            total = math.fsum(matrix.flat)
            cancels = abs(total) <= _CANCELLED * abs(matrix).sum()
            weights = cls(matrix / (divisor or (1 if cancels else total)), 1)
        return weights if weights.divisor > 0 else cls(-weights.matrix, -weights.divisor)

    @property
    def is_integer(self) -> bool:
        return self.matrix.dtype.kind == "i"

    @cached_property
    def fits_bytes(self) -> bool:
        return self.is_integer and self.matrix.min() >= -128 and bool(self.matrix.max() <= 127)

    @cached_property
    def totals(self) -> tuple[float, float]:
        """Of the positive weights, and of the negative ones."""
        return self.matrix.clip(0).sum().item(), self.matrix.clip(None, 0).sum().item()

    @property
    def is_mean(self) -> bool:
        positive, negative = self.totals
        return not negative and math.isclose(positive, self.divisor, rel_tol=1e-6)

    @cached_property
    def factors(self) -> tuple[NDArray, NDArray] | None:
        """The weights across and down whose products these are, if there are such."""
        matrix = self.matrix
        y, x = np.unravel_index(abs(matrix).argmax(), matrix.shape)
        if not matrix[y, x]:
            return None
        if self.is_integer:
            across = matrix[y] // (np.gcd.reduce(matrix[y]) * np.sign(matrix[y, x]))
            down = matrix[:, x] // across[x]
            return (across, down) if np.array_equal(np.outer(down, across), matrix) else None
        across, down = matrix[y] / matrix[y, x], matrix[:, x]
        is_product = np.allclose(np.outer(down, across), matrix, _PRODUCT_ERROR, 0)
        return (across, down) if is_product else None


def _as_integers(matrix: NDArray, divisor: float | None) -> Weights | None:
    """Short decimals, such as 0.25 or 0.1111, are integers over a power of ten."""
    for decimals in range(_MAX_DECIMALS + 1):
        unit = 10**decimals
        if abs(matrix).max() >= 2**31 / unit:
            break
        integers = np.rint(matrix * unit).astype("int64")
        if np.array_equal(integers / unit, matrix):
            ratio = (
                Fraction(str(divisor)) * unit if divisor else Fraction(int(integers.sum()) or unit)
            )
            if abs(ratio.numerator) >= 2**53 or ratio.denominator > 10**_MAX_DECIMALS:
                break
            integers *= ratio.denominator
            if abs(integers).sum(dtype="float64") >= 2**44:
                break
            common = math.gcd(int(np.gcd.reduce(integers, axis=None)), ratio.numerator)
            return Weights(integers // common, ratio.numerator // common)
    return None
