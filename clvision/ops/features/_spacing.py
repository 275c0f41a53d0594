"""Thins points out, so that no two are nearer than a distance."""

from __future__ import annotations

import math

from clvision.core.image import MAX_SIDE, S64
from clvision.core.launch import Argument, Run, Scalar
from clvision.core.lazy import NDArray, np
from clvision.ops.features._keypoints import ranked

_SOURCE = "features/spacing.cl"
_FIRST_ROUNDS, _MAX_ROUNDS = 4, 64


def spaced(
    run: Run, x: NDArray, y: NDArray, strengths: NDArray, distance: float, settled: int = 0
) -> NDArray:
    """The indices, strongest first, of points that have no stronger kept one within `distance`.

    The points are whole pixels in raster order. The `settled` strongest are kept in any case.
    """
    order, count = ranked(strengths), len(x)
    if distance <= 1 or count < 2:
        return order
    distance = min(distance, 2 * MAX_SIDE)
    table = np.empty((count, 3), "int32")
    table[:, 0], table[:, 1] = x, y
    table[order, 2] = np.arange(count, dtype="int32")
    reach, squared = math.ceil(distance) - 1, Scalar(S64, math.ceil(distance * distance))
    points = run.upload(table), count, reach, squared
    if run.target.spaces_in_turn:
        state = run.array("int32", count, zeroed=True)
        kernel = run.kernel(_SOURCE, "drop_in_turn")
        kernel.launch((1,), None, state, *points, settled, run.upload(order))
        dropped = run.read(state)
    else:
        dropped = _drop_in_rounds(run, count, points, settled)
    survivors: NDArray = order[dropped[order] == 0]
    return survivors


def _drop_in_rounds(run: Run, count: int, points: tuple[Argument, ...], settled: int) -> NDArray:
    keep, drop = run.kernel(_SOURCE, "keep_unrivalled"), run.kernel(_SOURCE, "drop_around_kept")
    state, done = run.array("int32", 2 * count + 1, zeroed=True), 0
    while True:
        for _ in range(min(max(done, _FIRST_ROUNDS), _MAX_ROUNDS)):
            done += 1
            keep.launch((count,), None, state, *points, settled, done)
            drop.launch((count,), None, state, *points, done)
        dropped = run.read(state, count + 1)
        if dropped[count] < done:
            return dropped
