"""Which input pixels each pixel of a resized row or column is made of, and with what weights.

Positions are integers of 1 / `Axis.pixel` of a pixel, so that they are exact at any size.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from clvision.core.lazy import NDArray, np

_BINOMIAL_BY_DISTANCE = (6, 4, 1, 0)


class Axis(NamedTuple):
    """How one side is resampled."""

    source: int
    result: int
    filter: str
    """An interpolation; or, for pyramids, `binomial` (blur, then nearest) or `double`."""
    centred: bool = True
    margin: int = 0
    """Pixels that have been added at each end of the source, for a border other than replicate."""
    overhang_eighths: int = 0
    """How much of the source's last pixel lies outside the picture; below 0, of its first."""

    @property
    def ratio(self) -> tuple[int, int]:
        """The lengths of the picture and of the result, as integers."""
        outside = abs(self.overhang_eighths)
        return (8 * self.source - outside, 8 * self.result) if outside else self[:2]

    @property
    def pixel(self) -> int:
        """The width of an input pixel, as positions count."""
        return 2 * self.ratio[1]

    @property
    def _start_eighths(self) -> int:
        return max(-self.overhang_eighths, 0)

    @property
    def step(self) -> float:
        """Input pixels from each output pixel to the next."""
        source, result = self.ratio
        return source / result

    @property
    def first(self) -> float:
        """Where the first output pixel lies in the input, margin included."""
        return self.margin + self._start_eighths / 8 + ((self.step - 1) / 2 if self.centred else 0)

    def position(self, index: NDArray) -> NDArray:
        if self.filter == "double":  # puts each pixel back where `binomial` took it from
            return np.asarray((index - 1 + self.result % 2) * self.result)
        source, result = self.ratio
        from_edge: NDArray = (
            2 * index + self.centred
        ) * source + 2 * self._start_eighths * self.result
        if self.filter in ("nearest", "binomial"):
            return np.asarray(from_edge - from_edge % self.pixel)
        return from_edge - self.centred * result

    @property
    def support(self) -> int:
        """The distance from a position at which weights end."""
        pixel, stretched = self.pixel, 2 * max(self.ratio)
        return {
            "area": sum(self.ratio),
            "bicubic": 2 * stretched,
            "lanczos": 3 * stretched,
            "binomial": 3 * pixel,
        }.get(self.filter, pixel)

    def span(self, index: NDArray) -> tuple[NDArray, NDArray]:
        """The first input pixel with a weight, and the one after the last; they may lie outside."""
        position, pixel = self.position(index), self.pixel
        return (position - self.support) // pixel + 1, (
            position + self.support + pixel - 1
        ) // pixel

    def overhang(self) -> int:
        """How far the weights reach outside the source."""
        first, after = self.span(np.array([0, self.result - 1]))
        return max(-int(first[0]), int(after[1]) - self.source, 0)

    def undefined_ends(self) -> tuple[int, int]:
        """How many of the result's pixels, at its start and at its end, read outside the source."""
        first, after = self.span(np.arange(self.result))
        return int((first < 0).sum()), int((after > self.source).sum())

    def weight(self, distance: NDArray) -> NDArray:
        """Of an input pixel so far from the position, to any scale."""
        distance, pixel = np.abs(distance), self.pixel
        if self.filter == "area":
            return _clipped(self.support - distance, 2 * min(self.ratio))
        if self.filter == "binomial":
            return np.array(_BINOMIAL_BY_DISTANCE).take(distance // pixel, mode="clip")
        t = distance / (2 * max(self.ratio))
        if self.filter == "bicubic":
            near, far = (1.5 * t - 2.5) * t * t + 1, ((2.5 - 0.5 * t) * t - 4) * t + 2
            return np.where(t < 1, near, np.where(t < 2, far, 0))
        if self.filter == "lanczos":
            return np.where((t % 1 > 0) & (t < 3), np.sinc(t) * np.sinc(t / 3), t == 0)
        return _clipped(pixel - distance, pixel)


class Taps(NamedTuple):
    first: NDArray
    """For each pixel of the result, the first that it reads. It never falls."""
    weights: NDArray
    """(result, taps), each row adding up to 1. Every tap lies inside the source."""

    @property
    def length(self) -> int:
        return int(self.weights.shape[1])


@lru_cache(maxsize=64)
def taps(axis: Axis) -> Taps:
    """The weights of pixels outside the source go to the pixel at its edge."""
    index, size = np.arange(axis.result), axis.source + 2 * axis.margin
    first, after = axis.span(index)
    pixels = first[:, None] + np.arange((after - first).max())
    weights = axis.weight(pixels * axis.pixel - axis.position(index)[:, None])
    length = min(pixels.shape[1], size)
    start = _clipped(first + axis.margin, size - length)
    place = _clipped(pixels + axis.margin, size - 1) + (index * length - start)[:, None]
    folded = np.bincount(place.ravel(), weights.ravel(), axis.result * length).reshape(-1, length)
    return Taps(start.astype("int32"), (folded / folded.sum(1, keepdims=True)).astype("float32"))


def _clipped(values: NDArray, highest: int) -> NDArray:
    """NumPy's `clip` takes several times as long over small arrays."""
    return np.asarray(np.minimum(np.maximum(values, 0), highest))
