"""The nearest site to every pixel, behind `distance` and `expand-labels`."""

from __future__ import annotations

import math

from clvision.core.image import S32, S64, Spec
from clvision.core.launch import Define, Kernel, Run, Scalar
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, View
from clvision.ops.common.components import WORD, word_lanes, words_in

_BAND = 24
_TEAMS_PER_CORE = 16
_MIN_ROWS = 4
NO_SITE = 1 << 30
"""As a row: no site below, or if negative, none above."""


def _padded(width: int) -> int:
    return (words_in(width) + 1) * WORD


def farthest(image: Spec) -> int:
    """No two pixels are as far apart as the root of this."""
    return image.width**2 + image.height**2


class Nearest:
    """Runs `source` (see kernels/regions/nearest_rows.h) on the zeros of `src`, or on the rest.

    Sites at a squared distance above `limit` are out of reach. Call one method, once.
    """

    def __init__(
        self, run: Run, source: str, src: View, nonzero: bool, limit: int, **defines: Define
    ) -> None:
        self._run, self._source, self._src, self._limit = run, source, src, limit
        self._padded, self._bands = _padded(src.width), ceil_div(src.height, _BAND)
        self._far, self._lanes = math.isqrt(limit) + 1, word_lanes(run, S32)
        cost = S32 if (self._padded + WORD) ** 2 + self._far**2 <= S32.highest else S64
        shape = {"T": src.type, "CHANNELS": src.channels, "COST": cost, "TEAM": run.target.team}
        self._defines: dict[str, Define] = defines | shape  # type: ignore[assignment]
        self._sites, self._above, self._below = (
            run.array("int32", self._padded * self._bands) for _ in range(3)
        )
        pack = self._kernel("pack_columns")
        pack.over_vectors(self._padded, src.height, self._sites, src, int(nonzero))

    def _kernel(self, name: str) -> Kernel:
        return self._run.kernel(self._source, name, LANES=self._lanes, ROWS=_BAND, **self._defines)

    def _carry(self, beyond: NDArray | None) -> Array:
        ends = self._run.array("int32", 2 * self._padded)
        outer = self._sites if beyond is None else self._run.upload(beyond)
        args = self._above, self._below, ends, self._sites, outer, beyond is not None
        self._kernel("carry_columns").launch(
            (self._padded // self._lanes,), (32,), *args, self._src.width, self._bands
        )
        return ends

    def ends(self) -> NDArray:
        """A row of each column's last site, and a row of its first."""
        return np.array(self._run.read(self._carry(None))).reshape(2, -1)

    def write(self, dst: View, beyond: NDArray | None = None) -> None:
        """For a strip, `beyond` is like the `ends` of all above it and of all below it."""
        run, src, team = self._run, self._src, self._run.target.team
        self._carry(beyond)
        rows = max(ceil_div(src.height, _TEAMS_PER_CORE * run.target.cores), _MIN_ROWS)
        teams = ceil_div(src.height, rows)
        sizes = self._padded, words_in(src.width) + 2
        gaps, anchors = (run.array("int32", teams * size) for size in sizes)
        args = dst, src, self._sites, self._above, self._below, gaps, anchors, rows, self._far
        self._kernel("nearest_rows").launch(
            (teams * team,), (team,), *args, Scalar(S64, self._limit)
        )
