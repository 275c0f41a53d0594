"""Masks that are hard on connectivity, for the tests of this family."""

import numpy as np

# Either side of a word of 32 pixels, and of a band of rows.
SIZES = ((1, 1), (1, 70), (70, 1), (2, 3), (9, 31), (24, 32), (25, 33), (49, 64), (75, 131))


def spiral(side):
    """One line, a pixel wide, that winds from the corner to the middle."""
    y, x = np.ogrid[:side, :side]
    ring = np.minimum(np.minimum(x, side - 1 - x), np.minimum(y, side - 1 - y))
    return (ring % 2 == 0) ^ ((y == x + 1) & (x == ring) & (y <= side // 2))


def disks(height, width, *circles):
    y, x = np.ogrid[:height, :width]
    return np.any([(x - cx) ** 2 + (y - cy) ** 2 <= r * r for cx, cy, r in circles], axis=0)


def masks(rng):
    """Boolean masks: noise of several densities, flat ones, and regular patterns."""
    for size in SIZES:
        for density in (0.03, 0.45, 0.6, 0.97):
            yield rng.random(size) < density
    yield np.zeros((30, 64), bool)
    yield np.ones((30, 64), bool)
    yield np.indices((40, 97)).sum(axis=0) % 2 == 0
    yield spiral(101)
    # Words crowded with runs: dither and hatching, with flaws that part or join them.
    y, x = np.indices((60, 200))
    for crowd in ((x + y) % 2 == 0, (x % 2 == 0) | (y % 23 == 0), (x + y) % 5 % 2 == 1):
        for flaws in (0.003, 0.05):
            yield crowd ^ (rng.random(crowd.shape) < flaws)
    yield disks(90, 200, (40, 40, 35), (100, 50, 30), (199, 0, 50))
    # Longer than one turn of a work-group along a row.
    yield rng.random((5, 4200)) < 0.6


def painted(rng, mask, dtype):
    """`mask` in `dtype`, its objects any values but zero."""
    kind = np.dtype(dtype).kind
    if kind == "f":
        values = np.array([np.nan, -np.inf, -1.5, 0.25], dtype)
        return np.where(mask, rng.choice(values, mask.shape), np.float32(-0.0))
    limits = np.iinfo(dtype)
    values = np.array([1, limits.max, limits.max // 2 + 1, limits.min or 2], dtype)
    return rng.choice(values, mask.shape) * mask


def as_bytes(mask):
    return mask.astype("uint8") * 255
