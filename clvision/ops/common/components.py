"""Connected components, by union-find over the runs of a mask."""

from __future__ import annotations

from typing import Literal, NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import U8, U32, PixelType, Spec
from clvision.core.launch import Argument, Kernel, Run
from clvision.core.lazy import NDArray
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, View
from clvision.ops.common.objects import most_steps
from clvision.ops.common.seams import Ends

WORD = 32
"""Pixels in a word of bits."""


class _Program(NamedTuple):
    """Finds the components, and then paints an image of them."""

    source: str
    paints: PixelType
    rows: int


_LABEL = _Program("regions/label.cl", U32, 4)
_KEEP = _Program("regions/keep_components.cl", U8, 1)


class Rule(NamedTuple):
    """Which components are kept: those whose score is at least `enough`."""

    score: Literal["areas", "edges", "seeds"]
    """The area; 1 for touching the image's edge; or 1 for a u8 pixel of at least `level`."""
    connectivity: int = 8
    invert: bool = False
    """Whether the components are those of the zeros. They are then 0 on 255."""
    enough: int = 1
    level: int = 1


def words_in(width: int) -> int:
    return ceil_div(width, WORD)


def word_lanes(run: Run, type: PixelType) -> int:
    """LANES for kernels that go word by word: a CPU takes a word at once, whatever the type."""
    return WORD if run.target.loads_whole_words else run.target.lanes(type)


def check_pixel_count(step: str, image: Spec, most: int) -> None:
    if image.width * image.height > most:
        raise ImageError(
            f"{step} takes at most {most:,} pixels, not {image.size_text}; "
            "`crop` the image into parts"
        )


def _most_runs(image: Spec) -> int:
    return (image.width + 1) // 2 * image.height


class Components:
    """Those of a one-channel image's non-zero pixels, or with `invert` its zeros.

    Call one method, once. Those that write a `dst` do not wait for the device.
    """

    def __init__(self, run: Run, image: View, connectivity: int = 8, invert: bool = False) -> None:
        check_pixel_count("labelling", image.spec, 2**32 - 2**16)
        self._run, self._image, self._invert = run, image, invert
        self._steps, self._slice_height = most_steps(connectivity), image.spec.slice_height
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
        image, parents, (width, height) = self._image, self._values, self._size
        args: tuple[Argument, ...] = self._words, parents, self._run_counts, image, self._invert
        self._over_teams(self._kernel(program, "find_runs", image.type), height, *args)
        self._join_rows(self._kernel(program, "join_runs"))
        if self._slice_height:
            self._join_slices(self._kernel(program, "join_slices"))
        args = self._roots, self._root_counts, parents, self._run_counts, width
        self._over_teams(self._kernel(program, "find_roots"), height, *args)

    def _join_rows(self, join: Kernel) -> None:
        target, (width, height), slice_height = self._run.target, self._size, self._slice_height
        args = self._values, self._words, width, height, slice_height, self._steps > 1
        if not target.sweeps_bands:
            join.launch((words_in(width), height - 1), None, *args, 1, 1, 1, 1)
            return
        band = slice_height or max(ceil_div(height, 4 * target.cores), 4)
        join.launch((1, ceil_div(height, band)), None, *args, 1, band, band - 1, 1)
        if not slice_height:
            join.launch((1, 1), None, *args, band, 0, height, band)

    def _join_slices(self, join: Kernel) -> None:
        target, (width, height), rows = self._run.target, self._size, self._slice_height
        args = self._values, self._words, width, height, rows, self._steps
        if not target.sweeps_bands:
            join.launch((words_in(width), height - rows), None, *args, rows, 1, 1, height)
            return
        band = ceil_div(height // rows, target.cores) * rows
        join.launch((1, ceil_div(height, band)), None, *args, rows, band, band - rows, height)
        join.launch((1, 1), None, *args, band, 0, rows, band)

    def label(self, dst: View, names: Array | None = None) -> None:
        """u32 labels from 1, in the raster order of the first pixels; or each label's name."""
        width, height = self._size
        self._find_roots(_LABEL)
        self._number_roots()
        if names:
            args = self._values, self._roots, self._run_counts, names, width
            self._over_teams(self._kernel(_LABEL, "rename_roots"), height, *args)
        paint = self._kernel(_LABEL, "paint_labels")
        paint.over_vectors(width, height, dst, self._words, self._roots, self._values)

    def labelled_ends(self) -> tuple[int, Ends]:
        """With the number of components."""
        self._find_roots(_LABEL)
        count = int(self._run.read(self._root_counts).sum())
        self._number_roots()
        return count, self._ends(_LABEL)

    def keep(self, dst: View, rule: Rule, also: NDArray | None = None) -> None:
        """A u8 mask of the components that pass, and of those whose roots are in `also`."""
        self._score(rule)
        if also is not None and len(also):
            args = self._values, self._run.upload(also), len(also), rule.enough
            self._kernel(_KEEP, "set_scores").over_pixels(len(also), 1, *args)
        lists = self._words, self._roots, self._values
        self._over_words("paint_kept", dst, *lists, rule.enough, int(rule.invert))

    def scored_ends(self, rule: Rule) -> Ends:
        self._score(rule)
        return self._ends(_KEEP)

    def _number_roots(self) -> None:
        width, height = self._size
        self._over_teams(self._kernel(_LABEL, "sum_rows"), 1, self._root_counts, height)
        args = self._values, self._roots, self._run_counts, self._root_counts, width
        self._over_teams(self._kernel(_LABEL, "number_roots"), height, *args)

    def _score(self, rule: Rule) -> None:
        image = self._image
        args: tuple[Argument, ...] = (rule.enough,)
        if rule.score == "seeds":
            args = image, rule.level
        elif rule.score == "edges":
            args = image.top, image.image.height, self._slice_height
        self._find_roots(_KEEP)
        self._over_words("clear_scores", self._values, self._words, *self._size)
        lists = self._values, self._words, self._roots
        self._over_words(f"score_{rule.score}", *lists, *self._size, *args)

    def _over_words(self, name: str, *args: Argument) -> None:
        width, height = self._size
        self._kernel(_KEEP, name).over_pixels(words_in(width), height, *args)

    def _ends(self, program: _Program) -> Ends:
        width, rows = self._image.width, self._slice_height or 1
        ends = self._run.array("uint32", 4 * rows * width)
        args = ends, self._words, self._roots, self._values, *self._size, rows
        self._kernel(program, "list_ends").over_pixels(width, 2 * rows, *args)
        return Ends(*self._run.read(ends).reshape(2, 2, rows, width))
