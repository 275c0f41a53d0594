"""The extremes and exact sums of each channel, which add up across bands of rows."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from clvision.core.image import PixelType, Spec
from clvision.core.launch import Device
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.ops.common.histogram import value_counts
from clvision.ops.common.keys import value_of
from clvision.ops.common.pieces import Pieces


class Summary(NamedTuple):
    """Of some samples. NaN is left out, and infinities are only counted."""

    finite: int = 0
    least_finite: float = math.inf
    greatest_finite: float = -math.inf
    minus_infinite: int = 0
    plus_infinite: int = 0
    finite_sum: Fraction | int = 0
    finite_squares: Fraction | int = 0

    @property
    def samples(self) -> int:
        return self.finite + self.minus_infinite + self.plus_infinite

    @property
    def least(self) -> float:
        if not self.samples:
            return math.nan
        return -math.inf if self.minus_infinite else self.least_finite

    @property
    def greatest(self) -> float:
        if not self.samples:
            return math.nan
        return math.inf if self.plus_infinite else self.greatest_finite

    @property
    def sum(self) -> float:
        if self.minus_infinite and self.plus_infinite:
            return math.nan
        if self.finite < self.samples:
            return math.inf if self.plus_infinite else -math.inf
        return self.finite_sum if isinstance(self.finite_sum, int) else float(self.finite_sum)

    @property
    def mean(self) -> float:
        if self.finite < self.samples:
            return self.sum
        return float(self.finite_sum / self.finite) if self.finite else math.nan

    @property
    def stddev(self) -> float:
        if not 0 < self.finite == self.samples:
            return math.nan
        return math.sqrt((self.finite * self.finite_squares - self.finite_sum**2) / self.finite**2)


def joined(summaries: Iterable[Summary]) -> Summary:
    finite, least, greatest, minus, plus, total, squares = zip(Summary(), *summaries, strict=True)
    return Summary(
        sum(finite), min(least), max(greatest), sum(minus), sum(plus), sum(total), sum(squares)
    )


def by_channel(bands: Sequence[Sequence[Summary]], channels: int) -> list[Summary]:
    return [joined(band[channel] for band in bands) for channel in range(channels)]


def summarize(device: Device, view: View, *, sums: bool = True) -> list[Summary]:
    """For each channel."""
    type = view.type
    if view.spec.nodata is not None and type.size < 4:
        return [_of_counts(counts, int(type.lowest)) for counts in value_counts(device, view)]
    pieces = Pieces(view.spec, single_rows=sums and type.is_float)
    extremes, limbs = 5 if type.is_float else 2, 2 if type.size == 1 else 5
    kernel = device.kernel("statistics/summary.cl", "summarize", T=type)
    summaries = []
    for fields in pieces.reduce(device, kernel, extremes + limbs, view, sums):
        summary = _extremes(fields[:extremes], view.spec)
        if sums:
            total, squares = (
                _float_sums(fields[extremes:], fields[:2])
                if type.is_float
                else _integer_sums(fields[extremes:], type, summary.finite)
            )
            summary = summary._replace(finite_sum=total, finite_squares=squares)
        summaries.append(summary)
    return summaries


def _of_counts(counts: NDArray, lowest: int) -> Summary:
    [present] = counts.nonzero()
    if not len(present):
        return Summary()
    # As Python's integers, since the squares can pass 64 bits.
    values, times = (present + lowest).astype(object), counts[present].astype(object)
    total, squares = values @ times, (values * values) @ times
    return Summary(times.sum(), values[0], values[-1], finite_sum=total, finite_squares=squares)


def _extremes(fields: NDArray, image: Spec) -> Summary:
    keys, counts = fields[:2].tolist(), list(map(sum, fields[2:].tolist()))
    finite, minus, plus = counts or (image.width * image.height, 0, 0)
    if not finite:
        return Summary(minus_infinite=minus, plus_infinite=plus)
    least, greatest = (value_of(key, image.type) for key in (min(keys[0]), max(keys[1])))
    return Summary(finite, least, greatest, minus, plus)


def _sums(fields: NDArray, bits: int) -> tuple[int, int]:
    """Of the samples and of their squares, from the sums of their limbs."""
    # Not with NumPy, since many pieces together can pass 64 bits.
    low, low_squared, *rest = map(sum, fields.tolist())
    high, high_squared, product = rest or (0, 0, 0)
    return (high << bits) + low, (high_squared << 2 * bits) + (product << bits + 1) + low_squared


def _integer_sums(fields: NDArray, type: PixelType, count: int) -> tuple[int, int]:
    total, squares = _sums(fields, 4 * type.size)
    origin = int(type.lowest) if type.size < 4 else 0
    return total + count * origin, squares + 2 * origin * total + count * origin**2


def _float_sums(fields: NDArray, extremes: NDArray) -> tuple[Fraction, Fraction]:
    """Each piece counts in units that follow from its largest sample, as in `lane_scales`."""
    exponents = np.maximum(np.maximum(-extremes[0], extremes[1]) >> 23, 24)
    total = squares = 0
    for exponent in set(exponents.tolist()):
        own, own_squares = _sums(fields[:, exponents == exponent], 24)
        total += own << exponent
        squares += own_squares << 2 * exponent
    return Fraction(total, 1 << 174), Fraction(squares, 1 << 2 * 174)
