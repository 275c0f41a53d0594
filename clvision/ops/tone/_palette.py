"""Chooses a palette for a sample of pixels, and gives each pixel of an image its entry."""

from __future__ import annotations

import heapq

from clvision.core.image import U8, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha
from clvision.core.params import Given

BYTES_PER_SAMPLE = 128
"""The most that `palette_for` takes."""
_ROUNDS = 12
# As in kernels/tone/palette.cl.
_APART = 1000


class ToPalette(PixelOp):
    """Each pixel becomes the row of `results` for its nearest colour in `palette`."""

    name = "quantize"
    alpha = Alpha.CHANNEL
    palette: Given[NDArray] = Given()
    results: Given[NDArray] = Given()
    dither: Given[bool] = Given(False)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        args = _points(self.palette), self.results, len(self.palette), int(self.dither)
        return PixelFunction("tone/palette.cl", args, all_channels=True, position=True)


def _points(colours: NDArray) -> NDArray:
    """Where (count, channels) colours lie in the space in which nearness is measured.

    Colour is weighted by alpha. Opaque and transparent ones lie far from all others.
    """
    points = colours.astype("float32")
    if colours.shape[1] % 2 == 0:
        alpha = points[:, -1:]
        points[:, :-1] *= alpha / 255
        alpha += _APART * ((alpha == 255).astype("float32") - (alpha == 0))
    return points


def _means(points: NDArray, weights: NDArray, groups: NDArray) -> NDArray:
    """The mean colour of each group that has any point."""
    totals = np.bincount(groups, weights)
    sums = np.column_stack([np.bincount(groups, weights * axis) for axis in points.T])
    means = sums[totals > 0] / totals[totals > 0, None]
    if points.shape[1] % 2 == 0:
        alpha = means[:, -1:] = means[:, -1:].clip(0, 255)
        means[:, :-1] *= np.divide(255, alpha, np.zeros_like(alpha), where=alpha > 0)
    return np.asarray(np.floor(means + 0.5).clip(0, 255), "uint8")


def _split(points: NDArray, weights: NDArray, count: int) -> NDArray:
    """Each point's group. The group with the most error is halved at its mean, again and again."""
    groups = np.zeros(len(points), "intp")
    waiting: list[tuple[float, int, NDArray, NDArray]] = []

    def add(number: int, members: NDArray) -> None:
        groups[members], own = number, weights[members]
        offsets = [axis[members] - np.average(axis[members], weights=own) for axis in points.T]
        errors = [float((own * offset**2).sum()) for offset in offsets]
        upper = offsets[errors.index(max(errors))] > 0
        if upper.any() and not upper.all():
            heapq.heappush(waiting, (-max(errors), number, members[~upper], members[upper]))

    add(0, np.arange(len(points)))
    for new in range(1, count):
        if waiting:
            _, number, lower, upper = heapq.heappop(waiting)
            add(number, lower)
            add(new, upper)
    return groups


def palette_for(run: Run, sample: NDArray, count: int) -> NDArray:
    """At most `count` colours for (pixels, channels) u8 `sample`, refined by Lloyd's algorithm."""
    channels = sample.shape[1]
    distinct, weights = np.unique(sample.view(f"V{channels}"), return_counts=True)
    colours = distinct.view("uint8").reshape(-1, channels)
    points = _points(colours)
    palette = _means(points, weights, _split(points, weights, count))
    image = run.upload_image(colours[None], Spec(len(colours), 1, channels, U8, channels % 2 == 0))
    for _ in range(_ROUNDS):
        numbers = np.arange(len(palette), dtype="uint8").repeat(channels)
        nearest = run.read_image(run.apply(ToPalette(palette=palette, results=numbers), image))
        palette = _means(points, weights, nearest[0, :, 0])
    return palette
