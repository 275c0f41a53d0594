from collections.abc import Mapping
from typing import NamedTuple

from clvision.core.image import Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Integer
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.keys import value_of
from clvision.ops.common.pieces import Pieces
from clvision.ops.common.slices import place_columns, with_z

_SOURCE = "statistics/locate.cl"
_FIELDS = 4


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
    takes_volumes = True
    skips_nan = True
    draws = True
    locations = Integer(1, low=1, help="List at most this many locations of each value.")

    def columns(self) -> Columns:
        found = ("extreme", "U3"), ("value", ""), ("count", "int64")
        return ("channel", "int32"), *found, ("x", "int32"), ("y", "int32")

    def volume_columns(self) -> Columns:
        return with_z(self.columns())

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> list[Extreme]:
        # One work-item searches a piece, which on a GPU must therefore be short.
        pieces = Pieces(image.spec, single_rows=not run.target.sweeps_bands)
        kernel = run.kernel(_SOURCE, "find_extremes", T=image.type)
        ends, searches, listed = [], [], 0
        for channel, fields in enumerate(pieces.reduce(run, kernel, _FIELDS, image)):
            for end, key in enumerate((int(fields[0].min()), int(fields[1].max()))):
                counts, first = fields[2 + end] * (fields[end] == key), listed
                for piece in counts.nonzero()[0].tolist():
                    if not (length := min(int(counts[piece]), first + self.locations - listed)):
                        break
                    searches.append((*pieces.corner(piece), channel, key, listed, length))
                    listed += length
                ends.append((value_of(key, image.type), int(counts.sum()), slice(first, listed)))
        found = run.array("int32", 2 * listed)
        args = found, image, run.upload(np.array(searches, "int64")), len(searches)
        run.kernel(_SOURCE, "list_equal", T=image.type).launch((len(searches),), None, *args)
        places = run.read(found).reshape(-1, 2) + np.array([owned.left, owned.top])
        return [Extreme(value, count, places[part]) for value, count, part in ends]

    def conclude(
        self, run: Run, findings: list[list[Extreme]], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        rows, lists = [], [np.empty((0, 2), "int64")]
        for which in range(2 * image.channels):
            if bands := [band[which] for band in findings if band[which].occurrences]:
                value = (max if which % 2 else min)(band.value for band in bands)
                best = [band for band in bands if band.value == value]
                count = sum(band.occurrences for band in best)
                rows.append((which // 2, ("min", "max")[which % 2], value, count))
                lists.append(np.concatenate([band.places for band in best])[: self.locations])
        own = "float64" if image.type.is_float else "int64"
        layout = [(name, dtype or own) for name, dtype in self.columns()[:4]]
        found = np.array(rows, layout).repeat(list(map(len, lists[1:])))
        x, y = np.concatenate(lists).T
        return {**{name: found[name] for name, _ in layout}, **place_columns(x, y, image)}
