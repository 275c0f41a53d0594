"""3×3 matrices that map (x, y, 1) to a multiple of (x', y', 1)."""

from __future__ import annotations

import math

from clvision.core.params import Rows

Point = tuple[float, float]


def inverted(m: Rows) -> Rows | None:
    """None if `m` is singular, as far as floats can tell."""

    def terms(row: int, column: int) -> Point:
        a, b, left, right = m[(row + 1) % 3], m[(row + 2) % 3], (column + 1) % 3, (column + 2) % 3
        return a[left] * b[right], -a[right] * b[left]

    parts = [m[0][column] * term for column in range(3) for term in terms(0, column)]
    determinant = sum(parts)
    if not abs(determinant) > 1e-12 * sum(map(abs, parts)):
        return None
    result = tuple(tuple(sum(terms(n, row)) / determinant for n in range(3)) for row in range(3))
    return result if all(math.isfinite(value) for row in result for value in row) else None


def turns(corners: Rows) -> list[float]:
    """At each corner of a polygon, a number that is positive if the outline turns clockwise."""
    triples = ((corners[n - 2], corners[n - 1], corners[n]) for n in range(len(corners)))
    return [(b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0]) for a, b, c in triples]


def onto_corners(corners: Rows, width: int, height: int) -> Rows:
    """Takes the corner pixels of an image of this size to `corners`, which are convex."""
    # Each corner's depth is in proportion to the triangle that the other three make.
    at_last, _, at_second, at_third = turns(corners)
    first, second, last = (
        (x * depth, y * depth, depth)
        for (x, y), depth in (
            (corners[0], 1.0),
            (corners[1], at_last / at_third),
            (corners[3], at_second / at_third),
        )
    )
    across, down = max(width - 1, 1), max(height - 1, 1)
    return tuple(
        ((b - a) / across, (c - a) / down, a) for a, b, c in zip(first, second, last, strict=True)
    )
