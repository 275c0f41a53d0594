"""The tiles of a pyramid's levels, made as the rows of its picture come."""

from __future__ import annotations

from collections.abc import Iterator

from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.io.formats.halving import halved

TILE = 256
_LARGEST_OVERVIEW = 2048


def level_specs(spec: Spec) -> list[Spec]:
    """Each half the size of the one before: as many as its file had, and down to an overview."""
    levels = [spec]
    while (side := max(spec.width, spec.height)) > 1 and (
        len(levels) < spec.tags.levels or side > _LARGEST_OVERVIEW
    ):
        spec = spec.resized(ceil_div(spec.width, 2), ceil_div(spec.height, 2))
        levels.append(spec)
    return levels


def tiles(strips: Iterator[NDArray], levels: list[Spec]) -> Iterator[tuple[int, NDArray]]:
    """Each with its level's number. `strips` are TILE rows of the first level."""
    waiting: list[list[NDArray]] = [[] for _ in levels]
    rows = [0] * len(levels)
    for strip in strips:
        for number, spec in enumerate(levels):
            waiting[number].append(strip)
            rows[number] += len(strip)
            if rows[number] % TILE and rows[number] < spec.height:
                break
            strip, waiting[number] = np.concatenate(waiting[number]), []
            padded = np.pad(strip, ((0, -len(strip) % TILE), (0, -spec.width % TILE), (0, 0)))
            for left in range(0, spec.width, TILE):
                yield number, padded[:, left : left + TILE]
            if number + 1 < len(levels):
                strip = halved(strip, spec)
