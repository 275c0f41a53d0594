"""Extremes over large windows.

Everything rests on one fact: the extreme of a long run is the extreme of a few shorter runs that
cover it, overlapping or not. So each pass makes a table of runs several times longer than the
last, and a window of any shape is a few look-ups for each of its rows (Urbach and Wilkinson).
A box is a run across and then a run down; on a CPU, van Herk's method does each in fixed time.
A GPU does boxes and disks of moderate size in one pass instead, through local memory.
"""

from __future__ import annotations

from collections.abc import Iterable

from clvision.core.border import Border
from clvision.core.image import Spec
from clvision.core.launch import Define, Kernel, Run
from clvision.core.lazy import np
from clvision.core.region import BorderSize
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common import gpu_tile
from clvision.ops.common.window import Window

_BOX_GROWTH = 6
_CHORD_GROWTH = 3
# Longer runs would not fit a GPU's registers.
_GPU_RUN_ACROSS = 33
_GPU_ROUND_RADIUS = 24
_GPU_GROUPS_PER_CORE = 8


def _cover(length: int, run: int) -> list[int]:
    """Where runs of `run` start, so as to cover `length`."""
    return [*range(0, length - run, run), length - run]


def _is_round(run: Run, src: View, window: Window) -> bool:
    """Whether kernels/morphology/extreme_round.cl can do it."""
    top, right, bottom, left = window.reach
    return (
        run.target.shares_tiles
        and src.type.size <= 2
        and 0 < top == bottom <= _GPU_ROUND_RADIUS
        and left == right <= _GPU_ROUND_RADIUS
        and [chord.y for chord in window.chords] == list(range(-top, top + 1))
        and all(chord.length == 1 - 2 * chord.left for chord in window.chords)
    )


class LargeWindow:
    def __init__(self, run: Run, image: Spec, border: Border, largest: bool) -> None:
        self.run, self.image, self.border, self.largest = run, image, border, largest

    def apply(self, dst: View, src: View, window: Window) -> None:
        if not window.is_box:
            method = self._round if _is_round(self.run, src, window) else self._chords
            method(dst, src, window)
            return
        if gpu_tile.suits(self.run, src, window.width, window.height):
            self._box_in_tiles(dst, src, window)
            return
        # Under every border rule, reaching further than the image is long finds nothing new.
        top, right, bottom, left = window.reach.limited(BorderSize.of(src.height, src.width))
        if left or right or not (top or bottom):
            rows = self.run.image(dst.spec) if top or bottom else dst
            self._across(rows, src, left, left + 1 + right)
            src = rows
        if top or bottom:
            self._down(dst, src, top, top + 1 + bottom)

    def _kernel(self, file: str, name: str, **defines: Define) -> Kernel:
        source = f"morphology/{file}.cl"
        return self.run.kernel(source, name, T=self.image.type, LARGEST=self.largest, **defines)

    def _box_in_tiles(self, dst: View, src: View, window: Window) -> None:
        top, right, _, left = window.reach
        shape = {"WIDTH": window.width, "HEIGHT": window.height, "LEFT": left, "ABOVE": top}
        shape["LARGEST"] = self.largest
        source, reach = "morphology/extreme_box.cl", max(left, right)
        gpu_tile.launch(self.run, source, "extreme_of_box", reach, dst, src, self.border, **shape)

    def _round(self, dst: View, src: View, window: Window) -> None:
        kernel = self._kernel(
            "extreme_round",
            "extreme_of_round",
            CHANNELS=src.channels,
            HALO=gpu_tile.halo(src, window.reach.left),
            RADIUS_X=window.reach.left,
            RADIUS_Y=window.reach.top,
            REACHES=",".join(str(chord.length // 2) for chord in window.chords),
        )
        # Each band starts a window's height early, so there are no more than keep the GPU busy.
        groups = ceil_div(dst.spec.row_bytes, 4 * gpu_tile.GROUP)
        bands = max(_GPU_GROUPS_PER_CORE * self.run.target.cores // groups, 1)
        rows = max(ceil_div(dst.height, bands), window.height)
        items = groups * gpu_tile.GROUP, ceil_div(dst.height, rows)
        kernel.launch(items, (gpu_tile.GROUP, 1), dst, src, self.border, rows)

    def _taps(
        self, dst: View, src: View, offsets: Iterable[tuple[int, int]], merge: bool = False
    ) -> View:
        """`dst` becomes the extreme of `src` at these offsets and, with `merge`, of itself."""
        taps = np.array(sorted(set(offsets), key=lambda tap: tap[::-1]), "int32")
        taps[:, 0] *= src.channels
        args = dst, src, self.border, self.run.upload(taps), len(taps), merge
        self._kernel("extreme_taps", "extreme_of_taps").over_vectors(dst.samples, dst.height, *args)
        return dst

    def _table(self, width: int, height: int) -> View:
        return self.run.image(self.image.sized(width, height))

    def _by_tables(self, dst: View, src: View, before: int, length: int, across: bool) -> None:
        """A run along a row or down a column, from tables of ever longer runs."""
        dx, dy = (1, 0) if across else (0, 1)

        def offsets(starts: Iterable[int]) -> list[tuple[int, int]]:
            return [(dx * (start - before), dy * (start - before)) for start in starts]

        run = 1
        while length > (longer := run * _BOX_GROWTH):
            spare = length - longer
            table = self._table(dst.width + dx * spare, dst.height + dy * spare)
            src = self._taps(table, src, offsets(range(0, longer, run)))
            run, before = longer, 0
        self._taps(dst, src, offsets(_cover(length, run)))

    def _chords(self, dst: View, src: View, window: Window) -> None:
        chords = sorted(window.chords, key=lambda chord: chord.length)
        # Column x of a table holds the run that starts at the image's x - margin.
        run, margin, merge = 1, 0, False
        while chords:
            short = [chord for chord in chords if chord.length <= run * _CHORD_GROWTH]
            chords = chords[len(short) :]
            if short:
                taps = ((left + margin + x, y) for y, left, n in short for x in _cover(n, run))
                self._taps(dst, src, taps, merge)
                merge = True
            if chords:
                growth = min(chords[0].length // run, _BOX_GROWTH)
                table = self._table(dst.width + window.width - run * growth, dst.height)
                shift = margin - window.reach.left
                src = self._taps(table, src, ((shift + n * run, 0) for n in range(growth)))
                run, margin = run * growth, window.reach.left

    def _across(self, dst: View, src: View, before: int, length: int) -> None:
        if self.run.target.sweeps_bands:
            kernel = self._kernel("extreme_rows", "runs_across")
            bands = min(dst.height, 8 * self.run.target.cores)
            lines = self._table(dst.width + length + 8 * kernel.lanes, 2 * bands)
            kernel.launch((bands,), None, dst, src, self.border, lines, before, length)
        elif length <= _GPU_RUN_ACROSS:
            shape = {"RADIUS_X": max(before, length - 1 - before), "RADIUS_Y": 0}
            shape |= {"LENGTH": length, "BEFORE": before, "CHANNELS": src.channels}
            kernel = self._kernel("extreme_across", "stencil", OUT=src.type, **shape)
            kernel.over_vectors(dst.samples, dst.height, dst, src, self.border)
        else:
            self._by_tables(dst, src, before, length, across=True)

    def _down(self, dst: View, src: View, before: int, length: int) -> None:
        if length > (self.run.target.extreme_run_down or length):
            self._by_tables(dst, src, before, length, across=False)
            return
        strip = self.run.target.extreme_strip
        kernel = self._kernel("extreme_columns", "runs_down", STRIP=strip)
        items = ceil_div(dst.samples, strip * kernel.lanes), ceil_div(dst.height, length)
        kernel.launch(items, None, dst, src, self.border, before, length)
