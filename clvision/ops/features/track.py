from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from clvision.core.errors import ImageError
from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Operands
from clvision.core.params import Integer, Number
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.draw import Drawing
from clvision.ops.common.rescale import Rescale
from clvision.ops.common.shapes import tracks
from clvision.ops.features._flow import Level, Search, follow, pyramid
from clvision.ops.features._keypoints import keypoint_columns
from clvision.ops.features._points import Points
from clvision.ops.features._spacing import spaced
from clvision.ops.features.harris import Harris


class Track(MeasureOp[NDArray]):
    """Follow points from one image to the next, by pyramidal Lucas-Kanade.

    With an extra image, there is a row for each point of the first: `x` and `y` are where it is
    in the second, to a fraction of a pixel, and `from_x` and `from_y` where it was. Without one,
    points are followed along the frames, and each frame has a row for every point that was alive
    in the frame before. Rows are in the order of `id`, which a point keeps and no other reuses.

    The points are the --points, or else the strongest Harris corners; along frames, new corners
    then make up for lost ones, and begin with `from_x` and `from_y` at themselves.

    A point is lost if it is outside the image, its window has too little texture, or following it
    back does not lead to where it was. Its last row has `tracking_status` 0 and its old position.
    `error` is the mean absolute difference of the two windows, and `strength` the Harris response
    where the point began (0 for --points).
    """

    example = "as a then rotate --angle 3 then crop --region 640x480+12+17 then as b"
    example += " then from a then track --with b --draw scene.png out.png"
    types = FILTER_TYPES
    one_channel = True
    banded = False
    draws = True
    operands = Operands("The later image; without it, the next frame.", least=0)
    points = Points(help="The points to follow: `x y` lines, or a table such as `fast` prints.")
    max = Integer(200, low=1, help="How many corners to follow at a time.")
    threshold = Number(1e-6, low=0, help="The Harris response that a corner must exceed.")
    min_distance = Number(10, low=0, help="How far a new corner must be from the other points.")
    size = Integer(21, low=3, high=255, odd=True, help="Of the window around a point; odd.")
    levels = Integer(4, low=1, high=16, help="Of the pyramid; each doubles the motion followed.")
    iterations = Integer(30, low=1, high=1000, help="The most steps at each level.")
    epsilon = Number(0.01, low=0, help="Stop after a step of no more than this many pixels.")
    round_trip = Number(2, low=0, help="How far off the way back may end; 0 does not go back.")

    # What the copy from `start` carries from frame to frame.
    _alive: NDArray | None = None
    _last: list[Level] | None = None
    _next_id = 0

    def check(self) -> None:
        super().check()
        if self.points is not None:
            self.refuse("max", "threshold", "min_distance", reason="with --points")

    def columns(self) -> Columns:
        more = ("id", "int64"), ("from_x", "float32"), ("from_y", "float32")
        return (*keypoint_columns("float32", "float32"), *more)

    def start(self) -> Track:
        return self.replace()

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        if operands:
            self._next_id = 0
            views = image, _in_range_of(run, operands[0], image)
            old, new = (pyramid(run, view, self.levels, self.size) for view in views)
            return self._moved(run, old, new, self._first_points(run, image))

        # The frame's own memory may be the reader's, and be gone by the next frame.
        copy = run.image(image.spec)._replace(
            left=image.left, top=image.top, full_image=image.full_image
        )
        run.copy(copy, image)
        new = pyramid(run, copy, self.levels, self.size)
        if self._last is None or self._alive is None:
            rows = self._first_points(run, image)
        else:
            rows = self._moved(run, self._last, new, self._alive)
            if self.points is None:
                others = rows[rows["tracking_status"] == 1]
                rows = np.concatenate([rows, self._corners(run, image, others)])
        self._last, self._alive = new, rows[rows["tracking_status"] == 1]
        return rows

    def conclude(
        self, run: Run, findings: list[NDArray], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        rows = findings[0] if findings else np.zeros(0, list(self.columns()))
        return {name: rows[name] for name, _ in self.columns()}

    def _new_rows(self, x: NDArray, y: NDArray, strength: NDArray | float) -> NDArray:
        rows = np.zeros(len(x), list(self.columns()))
        rows["x"] = rows["from_x"] = x
        rows["y"] = rows["from_y"] = y
        rows["strength"], rows["tracking_status"] = strength, 1
        rows["id"] = self._next_id + np.arange(len(x))
        self._next_id += len(x)
        return rows

    def _first_points(self, run: Run, image: View) -> NDArray:
        if self.points is None:
            return self._corners(run, image, np.zeros(0, list(self.columns())))
        rows = self._new_rows(self.points[:, 0], self.points[:, 1], 0)
        rows["tracking_status"] = _inside(self.points, image)
        return rows

    def _corners(self, run: Run, image: View, others: NDArray) -> NDArray:
        """New points that keep their distance from `others`, to make --max in all."""
        if len(others) >= self.max:
            return others[:0]
        found = Harris(threshold=self.threshold).gather(run, image.spec.rect, image)
        x = np.concatenate([np.rint(others["x"]).astype("int32"), found.x])
        y = np.concatenate([np.rint(others["y"]).astype("int32"), found.y])
        strengths = np.concatenate([np.full(len(others), np.inf, "float32"), found.values])
        raster = np.lexsort((x, y))
        x, y, strengths = x[raster], y[raster], strengths[raster]
        distance = max(self.min_distance, 1.1)
        new = spaced(run, x, y, strengths, distance, len(others))[len(others) : self.max]
        return self._new_rows(x[new], y[new], strengths[new])

    def _moved(self, run: Run, old: list[Level], new: list[Level], before: NDArray) -> NDArray:
        was, now = old[0].view.spec, new[0].view.spec
        if (was.rect, was.type, was.white) != (now.rect, now.type, now.white):
            raise ImageError(
                f"track cannot follow points from a {was} image into a {now} one; "
                "give them one size and range with `resize` and `depth`"
            )
        area = old[0].view._replace(left=int(old[0].origin[0]), top=int(old[0].origin[1]))
        search = Search(self.size, self.iterations, float(self.epsilon))
        alive = np.flatnonzero(before["tracking_status"])
        starts = np.column_stack([before["x"], before["y"]])[alive]
        ends, error, found = follow(run, old, new, starts, search)
        found &= _inside(ends, area)
        if self.round_trip:
            back = follow(run, new, old, ends[found], search)
            near = ((back.points - starts[found]) ** 2).sum(axis=1) <= self.round_trip**2
            found[np.flatnonzero(found)] = back.found & near

        rows, kept = before.copy(), alive[found]
        rows["from_x"], rows["from_y"] = before["x"], before["y"]
        rows["tracking_status"] = rows["error"] = 0
        rows["x"][kept], rows["y"][kept] = ends[found].T
        rows["tracking_status"][kept], rows["error"][kept] = 1, error[found]
        return rows

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        drawing = Drawing(run, canvas)
        # The canvas shows the first of two images, but the later of two frames.
        tracks(drawing, table, ("from_x", "from_y") if operands else ("x", "y"))
        return drawing.view


def _in_range_of(run: Run, view: View, model: View) -> View:
    if (view.type, view.spec.white) == (model.type, model.spec.white):
        return view
    scale = Fraction(model.spec.white) / Fraction(view.spec.white)
    scaled = run.apply(Rescale(to=model.type, scale=scale), view)
    return scaled._replace(spec=model.spec, left=model.left, top=model.top)


def _inside(points: NDArray, area: View) -> NDArray:
    offsets = points - (area.left - 0.5, area.top - 0.5)
    inside: NDArray = np.all((offsets >= 0) & (offsets < (area.width, area.height)), axis=1)
    return inside
