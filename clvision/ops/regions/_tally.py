"""Sums over the pixels of each label. Zero and negative values are background."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import U8, U32, Kind, PixelType
from clvision.core.launch import Argument, Define, Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import Array, View
from clvision.ops.common.components import Components, check_pixel_count, word_lanes, words_in

_SHAPES = "regions/tally_shapes.cl"
_SLOT_WORDS = 10
# The kernels' Shape and Values.
_SHAPE = [("sum_x", "u8"), ("sum_y", "u8")] + [
    (name, "u4") for name in ("area", "not_left", "not_top", "right", "bottom", "unused")
]
_VALUE = [("sum", "u8"), ("squares_low", "u8"), ("squares_high", "u8")] + [
    (name, "u4") for name in ("count", "not_lowest", "highest", "unused")
]


class Survey(NamedTuple):
    lowest: int
    highest: int
    most_labels: int


def _launch(
    run: Run, source: str, name: str, labels: View, *args: Argument, **more: Define
) -> None:
    lanes = word_lanes(run, labels.type)
    kernel = run.kernel(source, name, T=labels.type, LANES=lanes, ROWS=16, **more)
    kernel.over_pixels(words_in(labels.width), labels.height, *args)


def survey(run: Run, labels: View) -> Survey:
    found = run.array("uint32", 3, zeroed=True)
    _launch(run, _SHAPES, "survey_labels", labels, found, labels)
    highest, not_lowest, changes = run.read(found).tolist()
    return Survey(not_lowest ^ 0xFFFFFFFF, highest, changes)


def is_mask(run: Run, image: View) -> bool:
    """Whether the values only say what is object. A file does not tell, so they are looked at."""
    spec = image.spec
    if spec.kind not in (Kind.PICTURE, Kind.CLASSES):
        return spec.kind is Kind.MASK
    lowest, highest, _ = survey(run, image)
    is_truth = highest in (255, spec.white) or (highest == 1 and spec.kind is Kind.CLASSES)
    return lowest == highest and (spec.type is U8 or is_truth)


def labelled(run: Run, mask: View, connectivity: int = 8, invert: bool = False) -> View:
    labels = run.image(mask.spec.plane(U32))
    Components(run, mask, connectivity, invert).label(labels)
    return labels


class Tally:
    """The shapes of the labels in an image, in a table on the device."""

    def __init__(self, run: Run, labels: View) -> None:
        check_pixel_count("measuring", labels.spec, 2**32 - 1)
        self._run, self._labels = run, labels
        _, highest, most = survey(run, labels)
        self._hash_bits = (2 * most).bit_length() if highest > 4 * most + 1024 else 0
        self._slots = 1 << self._hash_bits if self._hash_bits else highest + 1
        self._keys = run.array("uint32", self._slots if self._hash_bits else 1, zeroed=True)
        self._shapes = self._table()
        _launch(run, _SHAPES, "tally_shapes", labels, self._shapes, *self._lookup())

    def _table(self) -> Array:
        # The host makes its columns from a copy.
        self._run.check_table("the table of objects", 2 * 4 * _SLOT_WORDS * self._slots)
        return self._run.array("uint32", _SLOT_WORDS * self._slots, zeroed=True)

    def _lookup(self) -> tuple[Argument, ...]:
        return self._keys, self._hash_bits, self._labels

    def erase_small(self, dst: View, min_area: int) -> None:
        """Write the labels, less those of under `min_area`."""
        self._run.copy(dst, self._labels)
        args = dst, self._shapes, *self._lookup(), min_area
        _launch(self._run, "regions/erase_labels.cl", "erase_small", self._labels, *args)

    def columns(self, left: int, top: int, image: View | None) -> dict[str, NDArray]:
        """A row a label, by rising label. The labels' corner lies at `left`, `top`."""
        run = self._run
        shapes = run.read(self._shapes).view(_SHAPE)
        slots = names = np.flatnonzero(shapes["area"])
        if self._hash_bits:
            keys = run.read(self._keys)
            slots = slots[np.argsort(keys[slots])]
            names = keys[slots]
        shapes = shapes.take(slots)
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
        if image is not None:
            table = self._table()
            for name in ("tally_ranges", "tally_sums"):
                args = table, *self._lookup(), image
                _launch(run, "regions/tally_values.cl", name, self._labels, *args, VALUE=image.type)
            with np.errstate(invalid="ignore", divide="ignore"):
                columns |= _statistics(run.read(table).view(_VALUE).take(slots), image.type)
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
