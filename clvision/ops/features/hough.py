from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import MAX_SIDE, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Integer, Number
from clvision.core.region import Rect
from clvision.core.text import counted
from clvision.core.view import View
from clvision.ops.features._lines import Edges


class Hough(MeasureOp[NDArray]):
    """Find straight line segments among the non-zero pixels.

    It wants edges, such as `canny` gives. Every non-zero pixel votes for each line through it.
    Each line whose votes are a local maximum is followed across the image, a column at a time (or
    a row, if it is steep), taking non-zero pixels on it or next to it; more than --max-gap steps
    without one end a segment. A pixel counts only for the segment with the most pixels, so a line
    is reported once. Nothing is random.

    A row has the end pixels, the left one first (the upper, if it is steep), the `length` between
    them, the `angle` in degrees clockwise from the x axis, above −90 and up to 90, and its count of
    pixels, `votes`. Rows go by falling `votes`, then by `y0`, `x0`, `y1` and `x1`.
    """

    example = "canny --low 100 --high 250 then hough --draw scene.png out.png"
    effort = 4
    one_channel = True
    banded = False
    draws = True
    votes = Integer(40, low=2, high=MAX_SIDE, help="The fewest pixels of a line, and of a segment.")
    min_length = Number(40, low=0, high=MAX_SIDE, help="Of the shortest segment, in pixels.")
    max_gap = Integer(5, high=MAX_SIDE, help="The longest gap within a segment, in steps.")
    rho = Number(1, low=0.25, high=3, help="The distance between parallel lines tried, in pixels.")
    angles = Integer(180, low=1, high=7200, help="How many directions to try, over 180°.")
    max = Integer(None, help="Keep the N with the most votes, and report how many there are.")

    def columns(self) -> Columns:
        ends = ((name, "int32") for name in ("x0", "y0", "x1", "y1"))
        return (*ends, ("length", "float32"), ("angle", "float32"), ("votes", "int32"))

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        edges = Edges(run, image)
        lines = edges.lines(self.rho, self.angles, self.votes, self.min_length)
        segments = edges.segments(lines, self.votes, self.max_gap).astype("int64")
        placed: NDArray = segments + np.array([image.left, image.top] * 2 + [0])
        return placed

    def conclude(
        self, run: Run, findings: list[NDArray], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        segments = findings[0] if findings else np.empty((0, 5), "int64")
        x0, y0, x1, y1, votes = segments.T
        length = np.hypot(x1 - x0, y1 - y0)
        order = np.lexsort((x1, y1, x0, y0, -votes))
        order = order[((votes >= self.votes) & (length >= self.min_length))[order]]
        if self.max is not None:
            kept = f"the {self.max} with the most votes" if len(order) > self.max else "all"
            run.notice(f"hough found {counted(len(order), 'segment')} and kept {kept}")
        angle = np.degrees(np.arctan2(y1 - y0, x1 - x0))
        angle -= 180 * (angle > 90)
        values = x0, y0, x1, y1, length, angle, votes
        named = zip(self.columns(), values, strict=True)
        return {name: column[order[: self.max]] for (name, _), column in named}
