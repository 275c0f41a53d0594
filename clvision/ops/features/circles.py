from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from clvision.core.image import F32, FILTER_TYPES, MAX_SIDE, U8, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node
from clvision.core.params import REQUIRED, Number, Param, reals, within
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.compact import Listed, list_on_device, mark_equal
from clvision.ops.features._maxima import keep_peaks, mark_above
from clvision.ops.filters.gaussian import Gaussian
from clvision.ops.gradients.canny import Canny
from clvision.ops.tone.normalize import Normalize

_SOURCE = "features/circles.cl"
_RAYS = 64
# Across two pixels, the smoothing leaves this much of a sharp step.
_STEP_GRADIENT = 0.6


class _Radii(Param[tuple[float, float]]):
    metavar = "MIN,MAX"
    annotation = "str | tuple[float, float]"
    is_length = True

    def convert(self, value: Any) -> tuple[float, float]:
        if len(radii := reals(value)) != 2 or not radii[0] <= radii[1]:
            raise ValueError("give the least radius and then the greatest, such as 10,40")
        return within(radii[0], 2, MAX_SIDE), within(radii[1], 2, MAX_SIDE)

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Circles(MeasureOp[NDArray]):
    """Find circles, light or dark, filled or not.

    Edge pixels vote for centres along their gradients. A circle is then fitted around each peak,
    to a fraction of a pixel. Its `strength` is the share of 64 directions in which an edge lies on
    it, to within 5% of the radius or 0.8 pixels. Its centre must be in the image.

    Rows go from the strongest to the weakest. Of circles whose centres are nearer than
    `--min-distance` only the strongest stays, so a ring gives one of its two edges.
    """

    example = "circles --radius 8,30 --draw cells.png out.png"
    types = FILTER_TYPES
    one_channel = True
    banded = False
    draws = True
    effort = 5
    radius = _Radii(REQUIRED, help="The least and the greatest radius.")
    threshold = Number(0.6, low=0.2, high=1, help="The least strength.")
    contrast = Number(
        0.08,
        positive=True,
        high=1,
        help="The least step at an edge, as a share of the image's range.",
    )
    min_distance = Number(None, low=0, help="Between centres; by default the least radius.")

    def columns(self) -> Columns:
        return tuple((name, "float32") for name in ("x", "y", "radius", "strength"))

    def compose(self, image: Node, *operands: Node) -> Node:
        return image.then(Normalize(to=U8)).then(Gaussian(size=5))

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        corner, image = (image.left, image.top), image.alone()
        steep = 255 * self.contrast * _STEP_GRADIENT
        # Sobel's weights add up to four such differences.
        edges = run.apply(Canny(low=3 * steep, high=4 * steep, norm="l2"), image)
        listed = list_on_device(run, mark_equal(run, edges, 0, invert=True), edges)
        del edges
        least, most = self.radius[0], min(self.radius[1], math.hypot(image.width, image.height))
        # Larger circles need coarser cells and more votes, so each octave is searched alone.
        octaves = (
            max(math.ceil(math.log2(most / least)), 1) if least <= most and listed.length else 0
        )
        bounds = [least * (most / least) ** (n / max(octaves, 1)) for n in range(octaves + 1)]
        found = [self._found(run, image, listed, a, b, steep) for a, b in pairwise(bounds)]
        circles = np.concatenate([np.empty((0, 4), "float32"), *found])
        circles[:, :2] += corner
        return circles

    def _found(
        self, run: Run, image: View, edges: Listed, least: float, most: float, steep: float
    ) -> NDArray:
        vote, add, fit = (
            run.kernel(_SOURCE, name, RAYS=_RAYS, ROWS=8)
            for name in ("vote", "sum_votes", "fit_circles")
        )
        cell = max(round(least / 12), 2)
        size = Spec(ceil_div(image.width, cell), ceil_div(image.height, cell), 1, F32)
        votes = run.array("uint32", (size.width + 2) * (size.height + 2), zeroed=True)
        span = cell, float(least), float(most)
        vote.launch(
            (edges.length,), (64,), votes, size.width + 2, edges.array, edges.length, image, *span
        )
        # Each edge pixel of a circle votes in up to three of the nine cells around its centre.
        enough, scores = math.ceil(1.2 * self.threshold * 2 * math.pi * least), run.image(size)
        add.over_pixels(size.width, size.height, scores, votes, size.width + 2, enough)
        peaks = list_on_device(run, keep_peaks(run, mark_above(run, scores, 0), scores), scores)
        if not peaks.length:
            return np.empty((0, 4), "float32")
        rays = np.exp(2j * np.pi * np.arange(_RAYS) / _RAYS).astype("complex64").view("float32")
        fitted = run.array("float32", 4 * peaks.length)
        args = peaks.array, peaks.length, image, run.upload(rays), *span
        fit.launch((peaks.length,), (8,), fitted, *args, float(steep), float(self.threshold))
        circles = run.read(fitted).reshape(-1, 4)
        x, y, radius, strength = circles.T
        is_kept = (strength >= self.threshold) & (np.abs(radius - radius.clip(*self.radius)) <= 0.5)
        is_kept &= (x > -0.5) & (y > -0.5) & (x < image.width - 0.5) & (y < image.height - 0.5)
        kept: NDArray = circles[is_kept]
        return kept

    def conclude(
        self, run: Run, findings: list[NDArray], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        circles = findings[0] if findings else np.empty((0, 4), "float32")
        circles = circles[np.lexsort((-circles[:, 2], -circles[:, 3]))]
        distance = self.radius[0] if self.min_distance is None else self.min_distance
        return dict(zip(("x", "y", "radius", "strength"), _apart(circles, distance).T, strict=True))


def _apart(circles: NDArray, distance: float) -> NDArray:
    """Those that repeat no earlier one, and have no earlier kept centre within `distance`."""
    side = max(distance, 2)
    cells: dict[tuple[int, int], list[tuple[float, float, float]]] = defaultdict(list)
    kept = []
    for index, (x, y, radius, _) in enumerate(circles.tolist()):
        column, row = int(x // side), int(y // side)
        near = (c for dx in (-1, 0, 1) for dy in (-1, 0, 1) for c in cells[column + dx, row + dy])
        if not any(
            math.dist((x, y), c[:2]) < distance or math.dist((x, y, radius), c) < 2 for c in near
        ):
            cells[column, row].append((x, y, radius))
            kept.append(index)
    return circles[kept]
