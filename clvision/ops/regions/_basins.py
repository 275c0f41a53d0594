"""The host's half of kernels/regions/basins.h."""

from __future__ import annotations

import itertools
import math

from clvision.core.calibration import voxel_shape
from clvision.core.image import F32, U32, Spec
from clvision.core.launch import Argument, Define, Kernel, Run
from clvision.core.lazy import np
from clvision.core.view import View
from clvision.ops.common.components import WORD, word_lanes, words_in


class Basins:
    """The pixels that climb to each peak of a map of heights. Call `merge`, and then `paint`."""

    def __init__(self, run: Run, heights: View, markers: View | None) -> None:
        self._grid = words, height = words_in(heights.width), heights.height
        self._steps = _step_options(heights.spec)
        heights = heights.by_slices() if heights.spec.slice_height else heights
        self._run, self._heights, self._marked = run, heights, markers is not None
        self._links = run.array("uint32", (words * height + 1) * WORD)
        self._inside, peaks = (run.array("uint32", words * height) for _ in range(2))
        self._marker_type = markers.type if markers else U32
        maps = heights, markers or heights, self._marked

        count = run.array("uint32", 1, zeroed=True)
        self._over_words("climb", self._links, self._inside, peaks, count, *maps)
        self._count = int(run.read(count)[0])
        self._basins = run.array("uint32", 4 * self._count)
        self._parents, self._roots = (run.array("uint32", self._count) for _ in range(2))
        self._over_words("start_basins", self._basins, self._parents, self._links, peaks, *maps)
        self._over_words("settle", self._links, self._basins, self._inside, heights)

    def _kernel(self, name: str) -> Kernel:
        run = self._run
        shape = {"LANES": word_lanes(run, F32), "ROWS": run.target.basin_rows}
        return run.kernel(
            "regions/merge_basins.cl", name, T=self._marker_type, **shape, **self._steps
        )

    def _over_words(self, name: str, *args: Argument) -> None:
        self._kernel(name).over_pixels(*self._grid, *args)

    def _over_basins(self, name: str, *args: Argument) -> None:
        self._kernel(name).over_pixels(WORD, words_in(self._count), *args)

    def merge(self, depth: float) -> None:
        """Merge the basins no deeper than `depth`, or if that is negative, those with no marker."""
        run, links, basins, count = self._run, self._links, self._basins, self._count
        parents, shores = self._parents, run.array("uint32", self._inside.length)
        last_round = run.array("uint32", 1, zeroed=True)
        self._over_words("find_shores", shores, links, self._inside, self._heights)
        for round_ in itertools.count(1):
            self._over_basins("gather_merged", self._roots, parents, basins, count)
            for choosing in (0, 1):
                args = shores, basins, self._roots, links, self._heights, depth, choosing
                self._over_words("visit_shores", *args)
            self._over_basins("merge_chosen", parents, last_round, basins, links, count, round_)
            if run.read(last_round)[0] < round_:
                return

    def paint(self, dst: View) -> None:
        run = self._run
        roots, basins = run.read(self._roots), run.read(self._basins).reshape(-1, 4)
        if self._marked:
            labels = basins[:, 0]
        else:
            merged = np.flatnonzero(roots == np.arange(self._count))
            labels = np.zeros(self._count, "uint32")
            labels[merged[np.argsort(basins[merged, 1])]] = np.arange(1, len(merged) + 1)
        self._kernel("paint_basins").over_vectors(
            dst.width, dst.height, dst, run.upload(labels[roots]), self._links, self._inside
        )


def _step_options(image: Spec) -> dict[str, Define]:
    across, down, deep = voxel_shape(image) if image.slice_height else (1, 1, 1)
    lengths = (math.hypot(*step) for step in itertools.product((0, deep), (0, down), (0, across)))
    per_length = ",".join(f"{1 / (length or 1):.9e}f" for length in lengths)
    return {"VOLUME": bool(image.slice_height), "PER_LENGTH": per_length}
