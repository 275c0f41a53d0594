"""The arrays of an OME-Zarr image that is being written. Any process can write any block."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import zarr
from zarr.storage import StorePath

from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.io.formats.halving import averages, halved
from clvision.io.formats.ome_zarr.store import LocationStore
from clvision.io.storage.location import Location

CHUNK_SIDE = 512


class Level(NamedTuple):
    """Of the image that labels belong to, by the names of its axes."""

    lengths: dict[str, int]
    steps: dict[str, float]
    """How many samples of the level before make one of this."""


class Pyramid(NamedTuple):
    folder: Location
    version: str
    spec: Spec
    """The first frame's, with a stack."""
    axes: str
    """Those of t, c and z that the arrays have."""
    levels: int
    effort: int
    model: tuple[Level, ...] = ()
    """The levels to match. Without any, each level is halved in x and y."""

    @property
    def averages(self) -> bool:
        return not self.model and averages(self.spec)

    def step(self, axis: str, level: int) -> float:
        if self.model:
            return self.model[level].steps.get(axis, 1)
        return 2 if level and axis in "yx" else 1

    def rect(self, level: int) -> Rect:
        return Rect(0, 0, self.length("x", level), self.length("y", level))

    def blocks(self, level: int, across: int, down: int) -> Iterator[Rect]:
        """Boxes of that many chunks, which cover a frame."""
        area, width, height = self.rect(level), across * CHUNK_SIDE, down * CHUNK_SIDE
        for top in range(0, area.height, height):
            for left in range(0, area.width, width):
                yield area.intersection(Rect(left, top, width, height))

    def length(self, axis: str, level: int) -> int:
        spec = self.spec
        length = spec.width if axis == "x" else spec.height if axis == "y" else spec.length(axis)
        if self.model and self.model[0].lengths.get(axis) == length:
            return self.model[level].lengths[axis]
        for each in range(level + 1):
            length = math.ceil(round(length / self.step(axis, each), 6))
        return length * (spec.channels if axis == "c" else 1)

    def _described(self, level: int, documents: dict[str, Any]) -> Any:
        """An array in `documents`, which get its metadata."""
        area = self.rect(level)
        if self.version == "0.4":
            blosc = {"id": "blosc", "cname": "zstd", "clevel": self.effort, "shuffle": 1}
            keys = {"name": "v2", "separator": "/"}
            coding = {"zarr_format": 2, "compressors": blosc, "chunk_key_encoding": keys}
        else:
            zstd = zarr.codecs.ZstdCodec(level=self.effort, checksum=True)
            coding = {"compressors": zstd, "dimension_names": (*self.axes, "y", "x")}
        sides = min(area.height, CHUNK_SIDE), min(area.width, CHUNK_SIDE)
        return zarr.create_array(
            documents,
            shape=(*(self.length(axis, level) for axis in self.axes), area.height, area.width),
            chunks=(*[1] * len(self.axes), *sides),
            dtype=self.spec.type.dtype,
            fill_value=0,
            **coding,
        )

    def arrays(self) -> list[Any]:
        """One for each level. Their metadata is not written yet."""
        stores = (LocationStore(self.folder.child(str(level))) for level in range(self.levels))
        return [
            zarr.Array(zarr.AsyncArray(self._described(level, {}).metadata, StorePath(store)))
            for level, store in enumerate(stores)
        ]

    def write_metadata(self) -> None:
        for level in range(self.levels):
            documents: dict[str, Any] = {}
            self._described(level, documents)
            for name, content in documents.items():
                self.folder.child(f"{level}/{name}").write(content.to_bytes())

    def _selection(self, frame: int, box: Rect) -> tuple[slice, ...]:
        assert self.spec.stack
        stack, spans = self.spec.stack.at(frame), []
        for name in self.axes:
            position, count = stack.axis(name).position, self.spec.channels if name == "c" else 1
            spans.append(slice(position * count, (position + 1) * count))
        return *spans, *box.slices

    def write(self, array: Any, frame: int, box: Rect, pixels: NDArray) -> None:
        """`box` is made of whole chunks, so that no two writers share one."""
        counts = (self.spec.channels if name == "c" else 1 for name in self.axes)
        planes = np.moveaxis(pixels, 2, 0).reshape(*counts, box.height, box.width)
        array[self._selection(frame, box)] = planes

    def shrink(self, arrays: list[Any], level: int, frame: int, box: Rect) -> None:
        """Make a box of a level from the level before."""
        if self.model:
            self._pick(arrays, level, frame, box)
            return
        twice = Rect(*(2 * number for number in box)).intersection(self.rect(level - 1))
        planes = arrays[level - 1][self._selection(frame, twice)]
        arrays[level][self._selection(frame, box)] = halved(planes, self.spec, len(self.axes))

    def _pick(self, arrays: list[Any], level: int, frame: int, box: Rect) -> None:
        """Sample i is sample ⌊i × step⌋ of the level before, so some frames are not in it."""
        before = after = list(self._selection(frame, box)[:-2])
        for each in range(1, level + 1):
            before, after = after, []
            for axis, span in zip(self.axes, before, strict=True):
                step, length = self.step(axis, each), self.length(axis, each)
                at = bisect_left(range(length), span.start, key=partial(operator.mul, step))
                if at == length or int(at * step) != span.start:
                    return
                after.append(slice(at, at + span.stop - span.start))
        rows, columns = (
            (np.arange(span.start, span.stop) * self.step(axis, level)).astype("int64")
            for axis, span in zip("yx", box.slices, strict=True)
        )
        arrays[level][*after, *box.slices] = arrays[level - 1].oindex[*before, rows, columns]
