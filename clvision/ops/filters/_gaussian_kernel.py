"""A Gaussian's weights along one axis."""

from __future__ import annotations

import itertools
import math
from functools import lru_cache
from typing import NamedTuple

# Binomial up to 5, and OpenCV's beyond.
_INTEGER_WEIGHTS = {
    1: (1,),
    3: (1, 2, 1),
    5: (1, 4, 6, 4, 1),
    7: (2, 7, 14, 18, 14, 7, 2),
    9: (4, 13, 30, 51, 60, 51, 30, 13, 4),
}


class GaussianKernel1D(NamedTuple):
    sigma: float
    radius: int
    integers: tuple[int, ...] = ()
    """The weights, where they are integers and not samples of the curve."""

    @classmethod
    def of_sigma(cls, sigma: float) -> GaussianKernel1D:
        return cls(sigma, math.ceil(3 * sigma))

    @classmethod
    def of_size(cls, size: int) -> GaussianKernel1D:
        return cls(0.15 * size + 0.35, size // 2, _INTEGER_WEIGHTS.get(size, ()))

    def weights(self) -> tuple[float, ...]:
        """From one end to the other, adding up to 1."""
        return _weights(self)

    def short_weights(self) -> tuple[float, ...]:
        """Multiples of 2**-16 that add up to exactly 1: floats hold their products with bytes."""
        return _short_weights(self)


@lru_cache(maxsize=64)
def _weights(kernel: GaussianKernel1D) -> tuple[float, ...]:
    places = (x / kernel.sigma for x in range(-kernel.radius, kernel.radius + 1))
    heights = kernel.integers or [math.exp(-0.5 * x * x) for x in places]
    total = math.fsum(heights)
    return tuple(height / total for height in heights)


@lru_cache(maxsize=64)
def _short_weights(kernel: GaussianKernel1D) -> tuple[float, ...]:
    # Rounding the running total, and not each weight, keeps the errors from adding up.
    totals = (
        round(t * 2**16) / 2**16 for t in itertools.accumulate(kernel.weights()[: kernel.radius])
    )
    side = [after - before for before, after in itertools.pairwise((0.0, *totals))]
    return *side, 1 - 2 * sum(side), *side[::-1]
