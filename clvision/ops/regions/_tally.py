"""Sums over the pixels of each label. Zero and negative values are background."""

from __future__ import annotations

from functools import partial

from clvision.core.image import PixelType
from clvision.core.kinds import Columns
from clvision.core.launch import Argument, Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import Array, View
from clvision.ops.common.components import check_pixel_count
from clvision.ops.regions._objects import SHAPES, Objects, over_labels

BOX_COLUMNS: Columns = (
    ("label", "int64"),
    ("area", "int64"),
    ("x", "float64"),
    ("y", "float64"),
    *((name, "int32") for name in ("left", "top", "width", "height")),
)
VOLUME_COLUMNS: Columns = (
    ("label", "int64"),
    ("volume", "int64"),
    *((name, "float64") for name in "xyz"),
    *((name, "int32") for name in ("left", "top", "front", "width", "height", "depth")),
)
VALUE_COLUMNS: Columns = tuple(
    (name, "float64") for name in ("min", "max", "mean", "stddev", "sum")
)

_VALUES = "regions/tally_values.cl"
_SLOT_WORDS = 10
# The kernels' Shape, Depth and Values.
_SHAPE = [("sum_x", "u8"), ("sum_y", "u8")] + [
    (name, "u4") for name in ("area", "not_left", "not_top", "right", "bottom", "unused")
]
_DEPTH = [("sum_z", "u8"), ("not_front", "u4"), ("back", "u4")]
_VALUE = [("sum", "u8"), ("squares_low", "u8"), ("squares_high", "u8")] + [
    (name, "u4") for name in ("count", "not_lowest", "highest", "unused")
]


class Tally:
    """The shapes of the objects, in a table on the device. Every strip adds to the same table."""

    slots: NDArray
    """After `columns`: each row's place in the tables."""
    shapes: NDArray
    """After `columns`: each row's sums."""
    depths: NDArray
    """In a volume, those along z."""

    def __init__(self, run: Run, objects: Objects, values: PixelType | None = None) -> None:
        """With the type of the strips' second image, `columns` has its statistics too."""
        self.run, self.objects, self.area = run, objects, objects.strips.area
        size = objects.strips.spec.sized(self.area.width, self.area.height)
        check_pixel_count("measuring", size, 2**32 - 1)
        _, highest, most = objects.label_range
        self._hash_bits = (2 * most).bit_length() if highest > 4 * most + 1024 else 0
        self.size = 1 << self._hash_bits if self._hash_bits else highest + 1
        self._shapes = self.table(_SLOT_WORDS)
        self.slice_height = objects.strips.spec.slice_height
        self._depths = self.table(4) if self.slice_height else self._shapes
        self._keys = run.array("uint32", self.size if self._hash_bits else 1, zeroed=True)
        self._value_type, self._values = values, self.table(_SLOT_WORDS) if values else None
        objects.map(self._add_shapes)

    def table(self, words: int) -> Array:
        """Zeros, so many for each slot."""
        # The host makes its columns from a copy.
        self.run.check_table("the table of objects", 2 * 4 * words * self.size)
        return self.run.array("uint32", words * self.size, zeroed=True)

    def lookup(self, labels: View) -> tuple[Argument, ...]:
        """The arguments by which a kernel finds a label's slot."""
        return self._keys, self._hash_bits, labels

    def _add_shapes(self, labels: View, *images: View) -> None:
        place = labels.top - self.area.top, self.slice_height
        args = self._shapes, self._depths, *self.lookup(labels), *place
        over_labels(self.run, SHAPES, "tally_shapes", labels, *args)
        self._add_values("tally_ranges", labels, *images)

    def _add_values(self, name: str, labels: View, *images: View) -> None:
        if self._values:
            args = self._values, *self.lookup(labels), images[0]
            over_labels(self.run, _VALUES, name, labels, *args, VALUE=images[0].type)

    def erase_small(self, dst: View, src: View, min_area: int) -> None:
        """Write `src`, which is one of the strips, less the objects of under `min_area`."""
        self._erase("erase_small", dst, src, self._shapes, min_area)

    def erase_unless(self, dst: View, src: View, kept: Array) -> None:
        """The same, less the objects whose slots in `kept` are 0."""
        self._erase("erase_unless", dst, src, kept)

    def _erase(self, name: str, dst: View, src: View, table: Array, *more: Argument) -> None:
        labels = self.objects.labels(src)
        self.run.copy(dst, src)
        args = dst, table, *self.lookup(labels), *more
        over_labels(self.run, "regions/erase_labels.cl", name, labels, *args, OUT=dst.type)

    def columns(self) -> dict[str, NDArray]:
        """A row a label, by rising label."""
        run, left, top = self.run, self.area.left, self.area.top
        if self._values:
            self.objects.map(partial(self._add_values, "tally_sums"))
        shapes = run.read(self._shapes).view(_SHAPE)
        slots = names = np.flatnonzero(shapes["area"])
        if self._hash_bits:
            keys = run.read(self._keys)
            slots = slots[np.argsort(keys[slots])]
            names = keys[slots]
        shapes = shapes.take(slots)
        self.slots, self.shapes = slots, shapes
        area, lefts, tops = shapes["area"], ~shapes["not_left"], ~shapes["not_top"]
        columns = {
            "label": names,
            "area": area,
            "x": shapes["sum_x"] / area + left,
            "y": shapes["sum_y"] / area + top,
            "left": lefts + left,
            "top": tops + top,
            "width": shapes["right"] - lefts,
            "height": shapes["bottom"] - tops,
        }
        if self.slice_height:
            self.depths = depths = run.read(self._depths).view(_DEPTH).take(slots)
            fronts = ~depths["not_front"]
            columns |= {"volume": columns.pop("area"), "z": depths["sum_z"] / area}
            columns |= {"front": fronts, "depth": depths["back"] - fronts}
        if self._values and self._value_type:
            with np.errstate(invalid="ignore", divide="ignore"):
                sums = run.read(self._values).view(_VALUE).take(slots)
                columns |= _statistics(sums, self._value_type)
        return columns


def _value_of(ranks: NDArray, type: PixelType) -> NDArray:
    """The inverse of the kernels' `rank_of`."""
    if type.is_float:
        bits = np.where(ranks >> 31, ranks ^ 0x80000000, ~ranks)
        return bits.view("float32").astype("float64")
    return np.asarray(ranks - 2.0**31 * type.is_signed, "float64")


def _statistics(sums: NDArray, type: PixelType) -> dict[str, NDArray]:
    lowest, highest = _value_of(~sums["not_lowest"], type), _value_of(sums["highest"], type)
    count, unit, origin = sums["count"], np.float64(1), lowest
    if type.is_float:
        largest = np.maximum(np.abs(lowest), np.abs(highest))
        unit = np.ldexp(1.0, np.frexp(np.maximum(largest, 2.0**-126))[1] - 31)
        origin = np.trunc(lowest / unit)
    excess = sums["sum"] / count
    squares = (sums["squares_high"] * 2.0**32 + sums["squares_low"]) / count
    finite = np.isfinite(lowest + highest)
    total = np.where(finite, (origin * count + sums["sum"]) * unit, lowest + highest)
    spread = np.sqrt(np.maximum(squares - excess * excess, 0)) * unit
    return {
        "min": lowest,
        "max": highest,
        "mean": total / count,
        "stddev": np.where(finite, spread, np.nan),
        "sum": np.where(count > 0, total, 0),
    }
