"""Picks and launches the kernels that correlate an image with a matrix."""

from __future__ import annotations

from clvision.core.border import Border
from clvision.core.image import S64, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.ops.filters import _separable
from clvision.ops.filters._matrix import Weights
from clvision.ops.filters._scale import Scale, float_scale, sum_range, whole_scale

_STENCIL_SIDE = 7


def scratch(image: Spec, weights: Weights) -> int:
    height, width = weights.matrix.shape
    if max(width, height) // 2 > _separable.MAX_RADIUS:
        return image.retyped(S64).sized(image.width, image.height + height).bytes
    return _separable.line_bytes(image, width)


def correlate(
    run: Run, dst: View, src: View, weights: Weights, border: Border, truncate: bool
) -> None:
    matrix, side = weights.matrix, max(weights.matrix.shape)
    if weights.is_whole and not src.type.is_float:
        sums = sum_range(src.type, *weights.totals)
        scale = whole_scale(dst.type, sums, int(weights.divisor), truncate, narrow=run.is_cpu)
    else:
        scale = float_scale(dst.type, weights.divisor, truncate)
    # Only the list of taps leaves out weights of 0, which would otherwise pass a NaN on.
    may_weigh_all = not src.type.is_float or matrix.all()
    factors = weights.factors() if side > 3 else None
    if factors and may_weigh_all and side // 2 <= _separable.MAX_RADIUS:
        _separable.separable(run, dst, src, factors[0].tolist(), factors[1].tolist(), border, scale)
    elif factors and min(matrix.shape) > 1:
        _two_passes(run, dst, src, *factors, border, scale)
    elif may_weigh_all and side <= _STENCIL_SIDE:
        _stencil(run, dst, src, matrix, border, scale)
    else:
        _taps(run, dst, src, matrix, len(matrix) // 2, border, scale)


def _stencil(run: Run, dst: View, src: View, matrix: NDArray, border: Border, scale: Scale) -> None:
    radius_y, radius_x = (side // 2 for side in matrix.shape)
    shape = _separable.stencil_shape(run, src, max(radius_x, radius_y))
    if run.is_cpu:
        shape["LANES"] = run.lanes(scale.sum)
    defines = {"RADIUS_X": radius_x, "RADIUS_Y": radius_y, **shape, **scale.defines}
    args = dst, src, border, run.upload(matrix.astype(scale.sum.dtype)), *scale.args
    kernel = run.kernel("filters/small_matrix.cl", "stencil", **defines)
    kernel.over_vectors(dst.samples, dst.height, *args)


def _taps(
    run: Run, dst: View, src: View, matrix: NDArray, above: int, border: Border, scale: Scale
) -> None:
    """The matrix's first row lies `above` rows over the result's."""
    y, x = np.nonzero(matrix)
    places = np.stack([(x - matrix.shape[1] // 2) * src.channels, y - above], 1).astype("int32")
    tables = run.upload(places), run.upload(matrix[y, x].astype(scale.sum.dtype))
    lanes = run.lanes(scale.sum if run.is_cpu else src.type)
    kernel = run.kernel("filters/taps.cl", "weigh_taps", T=src.type, LANES=lanes, **scale.defines)
    kernel.over_vectors(dst.samples, dst.height, dst, src, border, *tables, len(y), *scale.args)


def _two_passes(
    run: Run, dst: View, src: View, across: NDArray, down: NDArray, border: Border, scale: Scale
) -> None:
    """The rows between the passes include those beyond the image, so the second needs no border."""
    rows = run.image(src.spec.retyped(scale.sum).sized(src.width, src.height + len(down) - 1))
    _taps(run, rows, src, across[None], len(down) // 2, border, scale.unscaled())
    _taps(run, dst, rows, down[:, None], 0, Border(), scale)
