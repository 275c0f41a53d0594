from collections.abc import Mapping
from typing import NamedTuple

from clvision.core.image import Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Integer
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.draw import CYAN, RED, Drawing
from clvision.ops.statistics._keys import keys_of
from clvision.ops.statistics._pieces import PIECE_WIDTH, Pieces
from clvision.ops.statistics._summary import summarize, summary_scratch

_SOURCE = "statistics/locate.cl"


class Extreme(NamedTuple):
    """The least or the greatest value of one channel, in one band of rows."""

    value: float
    occurrences: int
    places: NDArray
    """Rows of x and y."""


class Minmax(MeasureOp[list[Extreme]]):
    """Find each channel's least and greatest value, how often it occurs, and where.

    There is a row for each location: by channel, `min` before `max`, then in raster order.
    `count` is of all the locations, listed or not. NaN is passed over, so a channel of nothing
    else has no rows. `--draw` marks the least in cyan and the greatest in red.
    """

    example = "minmax --locations 3 --draw frame16.png out.png"
    draws = True
    locations = Integer(1, low=1, help="List at most this many locations of each value.")

    def columns(self) -> Columns:
        found = ("extreme", "U3"), ("value", ""), ("count", "int64")
        return ("channel", "int32"), *found, ("x", "int32"), ("y", "int32")

    def scratch(self, image: Spec) -> int:
        listed = 2 * image.channels * min(self.locations, image.width * image.height)
        return summary_scratch(image) + Pieces(image, single_rows=True).bytes(2) + 8 * listed

    def gather(self, run: Run, owned: Rect, image: View, *further: View) -> list[Extreme]:
        summaries = summarize(run, image, sums=False)
        values = [value for summary in summaries for value in (summary.least, summary.greatest)]
        keys = keys_of(values, image.type)
        # One work-item searches a piece, which on a GPU must therefore be short.
        pieces = Pieces(image.spec, single_rows=not run.is_cpu)
        kernel = run.kernel(_SOURCE, "count_equal", T=image.type)
        counts = pieces.reduce(run, kernel, 2, image, run.upload(keys))
        counts = counts.reshape(len(keys), -1) * ~np.isnan(values)[:, None]

        taken = np.diff(np.minimum(counts.cumsum(axis=1), self.locations), prepend=0)
        which, piece = np.nonzero(taken)
        lengths, (down, across) = taken[which, piece], np.divmod(piece, pieces.across)
        corners = across * PIECE_WIDTH, down * pieces.rows
        shares = lengths.cumsum() - lengths, lengths
        searches = run.upload(np.column_stack([*corners, which // 2, keys[which], *shares]))
        found = run.array("int32", 2 * int(lengths.sum()))
        kernel = run.kernel(_SOURCE, "list_equal", T=image.type)
        kernel.launch((len(which),), None, found, image, searches, len(which))
        places = run.read(found).reshape(-1, 2) + np.array([owned.left, owned.top])
        lists = np.split(places, taken.sum(axis=1).cumsum()[:-1])
        return list(map(Extreme, values, counts.sum(axis=1).tolist(), lists))

    def conclude(
        self, run: Run, findings: list[list[Extreme]], image: Spec, *further: Spec
    ) -> Mapping[str, NDArray]:
        extremes = []
        for which in range(2 * image.channels):
            bands = [band[which] for band in findings if band[which].occurrences]
            value = (max if which % 2 else min)((band.value for band in bands), default=0)
            best = [band for band in bands if band.value == value]
            places = np.concatenate([np.empty((0, 2), "int64"), *(band.places for band in best)])
            count = sum(band.occurrences for band in best)
            extremes.append(Extreme(value, count, places[: self.locations]))
        values, counts, lists = zip(*extremes, strict=True)
        row = np.arange(len(lists)).repeat(list(map(len, lists)))
        x, y = np.concatenate(lists).T
        return {
            "channel": row // 2,
            "extreme": np.array(["min", "max"])[row % 2],
            "value": np.array(values, "float64" if image.type.is_float else "int64")[row],
            "count": np.array(counts)[row],
            "x": x,
            "y": y,
        }

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *further: View) -> View:
        drawing = Drawing(run, canvas, image)
        for extreme, colour in (("min", CYAN), ("max", RED)):
            rows = table[table["extreme"] == extreme]
            drawing.markers(rows["x"], rows["y"], colour)
        return drawing.view
