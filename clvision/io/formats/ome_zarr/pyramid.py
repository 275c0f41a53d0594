"""The arrays of an OME-Zarr image that is being written. Any process can write any block."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import zarr
from zarr.storage import StorePath

from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.io.formats.ome_zarr.store import LocationStore
from clvision.io.storage.location import Location

CHUNK_SIDE = 512


class Pyramid(NamedTuple):
    folder: Location
    version: str
    spec: Spec
    """The first frame's, with a stack."""
    axes: str
    """Those of t, c and z that the arrays have."""
    levels: int
    effort: int

    def rect(self, level: int) -> Rect:
        width, height = self.spec.width, self.spec.height
        return Rect(0, 0, ceil_div(width, 2**level), ceil_div(height, 2**level))

    def blocks(self, level: int, across: int, down: int) -> Iterator[Rect]:
        """Boxes of that many chunks, which cover a frame."""
        area, width, height = self.rect(level), across * CHUNK_SIDE, down * CHUNK_SIDE
        for top in range(0, area.height, height):
            for left in range(0, area.width, width):
                yield area.intersection(Rect(left, top, width, height))

    @property
    def averages(self) -> bool:
        """If not, a level has every other pixel of the one before, and so no new values."""
        return self.spec.kind is Kind.PICTURE and self.spec.nodata is None

    def length(self, axis: str) -> int:
        return self.spec.length(axis) * (self.spec.channels if axis == "c" else 1)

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
            shape=(*map(self.length, self.axes), area.height, area.width),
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
        twice = Rect(*(2 * number for number in box)).intersection(self.rect(level - 1))
        planes = arrays[level - 1][self._selection(frame, twice)]
        halved = _averaged(planes) if self.averages else planes[..., ::2, ::2]
        arrays[level][self._selection(frame, box)] = halved


def _averaged(planes: NDArray) -> NDArray:
    """The mean of each two by two. An odd edge is repeated."""
    odd = [(0, length % 2) for length in planes.shape[-2:]]
    even = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + odd, "edge")
    is_float = planes.dtype.kind == "f"
    wide = "float64" if is_float else "int32" if planes.itemsize < 4 else "int64"
    with np.errstate(invalid="ignore"):
        rows = np.add(even[..., ::2, :], even[..., 1::2, :], dtype=wide)
        sums = rows[..., ::2] + rows[..., 1::2]
    means: NDArray = (sums / 4 if is_float else (sums + 2) >> 2).astype(planes.dtype)
    return means
