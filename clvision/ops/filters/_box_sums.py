"""Sums and means under a box of any size, at a cost that does not grow with it."""

from __future__ import annotations

from clvision.core.border import Border
from clvision.core.image import F32, S32, U32, U64
from clvision.core.launch import Run
from clvision.core.sizes import ceil_div, round_up
from clvision.core.view import View
from clvision.ops.common import gpu_tile
from clvision.ops.common.scale import integer_scale, sum_range
from clvision.ops.common.separable_filter import band_rows, lines
from clvision.ops.geometry.transpose import Transpose

_GPU_GROUP = 256
_GPU_BAND_ROWS = 64


def integer_sums(
    run: Run,
    dst: View,
    src: View,
    size: tuple[int, int],
    border: Border,
    divisor: int = 1,
    truncate: bool = False,
) -> None:
    """The exact sum under a box anchored at size // 2, over `divisor`; `dst` may have any type."""
    width, height = size
    scale = integer_scale(dst.type, sum_range(src.type, width * height), divisor, truncate)
    if gpu_tile.suits(run, src, width, height):
        shape = {"WIDTH": width, "HEIGHT": height, **scale.defines}
        source = "filters/box_tile.cl"
        gpu_tile.launch(run, source, "box", width // 2, dst, src, border, scale.argument, **shape)
        return
    total = U32 if scale.sum == S32 else U64
    defines = {"T": src.type, "TOTAL": total, "CHANNELS": src.channels, **scale.defines}
    if run.target.sweeps_bands:
        # A band starts by adding up a whole window of rows, so under a tall one there are fewer.
        rows = max(
            band_rows(run, dst.height, 32), min(2 * height, ceil_div(dst.height, run.target.cores))
        )
        bands = ceil_div(dst.height, rows)
        spare = lines(run, src, scale, width, 2 * bands)
        kernel = run.kernel("filters/box_cpu.cl", "box", LANES=32, **defines)
        kernel.launch((bands,), None, dst, src, border, width, height, scale.argument, spare, rows)
        return
    defines |= {"GROUP": _GPU_GROUP, "LANES": 8 if src.channels == 1 else 4}
    totals = run.image(src.spec.retyped(total))
    kernel = run.kernel("filters/box_gpu.cl", "row_totals", **defines)
    kernel.launch((_GPU_GROUP, src.height), (_GPU_GROUP, 1), totals, src)
    rows = round_up(2 * height, _GPU_BAND_ROWS)
    args = dst, totals, border, width, height, scale.argument, rows
    kernel = run.kernel("filters/box_gpu.cl", "box", **defines)
    kernel.launch((dst.samples, ceil_div(dst.height, rows)), None, *args)


def float_means(run: Run, dst: View, src: View, size: tuple[int, int], border: Border) -> None:
    """Rows are turned into columns, whose runs are the ones that vectors can add."""
    strip = run.target.float_box_strip
    kernel = run.kernel("filters/box_float.cl", "mean_of_runs", T=F32, STRIP=strip)

    def means_down(result: View, image: View, top: int, length: int) -> None:
        origin = -(top % length)
        items = (
            ceil_div(image.samples, strip * kernel.lanes),
            ceil_div(image.height - origin, length),
        )
        kernel.launch(items, None, result, image, border, origin, length)

    length, lanes = size[0], kernel.lanes
    # A CPU turns a few rows at a time into lines, if the room of a second image holds any.
    blocks = ceil_div(src.width, length) + 1
    pitch = round_up(blocks * length * src.channels, lanes)
    workers = min(src.samples * src.height // (pitch * lanes), 4 * run.target.cores)
    if run.target.sweeps_bands and workers:
        upright, spare = run.image(dst.spec), run.array("float32", workers * pitch * lanes)
        across = run.kernel("filters/box_float.cl", "mean_of_row_runs", T=F32, STRIP=strip)
        across.launch((workers,), None, upright, src, border, length, spare, pitch)
    else:
        turned = run.image(dst.spec.transposed())
        Transpose().apply(run, turned, src)
        means = run.image(turned.spec)
        means_down(means, turned, 0, length)
        del turned
        upright = run.image(dst.spec)
        Transpose().apply(run, upright, means)
    means_down(dst, upright, src.top, size[1])
