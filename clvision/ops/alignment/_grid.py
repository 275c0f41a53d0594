"""The places of a grid's tiles that best agree with the offsets between all neighbours."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.lazy import NDArray, np
from clvision.ops.common.seams import lowest_linked

_GUESS_WEIGHT = 1e-5
_MAX_MISS = 2
"""In pixels. A match that is further from the fit contradicts the others."""
_ROUNDS = 8


class Link(NamedTuple):
    """From a tile to the one on its right, or below it."""

    first: int
    second: int
    expected: NDArray
    found: NDArray | None


class Layout(NamedTuple):
    places: NDArray
    """Each tile's left and top, in whole pixels from 0."""
    groups: NDArray
    """For each tile, the first of those that matches join it to."""
    contradicted: list[Link]


def fitted(links: list[Link], columns: int, rows: int) -> Layout:
    count = columns * rows
    if not links:
        return Layout(np.zeros((count, 2), int), np.arange(count), [])
    first, second = np.array([link[:2] for link in links]).T
    is_found = np.array([link.found is not None for link in links])
    expected = np.array([link.expected for link in links], "float64")
    found = np.array([link.expected if link.found is None else link.found for link in links], float)
    # A stage errs alike at each step, so the matches improve the guess for those that have none.
    for kind in (second - first == columns, second - first != columns):
        if (kind & is_found).any():
            expected[kind] += np.median((found - expected)[kind & is_found], axis=0)

    def solved(trust: NDArray) -> tuple[NDArray, NDArray]:
        weights = trust + _GUESS_WEIGHT
        pulls = trust[:, None] * found + _GUESS_WEIGHT * expected
        places = _least_squares(first, second, weights, pulls, columns, rows)
        return places, np.hypot(*(places[second] - places[first] - found).T)

    # Where matches contradict each other, the one that is furthest from its guess gives way.
    belief = is_found / (1 + np.hypot(*(found - expected).T) / 16)
    places, misses = solved(belief)
    for _ in range(_ROUNDS if misses[is_found].max(initial=0) > _MAX_MISS / 4 else 0):
        places, misses = solved(belief / (1 + misses**2))
    is_kept = is_found & (misses <= _MAX_MISS)
    places = solved(is_kept.astype(float))[0]
    places = np.rint(places - places[0]).astype(int)
    contradicted = [links[index] for index in np.flatnonzero(is_found & ~is_kept)]
    return Layout(
        places - places.min(0), lowest_linked(count, first[is_kept], second[is_kept]), contradicted
    )


def _least_squares(
    first: NDArray, second: NDArray, weights: NDArray, pulls: NDArray, columns: int, rows: int
) -> NDArray:
    """A row of tiles is tied only to the next, so rows are eliminated one after another."""
    sides = np.zeros((rows, columns, 2))
    np.add.at(sides.reshape(-1, 2), np.r_[first, second], np.r_[-pulls, pulls])
    degrees = np.bincount(np.r_[first, second], np.r_[weights, weights]).reshape(rows, columns)
    degrees[0, 0] += 1  # which holds the first tile at 0, 0
    is_down = second - first == columns
    down, across = (
        np.bincount(first[kind], weights[kind], rows * columns).reshape(rows, columns)
        for kind in (is_down, ~is_down)
    )
    inverses: list[NDArray] = []
    for row in range(rows):
        block = np.diag(degrees[row]) - np.diag(across[row, :-1], 1) - np.diag(across[row, :-1], -1)
        if row:
            carried = down[row - 1, :, None] * inverses[-1]
            block -= carried * down[row - 1]
            sides[row] += carried @ sides[row - 1]
        inverses.append(np.linalg.inv(block))
    places = np.zeros((rows + 1, columns, 2))
    for row in reversed(range(rows)):
        places[row] = inverses[row] @ (sides[row] + down[row, :, None] * places[row + 1])
    return places[:-1].reshape(-1, 2)
