"""Where one tile lies against its neighbour, by normalized correlation of what they share."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.region import BorderSize, Rect
from clvision.core.view import View
from clvision.ops.alignment._correlation import fast_length, vertex
from clvision.ops.alignment._scene import STEP, quartered, standardized

_MIN_SHARED = 4
"""Pixels, each way."""
_MIN_SMALL_SIDE = 24
_MIN_CORRELATION = 0.3
_FINE_SIDE = 112


class Strip(NamedTuple):
    """A grey part of a tile, on the host."""

    box: Rect
    pixels: NDArray
    small: NDArray
    factor: int


def shrink_factor(overlap: int) -> int:
    factor = 1
    while overlap >= factor * STEP * _MIN_SMALL_SIDE:
        factor *= STEP
    return factor


def strip_of(run: Run, grey: View, box: Rect, factor: int) -> Strip:
    box = box.intersection(grey.spec.rect)
    small = full = run.pack(grey.crop(box))
    reached = 1
    while reached < factor and min(small.width, small.height) >= STEP:
        small, reached = quartered(run, small), reached * STEP
    pixels, small_pixels = (run.read_image(view)[..., 0].copy() for view in (full, small))
    return Strip(box, pixels, small_pixels, reached)


def offset(first: Strip, second: Strip, expected: NDArray, slack: NDArray) -> NDArray | None:
    """Where the second's tile begins in the first's, or None if no place in reach stands out."""
    if (factor := first.factor) != second.factor:
        return None
    corners = np.subtract(second.box[:2], first.box[:2])
    reach = np.ceil(slack / factor).astype(int) + 1
    found = _best(first.small, second.small, np.rint((expected + corners) / factor), reach)
    if found is None or factor == 1:
        return None if found is None else found - corners
    dx, dy = np.rint(found * factor).astype(int).tolist()
    shared = _rect(first.pixels).intersection(_rect(second.pixels).moved(dx, dy))
    box = _most_detailed(first, shared)
    pair = first.pixels[box.slices], second.pixels[box.moved(-dx, -dy).slices]
    # In a noisy or blurred pair the full size may show less than the small copies did.
    rest = _best(*pair, np.zeros(2), np.full(2, factor // 2 + 2), is_checked=False)
    result: NDArray = (found * factor if rest is None else rest + np.array([dx, dy])) - corners
    return result


def _rect(pixels: NDArray) -> Rect:
    return Rect(0, 0, pixels.shape[1], pixels.shape[0])


def _most_detailed(strip: Strip, shared: Rect) -> Rect:
    """A box of `shared`, which is in the strip's own coordinates."""
    factor, inner = strip.factor, shared.shrunk(BorderSize.of(strip.factor))
    small = Rect(*(side // factor for side in inner))
    if small.empty:
        return shared
    side = max(_FINE_SIDE // factor, 16)
    width, height = min(side, small.width), min(side, small.height)
    sums = _integral(_detail(strip.small[small.slices]) ** 2)
    energy = sums[height:, width:] - sums[:-height, width:]
    energy -= sums[height:, :-width] - sums[:-height, :-width]
    top, left = divmod(int(energy.argmax()), energy.shape[1])
    box = Rect(left, top, width, height).moved(small.left, small.top)
    return Rect(*(side * factor for side in box)).intersection(shared)


def _integral(values: NDArray) -> NDArray:
    sums = np.zeros((values.shape[0] + 1, values.shape[1] + 1))
    np.cumsum(values.cumsum(axis=1, dtype="float64"), axis=0, out=sums[1:, 1:])
    return sums


def _detail(pixels: NDArray) -> NDArray:
    """Without the finest noise, or the shading that all tiles have and that would match."""
    values = np.pad(standardized(pixels)[0], 4, "reflect", reflect_type="odd")
    for _ in range(2):
        values = (values[:-2] + values[2:] + 2 * values[1:-1]).T
    around = values[:-6, 3:-3] + values[6:, 3:-3] + values[3:-3, :-6] + values[3:-3, 6:]
    detail: NDArray = 4 * values[3:-3, 3:-3] - around
    return detail


def _best(
    first: NDArray, second: NDArray, middle: NDArray, reach: NDArray, is_checked: bool = True
) -> NDArray | None:
    """The (x, y) in `first` at which `second` correlates best, within `reach` of `middle`."""
    first, second = _detail(first), _detail(second)
    ys, xs = (np.arange(-reach[n], reach[n] + 1) + int(middle[n]) for n in (1, 0))
    # Long enough that no shift of these wraps round.
    shape = [
        fast_length(int(max(own - min(shifts[0], 0), other + max(shifts[-1], 0))))
        for own, other, shifts in zip(first.shape, second.shape, (ys, xs), strict=True)
    ]
    spectrum = np.fft.rfft2(first, shape) * np.fft.rfft2(second, shape).conj()
    products = np.fft.irfft2(spectrum, shape)[ys[:, None] % shape[0], xs % shape[1]]
    (own, counts), (other, _) = _energies(first, second, ys, xs), _energies(second, first, -ys, -xs)
    floor = 1e-6 * own.max() * other.max() + 1e-20
    scores = np.where(counts > 0, products / np.sqrt(own * other + floor), 0)
    # Few pixels correlate well by chance, so a place is judged by how unlikely its score is.
    evidence = np.arctanh(scores.clip(0, 0.99)) * np.sqrt(counts)
    y, x = divmod(int(evidence.argmax()), len(xs))
    if not (0 < y < len(ys) - 1 and 0 < x < len(xs) - 1):
        return None
    if is_checked:
        peak = evidence[y, x]
        evidence[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = 0
        if scores[y, x] < _MIN_CORRELATION or peak < max(1.5 * evidence.max(), 14):
            return None
    across, down = scores[y, x - 1 : x + 2], scores[y - 1 : y + 2, x]
    return np.array([xs[x] + vertex(*across), ys[y] + vertex(*down)])


def _energies(own: NDArray, other: NDArray, ys: NDArray, xs: NDArray) -> tuple[NDArray, NDArray]:
    """For each shift of `other`: the sum of squares of `own` under it, and of how many pixels."""
    (top, bottom), (left, right) = (
        (shifts.clip(0, length), (shifts + reach).clip(0, length))
        for shifts, length, reach in zip((ys, xs), own.shape, other.shape, strict=True)
    )
    sums = _integral(own * own)
    rows = sums[bottom] - sums[top]
    heights, widths = (sides * (sides >= _MIN_SHARED) for sides in (bottom - top, right - left))
    return np.maximum(rows[:, right] - rows[:, left], 0), np.outer(heights, widths)
