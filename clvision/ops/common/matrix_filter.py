"""Picks and launches the kernels that correlate an image with a matrix."""

from __future__ import annotations

from clvision.core.border import Border
from clvision.core.image import F32, S16, S32, U16, Spec
from clvision.core.launch import Run, Scalar, Struct
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, View
from clvision.ops.common import gpu_tile, separable_filter
from clvision.ops.common.scale import Scale, float_scale, integer_scale, sum_range
from clvision.ops.common.stencil import stencil_shape
from clvision.ops.common.tables import on_device
from clvision.ops.common.weights import Weights

# A row of the matrix is unrolled, so a wider one would take long to build.
_TILED_WIDTH = 15
_STRIP = 512


def correlate(
    run: Run, dst: View, src: View, weights: Weights, border: Border, truncate: bool
) -> None:
    matrix, side = weights.matrix, max(weights.matrix.shape)
    if weights.is_integer and not src.type.is_float:
        sums = sum_range(src.type, *weights.totals)
        scale = integer_scale(
            dst.type, sums, int(weights.divisor), truncate, narrow=run.target.has_short_lanes
        )
    else:
        scale = float_scale(dst.type, weights.divisor, truncate)
    # Only the list of taps leaves out weights of 0, which would otherwise pass a NaN on.
    may_multiply_zeros = not src.type.is_float or matrix.all()
    fits_tiles = scale.sum == S32 and weights.fits_bytes and matrix.shape[1] <= _TILED_WIDTH
    factors = weights.factors if side > 3 else None
    if factors and may_multiply_zeros and side // 2 <= separable_filter.MAX_RADIUS:
        separable_filter.separable(
            run, dst, src, factors[0].tolist(), factors[1].tolist(), border, scale
        )
    elif factors and min(matrix.shape) > 1:
        two_passes(run, dst, src, *factors, border, scale)
    elif fits_tiles and gpu_tile.suits(run, src, *matrix.shape):
        _in_tiles(run, dst, src, matrix, border, scale)
    elif may_multiply_zeros and side <= run.target.stencil_side:
        _stencil(run, dst, src, matrix, border, scale)
    else:
        _taps(run, dst, src, matrix, len(matrix) // 2, border, scale)


def _in_tiles(
    run: Run, dst: View, src: View, matrix: NDArray, border: Border, scale: Scale
) -> None:
    (height, width), depth = matrix.shape, 4 // src.type.size
    stacks = height // depth + 1
    weights = on_device(run, _stacked, matrix.astype("int8").tobytes(), width, stacks, depth)
    args = border, weights, height // 2, scale.argument
    defines = {"WIDTH": width, "STACKS": stacks, **scale.defines}
    gpu_tile.launch(
        run, "filters/matrix_tile.cl", "correlate", width // 2, dst, src, *args, **defines
    )


def _stacked(run: Run, matrix: bytes, width: int, stacks: int, depth: int) -> Array:
    """The weights as kernels/filters/matrix_tile.cl reads them."""
    rows = np.frombuffer(matrix, "int8").reshape(-1, width)
    words = np.zeros((stacks, 2, width, 4), "int8")
    for lower in (0, 1):
        placed = np.pad(rows, [(lower, stacks * depth - len(rows) - lower), (0, 0)])
        words[:, lower, :, :depth] = placed.reshape(stacks, depth, width).swapaxes(1, 2)
    return run.upload(words)


def _stencil(run: Run, dst: View, src: View, matrix: NDArray, border: Border, scale: Scale) -> None:
    radius_y, radius_x = (side // 2 for side in matrix.shape)
    shape = stencil_shape(run, dst, src, max(radius_x, radius_y))
    most = abs(matrix).sum() * max(src.type.highest, -src.type.lowest) if matrix.any() else 0
    term = F32 if most <= 2**24 and run.target.sums_terms_in_floats else scale.sum
    defines = {"RADIUS_X": radius_x, "RADIUS_Y": radius_y, "TERM": term, **shape, **scale.defines}
    weights = (Scalar(term, weight) for weight in matrix.ravel().tolist())
    args = dst, src, border, Struct((scale.argument, *weights))
    kernel = run.kernel("filters/small_matrix.cl", "stencil", **defines)
    kernel.over_vectors(dst.samples, dst.height, *args)


def _taps(
    run: Run, dst: View, src: View, matrix: NDArray, above: int, border: Border, scale: Scale
) -> None:
    """The matrix's first row lies `above` rows over the result's."""
    if run.target.sweeps_bands:
        _taps_on_cpu(run, dst, src, matrix, above, border, scale)
        return
    y, x = np.nonzero(matrix)
    places = np.stack([(x - matrix.shape[1] // 2) * src.channels, y - above], 1).astype("int32")
    tables = run.upload(places), run.upload(matrix[y, x].astype(scale.sum.dtype))
    kernel = run.kernel("filters/taps_gpu.cl", "weigh_taps", T=src.type, **scale.defines)
    kernel.over_vectors(dst.samples, dst.height, dst, src, border, *tables, len(y), scale.argument)


def _taps_on_cpu(
    run: Run, dst: View, src: View, matrix: NDArray, above: int, border: Border, scale: Scale
) -> None:
    paired = scale.sum == S32 and src.type.size <= 2 and int(abs(matrix).max()) <= S16.highest
    start = 0
    if paired:
        # The kernel makes u16 samples signed by taking 32768 from each.
        start = int(matrix.sum()) * 32768 if src.type == U16 else 0
        even = np.pad(matrix, [(0, len(matrix) % 2), (0, 0)])
        matrix = np.zeros_like(even)
        matrix[::2] = even[1::2] << 16 | even[::2] & 0xFFFF
    y, x = np.nonzero(matrix)
    places = np.stack([x * src.channels, y], 1).astype("int32")
    tables = run.upload(places), run.upload(matrix[y, x].astype(scale.sum.dtype)), len(y)
    reach, height = matrix.shape[1] // 2 * src.channels, int(y.max(initial=0)) + 1
    rows = separable_filter.band_rows(run, dst.height, max(32, height))
    bands = ceil_div(dst.height, rows)
    rings = run.image(Spec(_ring_samples(reach), bands * height, 1, scale.sum))
    defines = {"T": src.type, "PAIRED": paired, "STRIP": _STRIP, **scale.defines}
    kernel = run.kernel(
        "filters/taps_cpu.cl", "weigh_taps", LANES=run.target.lanes(scale.sum), **defines
    )
    window = reach, above, height, Scalar(scale.sum, start)
    kernel.launch((bands,), None, dst, src, border, *tables, *window, scale.argument, rings, rows)


def _ring_samples(reach: int) -> int:
    return _STRIP + (2 * reach // 16 + 1) * 16


def two_passes(
    run: Run, dst: View, src: View, across: NDArray, down: NDArray, border: Border, scale: Scale
) -> None:
    """The rows between the passes include those beyond the image, so the second needs no border."""
    rows = run.image(src.spec.retyped(scale.sum).sized(src.width, src.height + len(down) - 1))
    _taps(run, rows, src, across[None], len(down) // 2, border, scale.unscaled())
    _taps(run, dst, rows, down[:, None], 0, Border(), scale)
