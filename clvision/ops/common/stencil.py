"""Build options for kernels on lib/stencil.h."""

from __future__ import annotations

from clvision.core.image import S32, PixelType
from clvision.core.launch import Define, Run
from clvision.core.target import Target
from clvision.core.view import View


def stencil_shape(run: Run, dst: View, src: View, radius: int) -> dict[str, Define]:
    """Vectors and rows for lib/stencil.h, few enough that widened sums stay in registers."""
    lanes = run.target.lanes(src.type)
    if run.target.stores_one_vector:
        lanes = min(max(lanes >> max(radius - 1, 0), 4), run.target.lanes(dst.type))
    return {"T": src.type, "CHANNELS": src.channels, "LANES": lanes, "ROWS": 4}


def sum_types(target: Target, narrowest: PixelType) -> dict[str, Define]:
    """For filters/weighted_sum.h. A GPU has no 16-bit lanes, but two such sums share a word."""
    if target.has_short_lanes or narrowest.size > 2:
        return {"SUM": narrowest}
    return {"SUM": S32, "PAIRED_SUM": narrowest}
