"""Joins the components of an image's strips where they meet at the seams."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import NamedTuple

from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.strips import Strips
from clvision.core.view import View
from clvision.ops.common.objects import most_steps

# A piece's or a contact's entries, and their copies while they are being joined.
_BYTES_PER_ENTRY = 40


class Ends(NamedTuple):
    """A strip's first and last row, or slice, as (2, rows, width)."""

    roots: NDArray
    """Each pixel's component, by numbers that rise in raster order; 0 for the background."""
    values: NDArray
    """That component's label or score."""


class Pieces(NamedTuple):
    """The components of one strip that reach a seam, by rising root."""

    roots: NDArray
    values: NDArray
    first: NDArray
    """For each, the first piece of its whole component, counting through all strips."""


def join_pieces(
    run: Run, strips: Strips, connectivity: int, ends_of: Callable[[View], Ends]
) -> dict[int, Pieces]:
    """By each strip's top row."""
    count = entries = 0
    above = np.zeros((strips.spec.slice_height or 1, strips.area.width), "int64")
    contacts = []

    def visit(strip: View, *operands: View) -> tuple[int, NDArray, NDArray]:
        nonlocal count, entries, above
        ends = ends_of(strip)
        starts = (np.diff(ends.roots, prepend=0) != 0) & (ends.roots != 0)
        roots, places, pieces = np.unique(ends.roots[starts], True, True)
        # Pieces are numbered from 1 here, which leaves 0 for the background.
        numbers = np.append(0, pieces + count + 1)[starts.cumsum()].reshape(starts.shape)
        numbers *= ends.roots != 0
        contacts.append(_contacts(above, numbers[0], most_steps(connectivity)) - 1)
        above, count = numbers[1], count + len(roots)
        entries += len(roots) + contacts[-1].shape[1]
        run.check_table("the list of objects that cross strips", entries * _BYTES_PER_ENTRY)
        return strip.top, roots - 1, ends.values[starts][places]

    found = strips.map(visit)
    first = lowest_linked(count, *np.concatenate(contacts, axis=1))
    parts = np.split(first, np.cumsum([len(roots) for _, roots, _ in found])[:-1])
    return {top: Pieces(*rest, part) for (top, *rest), part in zip(found, parts, strict=True)}  # type: ignore[call-arg]


def _contacts(upper: NDArray, lower: NDArray, axes: int) -> NDArray:
    """The pairs of pieces that touch along up to `axes` axes at once, as two rows."""
    (rows, width), around, pairs = upper.shape, np.pad(upper, 1), []
    for down, across in itertools.product((-1, 0, 1) if rows > 1 else (0,), (-1, 0, 1)):
        if abs(down) + abs(across) < axes:
            beside = around[1 + down : 1 + down + rows, 1 + across : 1 + across + width]
            touching = (beside != 0) & (lower != 0)
            found = np.stack([beside[touching], lower[touching]])
            # Each once for a stretch of contact.
            pairs.append(found[:, np.diff(found, prepend=0).any(axis=0)])
    return np.unique(np.concatenate(pairs, 1), axis=1)


def lowest_linked(count: int, one: NDArray, other: NDArray) -> NDArray:
    """Union-find on arrays: for each of `count` nodes, the lowest that these links lead to."""
    parents = np.arange(count)
    while len(one):
        np.minimum.at(parents, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(above := parents[parents], parents):
            parents = above
        one, other = parents[one], parents[other]
        one, other = one[one != other], other[one != other]
    return parents
