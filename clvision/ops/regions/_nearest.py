"""The nearest site to every pixel, behind `distance` and `expand-labels`."""

from __future__ import annotations

import math

from clvision.core.image import S32, S64
from clvision.core.launch import Define, Run, Scalar
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.components import WORD, word_lanes, words_in

_BAND = 24
_TEAMS_PER_CORE = 16
_LEAST_ROWS = 4


def _padded(width: int) -> int:
    return (words_in(width) + 1) * WORD


def farthest(image: View) -> int:
    """No two pixels are as far apart as the root of this."""
    return image.width**2 + image.height**2


def find_nearest(
    run: Run, source: str, dst: View, src: View, nonzero: bool, limit: int, **defines: Define
) -> None:
    """Run `source` (see kernels/regions/nearest_rows.h) on the zeros of `src`, or on the rest.

    Sites at a squared distance above `limit` are out of reach.
    """
    width, height = src.width, src.height
    padded, bands, lanes = _padded(width), ceil_div(height, _BAND), word_lanes(run, S32)
    far = math.isqrt(limit) + 1
    cost = S32 if (padded + WORD) ** 2 + far**2 <= S32.highest else S64
    team = run.target.team
    defines |= {"T": src.type, "CHANNELS": src.channels, "COST": cost, "TEAM": team}
    pack, carry, search = (
        run.kernel(source, name, LANES=lanes, ROWS=_BAND, **defines)
        for name in ("pack_columns", "carry_columns", "nearest_rows")
    )
    sites, above, below = (run.array("int32", padded * bands) for _ in range(3))
    pack.over_vectors(padded, height, sites, src, int(nonzero))
    carry.launch((padded // lanes,), (32,), above, below, sites, width, bands)

    rows = max(ceil_div(height, _TEAMS_PER_CORE * run.target.cores), _LEAST_ROWS)
    teams = ceil_div(height, rows)
    gaps, anchors = (run.array("int32", teams * size) for size in (padded, words_in(width) + 2))
    args = dst, src, sites, above, below, gaps, anchors, rows, far, Scalar(S64, limit)
    search.launch((teams * team,), (team,), *args)
