"""Launches the kernels for filters that are a row of weights times a column."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from clvision.core.border import Border
from clvision.core.image import U8, U16, PixelType, Spec
from clvision.core.launch import Argument, Define, Run
from clvision.core.lazy import np
from clvision.core.sizes import ceil_div
from clvision.core.target import Target
from clvision.core.view import Array, View
from clvision.ops.common import gpu_tile
from clvision.ops.common.scale import Scale, float_scale, integer_scale, sum_range
from clvision.ops.common.stencil import stencil_shape, sum_types
from clvision.ops.common.tables import on_device

SMALL_SIDE = 5
MAX_RADIUS = 96
"""Of `separable`: on a GPU, a line and its margins must fit in local memory."""
BYTES_RADIUS = 18
"""Of `blur_bytes`, whose error is then under 0.15."""
_FRACTION_BITS = 7
_BANDS_PER_CORE = 4
_GPU_GROUP = 128
# Of scratch lines on a CPU; no more bands than this are made however many cores there are.
_MAX_BANDS = 128


def small_blur(
    run: Run,
    dst: View,
    src: View,
    across: tuple[int, ...],
    down: tuple[int, ...],
    border: Border,
    truncate: bool,
) -> None:
    """The mean under symmetric integer weights, an odd number up to SMALL_SIDE each way."""
    defines, scale = _small_arithmetic(run.target, src.type, across, down, truncate)
    # Bytes are summed in pairs, which leaves room for whole vectors.
    radius = 1 if src.type == U8 else max(len(across), len(down)) // 2
    kernel = run.kernel(
        "filters/small_blur.cl", "stencil", **defines, **stencil_shape(run, dst, src, radius)
    )
    kernel.over_vectors(dst.samples, dst.height, dst, src, border, scale)


@lru_cache(maxsize=64)
def _small_arithmetic(
    target: Target, type: PixelType, across: tuple[int, ...], down: tuple[int, ...], truncate: bool
) -> tuple[dict[str, Define], Argument]:
    """Kept, as working it out takes longer than a GPU takes to blur."""
    total = sum(across) * sum(down)
    if type.is_float:
        scale = float_scale(type, total)
    else:
        sums = sum_range(type, total)
        scale = integer_scale(
            type, sums, total, truncate, narrow=target.has_short_lanes, built_in=True
        )
    defines = scale.defines | sum_types(target, U16 if type == U8 else scale.sum)
    defines |= {"RADIUS_X": len(across) // 2, "ACROSS": ",".join(map(str, across))}
    defines |= {"RADIUS_Y": len(down) // 2, "DOWN": ",".join(map(str, down))}
    return defines, scale.argument


def blur_bytes(
    run: Run,
    dst: View,
    src: View,
    across: tuple[float, ...],
    down: tuple[float, ...],
    border: Border,
) -> None:
    """The nearest u8 under symmetric weights that are multiples of 2**-16 and add up to 1."""
    scale = _byte_scale(run.target, len(across) // 2 + len(down) // 2 + 2)
    tables = _byte_weights(across), _byte_weights(down)
    separable(run, dst, src, *tables, border, scale, fraction_bits=_FRACTION_BITS)


@lru_cache(maxsize=64)
def _byte_weights(weights: tuple[float, ...]) -> tuple[int, ...]:
    table = [round(weight * 2**16) for weight in weights]
    table[len(table) // 2] //= 2
    return tuple(table)


@lru_cache(maxsize=64)
def _byte_scale(target: Target, products: int) -> Scale:
    unit = 2**_FRACTION_BITS
    scale = integer_scale(
        U8, sum_range(U8, unit), unit, False, narrow=target.has_short_lanes, built_in=True
    )
    # Each product is cut short by half a unit on average.
    return scale.with_bias((unit + products) // 2)


def band_rows(run: Run, height: int, least: int) -> int:
    """Rows for each work-item on a CPU: a multiple of `least`."""
    bands = min(_BANDS_PER_CORE * run.target.cores, _MAX_BANDS)
    return ceil_div(height, bands * least) * least


def lines(run: Run, src: View, scale: Scale, margin: int, count: int) -> View:
    """Scratch rows of sums, `margin` pixels longer than the image's and some vectors more."""
    samples = (src.width + margin) * src.channels
    return run.image(Spec((samples // 64 + 3) * 64, count, 1, scale.sum))


def separable(
    run: Run,
    dst: View,
    src: View,
    across: Sequence[float],
    down: Sequence[float],
    border: Border,
    scale: Scale,
    *,
    anchored: bool = False,
    fraction_bits: int = 0,
) -> None:
    """Correlate with an odd number of weights each way, of no more than MAX_RADIUS a side.

    `anchored` is for float weights that are symmetric and add up to 1: it keeps a flat image flat.
    """
    radius_x, radius_y = len(across) // 2, len(down) // 2
    symmetric = all(list(weights) == list(weights)[::-1] for weights in (across, down))
    defines = {"SYMMETRIC": symmetric, "ANCHORED": anchored, **scale.defines}
    defines["FRACTION_BITS"] = fraction_bits
    weights = on_device(run, _weights, (*across, *down), scale.sum)
    has_room = fraction_bits or (src.type.size, scale.sum.size) == (2, 4)
    if has_room and gpu_tile.suits(run, src, len(across), len(down)):
        defines |= {"WIDTH": len(across), "HEIGHT": len(down)}
        source, rest = "filters/separable_tile.cl", (border, weights, scale.argument)
        gpu_tile.launch(run, source, "separable", radius_x, dst, src, *rest, **defines)
        return
    defines["T"] = src.type
    args = dst, src, border, weights, radius_x, radius_y, scale.argument
    source = "filters/separable.cl"
    if run.target.sweeps_bands:
        kernel = run.kernel(
            source, "separable", LANES=run.target.lanes(scale.sum), ROWS=4, **defines
        )
        rows = band_rows(run, dst.height, 32)
        bands = ceil_div(dst.height, rows)
        kernel.launch((bands,), None, *args, lines(run, src, scale, len(across), 4 * bands), rows)
        return
    rows = 16 // scale.sum.size
    # Narrow margins are taken out of the group's vectors, so that no work-item has two columns.
    margins = ceil_div(radius_x * src.channels, 16) * 8
    made = _GPU_GROUP - margins if margins <= _GPU_GROUP // 4 else _GPU_GROUP
    defines |= {"RADIUS_X": radius_x, "CHANNELS": src.channels, "GROUP": _GPU_GROUP, "MADE": made}
    kernel = run.kernel(source, "separable", LANES=4, ROWS=rows, **defines)
    groups = ceil_div(dst.samples, 4 * made)
    kernel.launch((groups * _GPU_GROUP, ceil_div(dst.height, rows)), (_GPU_GROUP, 1), *args)


def _weights(run: Run, weights: tuple[float, ...], type: PixelType) -> Array:
    return run.upload(np.array(weights, type.dtype))
