"""Launches the GPU kernels that are written against kernels/lib/tile.h."""

from __future__ import annotations

from clvision.core.launch import Argument, Define, Run
from clvision.core.sizes import ceil_div
from clvision.core.view import View

GROUP = 128
_ROWS = 32
_VECTORS, _VECTOR_BYTES = 32, 16
# A taller tile would not fit in 32 KB of local memory.
_LONGEST_SIDE = 33


def suits(run: Run, src: View, width: int, height: int) -> bool:
    """Whether such a window over `src` can be done in tiles."""
    return run.target.shares_tiles and src.type.size <= 2 and max(width, height) <= _LONGEST_SIDE


def halo(src: View, reach: int) -> int:
    """The vectors that hold `reach` pixels."""
    return ceil_div(reach * src.channels * src.type.size, _VECTOR_BYTES)


def launch(
    run: Run,
    source: str,
    name: str,
    reach: int,
    dst: View,
    src: View,
    *args: Argument,
    **defines: Define,
) -> None:
    """A kernel that has FOR_EACH_MADE_VECTOR and reads `reach` across."""
    margin = halo(src, reach)
    built = run.kernel(
        source, name, T=src.type, CHANNELS=src.channels, HALO=margin, ROWS=_ROWS, **defines
    )
    across = ceil_div(dst.samples, (_VECTORS - 2 * margin) * built.lanes)
    built.launch((across * GROUP, ceil_div(dst.height, _ROWS)), (GROUP, 1), dst, src, *args)
