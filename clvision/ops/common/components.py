"""Connected components, by union-find over the runs of a mask. Nothing waits for the device.

Hysteresis, where `edges` is u8 with 0 for none, 1 for weak and 2 for strong:

    Components(run, edges).keep_seeded(dst, edges, level=2)

"""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import U8, U32, PixelType, Spec
from clvision.core.launch import Argument, Kernel, Run
from clvision.core.sizes import ceil_div
from clvision.core.view import View

WORD = 32
"""Pixels in a word of bits."""


class _Program(NamedTuple):
    """Finds the components, and then paints an image of them."""

    source: str
    paints: PixelType
    rows: int


_LABEL = _Program("regions/label.cl", U32, 4)
_KEEP = _Program("regions/keep_components.cl", U8, 1)


def words_in(width: int) -> int:
    return ceil_div(width, WORD)


def word_lanes(run: Run, type: PixelType) -> int:
    """LANES for kernels that go word by word: a CPU takes a word at once, whatever the type."""
    return WORD if run.target.loads_whole_words else run.target.lanes(type)


def check_pixel_count(step: str, image: Spec, most: int) -> None:
    if image.width * image.height > most:
        raise ImageError(
            f"{step} takes at most {most:,} pixels, not {image.width}x{image.height}; "
            "`crop` the image into parts"
        )


def _most_runs(image: Spec) -> int:
    return (image.width + 1) // 2 * image.height


class Components:
    """Those of a one-channel image's non-zero pixels, or with `invert` its zeros.

    Each method writes the whole of `dst`; call one of them, once.
    """

    def __init__(self, run: Run, image: View, connectivity: int = 8, invert: bool = False) -> None:
        check_pixel_count("labelling", image.spec, 2**32 - 2**16)
        self._run, self._image, self._diagonal, self._invert = run, image, connectivity == 8, invert
        self._size = width, height = image.width, image.height
        self._words = run.array("uint32", 2 * words_in(width) * height)
        self._run_counts = run.array("uint32", height)
        self._root_counts = run.array("uint32", height)
        self._roots = run.array("uint32", _most_runs(image.spec))
        # The forest; and once the roots are known, a value for each root.
        self._values = run.array("uint32", _most_runs(image.spec))

    def _kernel(self, program: _Program, name: str, type: PixelType | None = None) -> Kernel:
        """With vectors that suit `type`, or else what is painted. On a CPU all share one build."""
        run = self._run
        shape = {"LANES": word_lanes(run, type or program.paints), "ROWS": program.rows}
        return run.kernel(program.source, name, T=self._image.type, TEAM=run.target.team, **shape)

    def _over_teams(self, kernel: Kernel, count: int, *args: Argument) -> None:
        team = self._run.target.team
        kernel.launch((count * team,), (team,), *args)

    def _find_roots(self, program: _Program) -> None:
        run, image, parents, (width, height) = self._run, self._image, self._values, self._size
        args: tuple[Argument, ...] = self._words, parents, self._run_counts, image, self._invert
        self._over_teams(self._kernel(program, "find_runs", image.type), height, *args)
        join = self._kernel(program, "join_runs")
        args = parents, self._words, width, height, self._diagonal
        if run.target.sweeps_bands:
            band = max(ceil_div(height, 4 * run.target.cores), 4)
            join.launch((1, ceil_div(height, band)), None, *args, 1, band, band - 1, 1)
            join.launch((1, 1), None, *args, band, 0, height, band)
        else:
            join.launch((words_in(width), height - 1), None, *args, 1, 1, 1, 1)
        args = self._roots, self._root_counts, parents, self._run_counts, width
        self._over_teams(self._kernel(program, "find_roots"), height, *args)

    def label(self, dst: View) -> None:
        """u32 labels from 1, in the raster order of each component's first pixel."""
        width, height = self._size
        self._find_roots(_LABEL)
        self._over_teams(self._kernel(_LABEL, "sum_rows"), 1, self._root_counts, height)
        args = self._values, self._roots, self._run_counts, self._root_counts, width
        self._over_teams(self._kernel(_LABEL, "number_roots"), height, *args)
        paint = self._kernel(_LABEL, "paint_labels")
        paint.over_vectors(width, height, dst, self._words, self._roots, self._values)

    def keep_seeded(self, dst: View, seeds: View, level: int = 1) -> None:
        """A u8 mask of the components with a pixel where the u8 `seeds` is at least `level`."""
        self._keep(dst, "score_seeds", seeds, level)

    def keep_large(self, dst: View, min_area: int, invert: bool) -> None:
        """A u8 mask of the components of at least `min_area`, or with `invert` of all else."""
        self._keep(dst, "score_areas", min_area, enough=min_area, invert=invert)

    def keep_touching_edge(self, dst: View, invert: bool) -> None:
        """A u8 mask of the components that touch the edge, or with `invert` of all else."""
        self._keep(dst, "score_edges", invert=invert)

    def _keep(
        self, dst: View, score: str, *args: Argument, enough: int = 1, invert: bool = False
    ) -> None:
        def launch(name: str, *args: Argument) -> None:
            self._kernel(_KEEP, name).over_pixels(words_in(dst.width), dst.height, *args)

        self._find_roots(_KEEP)
        words, roots, scores = self._words, self._roots, self._values
        launch("clear_scores", scores, words, *self._size)
        launch(score, scores, words, roots, *self._size, *args)
        launch("paint_kept", dst, words, roots, scores, enough, int(invert))
