"""The stages of the Hough transform; kernels/features/hough.cl describes them."""

from __future__ import annotations

import math

from clvision.core.errors import ImageError
from clvision.core.image import S32, U32, Spec
from clvision.core.launch import Argument, Run
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div, round_up
from clvision.core.view import Strides, View
from clvision.ops.common.compact import compact, list_on_device, mark_equal
from clvision.ops.features._maxima import keep_peaks, mark_above

_SOURCE = "features/hough.cl"
_ONE = 2.0**32
_GPU_PIXELS_PER_VOTER = 64


def bin_count(image: Spec, rho: float) -> int:
    """For distances from the centre, with an empty margin; a multiple of a GPU's row alignment."""
    return round_up(math.ceil(math.hypot(image.width, image.height) / rho) + 6, 32)


class Edges:
    """An image's non-zero pixels, in its own coordinates."""

    def __init__(self, run: Run, image: View) -> None:
        self.run, self.spec = run, image.spec
        self.marks = mark_equal(run, image, 0, invert=True)
        self.pixels, self.count = list_on_device(run, self.marks, image.alone())
        if self.count > S32.highest:
            raise ImageError(
                f"hough cannot take {self.count} non-zero pixels; put `canny` before it"
            )

    def _launch(self, name: str, count: int, *args: Argument) -> None:
        self.run.kernel(_SOURCE, name).launch((count,), (64,), *args)

    def lines(self, rho: float, angles: int, votes: int, min_length: float) -> NDArray:
        """The lines at peaks of at least `votes`, with the most votes first."""
        run, bins = self.run, bin_count(self.spec, rho)
        theta = np.arange(angles) * (np.pi / angles)
        cos, sin = np.cos(theta), np.sin(theta)
        centre = self.spec.width // 2 * cos + self.spec.height // 2 * sin
        normals = np.column_stack([cos / rho, sin / rho, bins // 2 + 0.5 - centre / rho])
        counts = run.array("uint32", (angles + 2) * bins, zeroed=True)
        group = run.target.vote_group
        voters = min(ceil_div(self.count, _GPU_PIXELS_PER_VOTER), 65535) if group else 1
        run.kernel(_SOURCE, "vote").launch(
            (angles, voters),
            group,
            *(counts, bins, run.upload(_fixed(normals)), angles, self.pixels, self.count),
        )
        table = View(counts.memory, 0, Strides(4, 4 * bins, 4), Spec(bins, angles + 2, 1, U32))
        found = compact(run, keep_peaks(run, mark_above(run, table, votes - 1), table), table)
        order = np.argsort(~found.values, kind="stable")
        angle = found.y[order] - 1
        distance = (found.x[order] - bins // 2) * rho + centre[angle]
        cos, sin = cos[angle], sin[angle]
        steep = np.abs(cos) > np.abs(sin)
        major, minor = np.where(steep, cos, sin), np.where(steep, sin, cos)
        # The ends may lie a pixel to each side of the line, and so be further apart than its steps.
        least = np.clip(np.floor((min_length - 3) * np.abs(major)), votes, 2**29).astype("int64")
        start, slope = distance / major + 0.5, -minor / major
        steps = np.where(steep, self.spec.height, self.spec.width)
        breadth = self.spec.width + self.spec.height - steps
        sides = np.array([-2 - start, breadth + 2 - start]) / np.where(slope, slope, 1 / _ONE)
        begin, end = np.sort(sides, axis=0).clip(0, steps).astype("int64")
        end = np.minimum(end + 1, steps)
        return np.column_stack([steep, _fixed(start), _fixed(slope), least, begin, end])

    def segments(self, lines: NDArray, votes: int, gap: int) -> NDArray:
        """Rows of (x0, y0, x1, y1, pixels won), one for each run of at least `votes` hits."""
        run = self.run
        edges = run.upload(lines), self.marks, self.spec.width
        room, count = 0, max(len(lines), 1024)
        while count > room:
            room = count
            runs, found = run.array("int32", 4 * room), run.array("uint32", 1, zeroed=True)
            self._launch("find_runs", len(lines), runs, found, room, *edges, len(lines), votes, gap)
            count = int(run.read(found)[0])
        unordered = run.read(runs, 4 * count).reshape(count, 4)
        line, first, _, hits = unordered.T
        runs = run.upload(unordered[np.lexsort((first, line, -hits))])

        owners, segments = run.image(self.spec.plane(S32)), run.array("int32", 5 * count)
        self._launch("clear_owners", self.count, owners, self.pixels, self.count)
        self._launch("claim", count, owners, runs, *edges, count)
        self._launch("cut_to_won", count, segments, owners, runs, *edges, count)
        return run.read(segments).reshape(count, 5)


def _fixed(values: NDArray) -> NDArray:
    fixed: NDArray = np.rint(values * _ONE).astype("int64")
    return fixed
