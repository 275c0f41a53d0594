"""The columns of `measure --columns`, as scikit-image's `regionprops` defines them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from clvision.core.errors import ImageError
from clvision.core.image import U32
from clvision.core.lazy import NDArray, np
from clvision.core.params import Param
from clvision.core.view import View
from clvision.ops.common.components import WORD, word_lanes, words_in
from clvision.ops.regions._objects import over_labels
from clvision.ops.regions._tally import Tally

_MOMENTS, _HULLS = "regions/tally_moments.cl", "regions/hulls.cl"
_OF_MOMENTS = ("eccentricity", "orientation", "axis_major_length", "axis_minor_length")
_OF_HULLS = ("solidity", "feret_diameter_max")
SHAPE_COLUMNS = {
    **dict.fromkeys(("perimeter", *_OF_MOMENTS, *_OF_HULLS), "float64"),
    "on_border": "uint8",
}
VOLUME_SHAPE_COLUMNS = ("axis_major_length", "axis_minor_length", "on_border")
# A pixel's part of the perimeter depends on the labels this many rows away.
_PERIMETER_REACH = 2
_MAX_MOMENTS_SIDE = 2**27


class ShapeColumns(Param[tuple[str, ...]]):
    metavar = "NAME[,NAME...]"
    annotation = "str | Sequence[str]"

    def convert(self, value: Any) -> tuple[str, ...]:
        names = [name.strip() for name in (value.split(",") if isinstance(value, str) else value)]
        for name in names:
            if name not in SHAPE_COLUMNS:
                raise ValueError(f"{name!r} is not one of {', '.join(SHAPE_COLUMNS)}")
        return tuple(dict.fromkeys(names))

    def for_volumes(self, value: Any) -> tuple[str, ...]:
        for name in (names := self.convert(value)):
            if name not in VOLUME_SHAPE_COLUMNS:
                raise ValueError(f"{name} is not one of {', '.join(VOLUME_SHAPE_COLUMNS)}")
        return names

    def show(self, value: Any) -> str:
        return ",".join(value)


def shape_columns(
    tally: Tally,
    boxes: Mapping[str, NDArray],
    names: Sequence[str],
    voxel: Sequence[float] = (1, 1, 1),
) -> dict[str, NDArray]:
    """`boxes` are the tally's own columns. All that needs the pixels is found in one more pass.

    In a volume, lengths are in the unit of the `voxel`'s sides.
    """
    wanted, parts = set(names), list[_Moments | _Perimeters | _Hulls]()
    if wanted & {*_OF_MOMENTS}:
        parts.append(_Moments(tally, voxel))
    if wanted & {*_OF_HULLS}:
        parts.append(_Hulls(tally, boxes))
    if "perimeter" in wanted:
        parts.append(_Perimeters(tally))

    def add(labels: View, *images: View) -> None:
        for part in parts:
            part.add(labels, labels.top - tally.area.top)

    if parts:
        tally.objects.map(add)
    columns = {"on_border": _on_border(boxes, tally)} if "on_border" in wanted else {}
    for part in parts:
        columns |= part.columns()
    return {name: columns[name] for name in names}


def _on_border(boxes: Mapping[str, NDArray], tally: Tally) -> NDArray:
    area = tally.area
    spans = [("left", "width", area.left, area.right), ("top", "height", area.top, area.bottom)]
    if rows := tally.slice_height:
        spans[1:] = ("top", "height", 0, rows), ("front", "depth", 0, area.height // rows)
    touches = [(boxes[at] == low) | (boxes[at] + boxes[n] == high) for at, n, low, high in spans]
    return np.asarray(np.any(touches, axis=0))


class _Moments:
    def __init__(self, tally: Tally, voxel: Sequence[float]) -> None:
        if max(tally.area.width, tally.area.height) > _MAX_MOMENTS_SIDE:
            raise ImageError(f"the axes of objects need sides of at most {_MAX_MOMENTS_SIDE:,}")
        self._pairs = ("xx", "xy", "yy", "xz", "yz", "zz")[: 6 if tally.slice_height else 3]
        self._tally, self._table, self._voxel = tally, tally.table(4 * len(self._pairs)), voxel

    def add(self, labels: View, top: int) -> None:
        tally = self._tally
        args = self._table, *tally.lookup(labels), top, tally.slice_height
        over_labels(tally.run, _MOMENTS, "tally_moments", labels, *args, SUMS=len(self._pairs))

    def _covariances(self) -> list[NDArray]:
        tally, count = self._tally, len(self._pairs)
        sums = tally.run.read(self._table).view("uint64").reshape(-1, 2, count)[tally.slots]
        area, along = tally.shapes["area"].astype("uint64"), {}
        for axis in {*"".join(self._pairs)}:
            along[axis] = (tally.depths if axis == "z" else tally.shapes)[f"sum_{axis}"]
        return [
            _covariance(area, sums[:, 0, n], sums[:, 1, n], along[a], along[b])
            for n, (a, b) in enumerate(map(tuple, self._pairs))
        ]

    def _of_ellipsoids(self) -> dict[str, NDArray]:
        xx, xy, yy, xz, yz, zz = self._covariances()
        matrices = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]).T
        variances = np.linalg.eigvalsh(matrices * np.outer(self._voxel, self._voxel))
        minor, _, major = np.sqrt(20 * variances.clip(0)).T
        return {"axis_major_length": major, "axis_minor_length": minor}

    def columns(self) -> dict[str, NDArray]:
        if self._tally.slice_height:
            return self._of_ellipsoids()
        xx, xy, yy = self._covariances()
        mean, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        major, minor = mean + half_gap, np.maximum(mean - half_gap, 0)
        diagonal = np.where(xy > 0, math.pi / 4, -math.pi / 4)
        return {
            "eccentricity": np.sqrt((major - minor) / np.where(major > 0, major, 1)),
            "orientation": np.where(xx == yy, diagonal, np.arctan2(2 * xy, yy - xx) / 2),
            "axis_major_length": 4 * np.sqrt(major),
            "axis_minor_length": 4 * np.sqrt(minor),
        }


def _covariance(count: NDArray, low: NDArray, high: NDArray, a: NDArray, b: NDArray) -> NDArray:
    """From the sum of the products, in two parts, and the sum of each factor."""
    # The terms nearly cancel. Integers that wrap round give the exact difference if that fits.
    exact = (count * (low + (high << np.uint64(32))) - a * b).view("int64")
    rough = count * (low + high * 2.0**32) - a.astype("float64") * b
    return np.asarray(np.where(abs(rough) < 2.0**62, exact, rough) / count.astype("float64") ** 2)


class _Perimeters:
    """A strip's last rows are counted with the next strip, when all around them is known."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._table = tally, tally.table(3)
        self._before: View | None = None

    def add(self, labels: View, top: int) -> None:
        run, first = self._tally.run, 0
        is_last = top + labels.height == self._tally.area.height
        if self._before:
            labels, first = self._below(self._before, labels), _PERIMETER_REACH
        rims = run.array("uint32", words_in(labels.width) * labels.height)
        over_labels(run, _MOMENTS, "find_rims", labels, rims, labels, SUMS=3)
        end = labels.height - (0 if is_last else _PERIMETER_REACH)
        args = self._table, *self._tally.lookup(labels), rims, first, end
        over_labels(run, _MOMENTS, "tally_perimeters", labels, *args, SUMS=3)
        if not is_last:
            rows = labels.spec.rows(end - _PERIMETER_REACH, labels.height)
            self._before = run.image(labels.spec.sized(rows.width, rows.height))
            run.copy(self._before, labels.crop(rows))

    def _below(self, upper: View, lower: View) -> View:
        run, spec = self._tally.run, upper.spec.sized(upper.width, upper.height + lower.height)
        both = run.image(spec)
        run.copy(both.crop(upper.spec.rect), upper)
        run.copy(both.crop(spec.rows(upper.height, spec.height)), lower)
        return both

    def columns(self) -> dict[str, NDArray]:
        counts = self._tally.run.read(self._table).reshape(-1, 3)[self._tally.slots]
        straight, diagonal, turning = counts.T
        return {"perimeter": straight + diagonal * 2**0.5 + turning * ((1 + 2**0.5) / 2)}


class _Hulls:
    def __init__(self, tally: Tally, boxes: Mapping[str, NDArray]) -> None:
        run, entries = tally.run, 2 * boxes["height"].astype("int64")
        total = max(int(entries.sum()), 1)
        run.check_table("the list of the objects' rows", 2 * 4 * total)
        if total > U32.highest:
            raise ImageError(f"the objects span {total // 2:,} rows, too many to find their hulls")
        rows = np.zeros((tally.size, 3), "uint32")
        starts, tops = entries.cumsum() - entries, boxes["top"] - tally.area.top
        rows[tally.slots] = np.column_stack([starts, tops, boxes["height"]])
        self._tally, self._rows = tally, run.upload(rows)
        self._ends = run.array("uint32", total, zeroed=True)

    def add(self, labels: View, top: int) -> None:
        args = self._ends, self._rows, *self._tally.lookup(labels), top
        over_labels(self._tally.run, _HULLS, "find_row_ends", labels, *args)

    def columns(self) -> dict[str, NDArray]:
        tally, run = self._tally, self._tally.run
        results, corners = tally.table(4), run.array("int32", self._ends.length)
        kernel = run.kernel(_HULLS, "measure_hulls", T=U32, LANES=word_lanes(run, U32), ROWS=1)
        args = results, self._ends, corners, self._rows, tally.size
        kernel.over_pixels(WORD, words_in(tally.size), *args)
        area, longest = run.read(results).view("uint64").reshape(-1, 2)[tally.slots].T
        return {"solidity": tally.shapes["area"] / area, "feret_diameter_max": np.sqrt(longest)}
