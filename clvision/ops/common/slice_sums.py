"""Weighted sums along a volume's z, for filters and for resampling."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.launch import Run
from clvision.core.view import Array, View
from clvision.ops.common.scale import Scale


class SliceWeights(NamedTuple):
    """The tables of kernels/filters/weigh_slices.cl."""

    rows: Array
    slices: Array
    weights: Array
    taps: int


def weigh_slices(
    run: Run, dst: View, src: View, border: Border, table: SliceWeights, scale: Scale, is_mean: bool
) -> None:
    """The views are by slices. The weights of a mean add up to 1."""
    target = run.target
    shape = {"LANES": target.slice_lanes, "ROWS": target.copy_rows, "ANCHORED": is_mean}
    kernel = run.kernel(
        "filters/weigh_slices.cl", "weigh_slices", T=src.type, **shape, **scale.defines
    )
    args = dst, src, border, *table, scale.argument
    kernel.over_vectors(dst.samples, dst.height * dst.frames, *args)
