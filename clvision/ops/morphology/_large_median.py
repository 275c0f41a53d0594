"""Medians over windows too large for a sorting network. The kernels' files explain the methods."""

from __future__ import annotations

from functools import lru_cache

from clvision.core.border import Border
from clvision.core.image import U8, U16, U32, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.window import Window

# Words of a window in bit planes: as many as a GPU's registers hold, for one result and for four.
_GPU_WORDS = 128
_GPU_WORDS_TOGETHER = 32
# Words read by one launch, which a display's driver would stop if it took seconds.
_LAUNCH_WORDS = 1 << 33


def _room(window: Window, image: Spec) -> int:
    """For the workers' tables, of which there are as many as fit: no more than bit planes take."""
    tables = _rank_tables(window, image).bytes
    if _suits_histograms(window, image):
        tables = max(tables, _column_histograms(window, image).bytes)
    return max(_planes(window, image).bytes, tables, image.bytes)


def apply(run: Run, dst: View, src: View, window: Window, border: Border) -> None:
    across, down = _words(window)
    if run.target.median_by_histograms and _suits_histograms(window, src.spec):
        _by_histograms(run, dst, src, window, border)
    elif not (most := run.target.median_bit_words) or across * down <= most[src.type.size]:
        _by_bits(run, dst, src, window, border)
    else:
        _by_ranks(run, dst, src, window, border)


def _inside(window: Window) -> NDArray:
    inside = np.zeros((window.height, window.width), bool)
    for y, left, length in window.chords:
        start = left + window.reach.left
        inside[y + window.reach.top, start : start + length] = True
    return inside


def _words(window: Window) -> tuple[int, int]:
    """Across and down, to cover the windows of 2×2 results."""
    return window.width // 16 + 1, window.height // 2 + 1


def _planes(window: Window, image: Spec) -> Spec:
    across, down = _words(window)
    blocks, pairs = ceil_div(image.width, 16) + across, ceil_div(image.height, 2) + down - 1
    return Spec(blocks * 8 * image.type.size, pairs * image.channels, 1, U32)


@lru_cache(maxsize=8)
def _masks(window: Window) -> NDArray:
    across, down = _words(window)
    inside, placed = _inside(window), np.zeros((4, 2 * down, 16 * across), bool)
    for corner in range(4):
        y, x = divmod(corner, 2)
        placed[corner, y : y + window.height, x : x + window.width] = inside
    by_column = placed.reshape(4, down, 2, 16 * across).transpose(0, 1, 3, 2)
    return np.packbits(by_column.ravel(), bitorder="little").view("<u4")


def _by_bits(run: Run, dst: View, src: View, window: Window, border: Border) -> None:
    across, down = _words(window)
    in_registers = across * down <= _GPU_WORDS
    name, shape = "median_bits_wide", {}
    if in_registers:
        together = 4 if across * down <= _GPU_WORDS_TOGETHER else 1
        name, shape = "median_bits", {"ACROSS": across, "DOWN": down, "TOGETHER": together}
    cut, kernel = (
        run.kernel(f"morphology/{name}.cl", each, T=src.type, LANES=8, **shape)
        for each in ("slice", name)
    )
    planes, bits = run.image(_planes(window, src.spec)), 8 * src.type.size
    corner = window.reach.left, window.reach.top
    cut.over_pixels(planes.width // bits, planes.height, planes, src, border, *corner)
    args = planes, run.upload(_masks(window)), (window.area - 1) // 2
    quads = 1 if run.target.sweeps_bands else ceil_div(dst.width, 2)
    if in_registers:
        kernel.launch((quads, ceil_div(dst.height, 2), dst.channels), None, dst, *args)
        return
    pairs = max(_LAUNCH_WORDS // (dst.samples * bits * across * down), 16)
    for top in range(0, dst.height, 2 * pairs):
        band = dst.crop(Rect(0, top, dst.width, min(2 * pairs, dst.height - top)))
        items = quads, ceil_div(band.height, 2), dst.channels
        kernel.launch(items, None, band, *args, across, down, top)


def _workers(run: Run, window: Window, image: Spec, each: Spec, jobs: int) -> tuple[int, View]:
    """How many work-items there are, and their tables."""
    count = min(jobs, 4 * run.target.cores, _room(window, image) // each.bytes)
    return count, run.image(each.sized(each.width, each.height * count))


def _suits_histograms(window: Window, image: Spec) -> bool:
    return window.is_box and image.type is U8


def _strip(window: Window, image: Spec) -> int:
    return min(max(256, 4 * window.width), image.width)


def _column_histograms(window: Window, image: Spec) -> Spec:
    columns = _strip(window, image) + window.width - 1
    return Spec(17 * 16 * columns, 1, 1, U16 if window.area <= U16.highest else U32)


def _by_histograms(run: Run, dst: View, src: View, window: Window, border: Border) -> None:
    each, strip = _column_histograms(window, src.spec), _strip(window, src.spec)
    workers, tables = _workers(
        run, window, src.spec, each, ceil_div(src.width, strip) * src.channels
    )
    geometry = window.width, window.height, window.reach.left, window.reach.top, strip
    kernel = run.kernel("morphology/median_histogram.cl", "median_histogram", T=each.type, LANES=16)
    kernel.launch((workers,), None, dst, src, border, tables, *geometry)


def _tile(window: Window, image: Spec) -> tuple[int, int]:
    """A larger tile sorts fewer samples twice, but its window's ranks lie further apart."""
    return min(max(64, window.width), image.width), min(max(64, window.height), image.height)


def _rank_tables(window: Window, image: Spec) -> Spec:
    width, height = _tile(window, image)
    return Spec((width + window.width - 1) * (height + window.height - 1) + 32, 4, 1, U32)


def _run_ends(inside: NDArray) -> tuple[NDArray, NDArray]:
    """The row and column of each run's first pixel, and of the one past its last."""
    rows, columns = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    return rows.astype("int32"), columns.astype("int32")


def _by_ranks(run: Run, dst: View, src: View, window: Window, border: Border) -> None:
    width, height = _tile(window, src.spec)
    pitch, inside = width + window.width - 1, _inside(window)
    jobs = ceil_div(src.width, width) * ceil_div(src.height, height) * src.channels
    workers, tables = _workers(run, window, src.spec, _rank_tables(window, src.spec), jobs)
    y, x = _run_ends(inside)
    rightward = run.upload(y * pitch + x), len(x) // 2
    x, y = _run_ends(inside.T)
    downward = run.upload(y * pitch + x), len(x) // 2
    place = window.area // 2, window.reach.left, window.reach.top
    tile = width, height, pitch, pitch * (height + window.height - 1)
    run.kernel("morphology/median_ranks.cl", "median_ranks", T=src.type).launch(
        (workers,), None, dst, src, border, tables, *rightward, *downward, *place, *tile
    )
