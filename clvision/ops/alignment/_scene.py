"""An image as alignment sees it: grey, at several sizes, with what has been worked out of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from clvision.core.image import F32, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.ops.common.alpha import DropAlpha
from clvision.ops.common.nodata import AS_NAN
from clvision.ops.tone.gray import Gray

STEP = 4
"""Each level is so many times smaller than the last, each way."""
_SOURCE = "alignment/levels.cl"
_MAX_COARSE_PIXELS = 300 * 300
_MIN_SIDE = 32
_CELLS = 32


def grey_of(run: Run, planes: Sequence[View]) -> View:
    """The luma of one plane, or the sum of several planes' lumas. Nodata becomes NaN."""
    total = run.image(planes[0].spec.plane(F32)) if len(planes) > 1 else None
    for number, plane in enumerate(planes):
        grey = run.apply(DropAlpha(), plane) if plane.spec.alpha else plane
        grey = grey if grey.spec.nodata is None else run.apply(AS_NAN, grey)
        grey = run.apply(Gray(), grey) if grey.channels > 1 else grey
        if total:
            kernel = run.kernel(_SOURCE, "add_plane", T=grey.type, LANES=run.target.wide_lanes)
            kernel.over_vectors(grey.width, grey.height, total, grey, int(number == 0))
    # Of its description only the numbers matter here.
    grey = total or grey
    return grey.placed(Spec(grey.width, grey.height, 1, grey.type), grey.spec.rect)


def quartered(run: Run, grey: View) -> View:
    small = run.image(Spec(grey.width // STEP, grey.height // STEP, 1, F32))
    kernel = run.kernel(_SOURCE, "quarter", T=grey.type, LANES=run.target.wide_lanes)
    kernel.over_vectors(STEP * small.width, small.height, small, grey)
    return small


def standardized(pixels: NDArray) -> tuple[NDArray, float]:
    """As f32 with a mean of 0 and at most 1 in size, and the gain that made it so."""
    values = pixels.astype("float32")
    if not (finite := np.isfinite(values)).all():
        values[~finite] = np.median(values[finite]) if finite.any() else 0
    low, high = float(values.min()), float(values.max())
    gain = 1 / (high - low) if high - low > 1e-30 else 0.0
    values *= gain
    values -= values.mean()
    return values, gain


def to_full_size(level: int) -> NDArray:
    """The matrix from a level's pixel coordinates to the image's."""
    factor = STEP**level
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]])


class Scene:
    def __init__(self, run: Run, grey: View) -> None:
        self.run, self.width, self.height = run, grey.width, grey.height
        self.levels = [grey]
        while grey.spec.rect.pixels > _MAX_COARSE_PIXELS and self._can_shrink(grey):
            self.levels.append(grey := quartered(run, grey))
        self.coarsest = len(self.levels) - 1
        self.density = min(max(self.width * self.height // 2_000_000, 1), 4)
        """A large image is seldom sharp to the pixel, so it gets this many times the patches."""
        self.spectra: dict[tuple[int, ...], NDArray] = {}
        self._on_host: dict[int, tuple[NDArray, float]] = {}

    @staticmethod
    def _can_shrink(grey: View) -> bool:
        return min(grey.width, grey.height) >= STEP * _MIN_SIDE

    def on_host(self, level: int) -> tuple[NDArray, float]:
        if level not in self._on_host:
            self._on_host[level] = standardized(self.run.read_image(self.levels[level])[..., 0])
        return self._on_host[level]

    @property
    def gain(self) -> float:
        """0 for a flat image."""
        return self.on_host(self.coarsest)[1]

    @cached_property
    def textured_places(self) -> tuple[NDArray, NDArray]:
        """The place with the most detail in each cell of a grid, and how much; the most first."""
        pixels = self.on_host(self.coarsest)[0]
        across, down = pixels[1:-1, 2:] - pixels[1:-1, :-2], pixels[2:, 1:-1] - pixels[:-2, 1:-1]
        energy = across * across + down * down
        cell = max(round((energy.size / (_CELLS**2 * self.density)) ** 0.5), 2)
        rows, columns = energy.shape[0] // cell, energy.shape[1] // cell
        cells = energy[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell)
        cells = cells.swapaxes(1, 2).reshape(rows * columns, cell * cell)
        detail = np.sqrt(cells.mean(axis=1))
        order = np.argsort(-detail, kind="stable")
        (row, column), (y, x) = np.divmod(order, columns), np.divmod(cells.argmax(1)[order], cell)
        places = np.column_stack([column * cell + x + 1, row * cell + y + 1, np.ones(len(order))])
        return (places @ to_full_size(self.coarsest).T)[:, :2], detail[order]
