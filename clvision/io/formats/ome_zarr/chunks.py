"""Boxes of a Zarr array's planes, from only the chunks that they touch."""

from __future__ import annotations

import itertools
import math
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import zarr
from zarr.storage import StorePath

from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.io.formats.ome_zarr.store import LocationStore, document, inside
from clvision.io.storage.location import Location
from clvision.io.storage.source import check_memory

_MAX_KEPT = 128 << 20
_REQUESTS_AT_ONCE = 8
_BLOSC_LENGTH = slice(12, 16)


def _check_blosc(data: bytes) -> None:
    """Blosc believes its header, and would read on past the end of a file that is cut short."""
    if int.from_bytes(data[_BLOSC_LENGTH], "little") != len(data):
        raise ValueError("it is not as long as its header says")


class Chunks:
    """Keeps the chunks that the next band, or the next plane, will need again."""

    def __init__(self, image: Location, path: str) -> None:
        folder, self._path = inside(image, path), path
        metadata = document(folder, "zarr.json") or document(folder, ".zarray")
        if metadata is None:
            raise ValueError(f"its array {path} is missing")
        coding = [*(metadata.get("filters") or ()), metadata.get("compressor") or {}]
        names = [each.get("id") or each.get("name") for each in metadata.get("codecs", coding)]
        if "pickle" in names:
            raise ValueError("its chunks are pickled, and so could run code")
        store = LocationStore(folder)
        store.check = _check_blosc if names[-1] == "blosc" else None
        self._array = array = zarr.Array(zarr.AsyncArray(metadata, StorePath(store)))
        self.shape, self.dtype = tuple(array.shape), array.dtype
        self._lock = threading.Lock()
        self._kept: OrderedDict[tuple[int, ...], NDArray] = OrderedDict()

    def arrange(self, names: Sequence[str]) -> None:
        """Says which axes are x and y, and that planes will be asked for with c first, then z."""
        self._y, self._x = names.index("y"), names.index("x")
        block = [min(pair) for pair in zip(self._array.chunks, self.shape, strict=True)]
        planes = 1
        room = _MAX_KEPT // (self.shape[self._y] * self.shape[self._x] * self.dtype.itemsize)
        # Of a deep chunk only as many planes are kept as can stay until their turn comes.
        before = 1
        for axis in (names.index(name) for name in "czt" if name in names):
            block[axis] = max(min(block[axis], room // before), 1)
            planes = before * block[axis] if block[axis] > 1 else planes
            before *= self.shape[axis]
        self._block = block
        across = ceil_div(self.shape[self._x], block[self._x])
        down = ceil_div(self.shape[self._y], block[self._y]) if planes > 1 else 2
        depth = math.prod(block) // (block[self._y] * block[self._x])
        channels = self.shape[names.index("c")] if "c" in names else 1
        self._capacity = across * down * max(ceil_div(planes, depth), min(channels, 4))

    def read(self, spans: Sequence[range]) -> NDArray:
        """With a span for each axis."""
        check_memory(self.dtype.itemsize * max(math.prod(self._array.chunks), 1))
        result = np.empty([len(span) for span in spans], self.dtype)
        touched = (
            range(span.start // side, ceil_div(span.stop, side))
            for span, side in zip(spans, self._block, strict=True)
        )
        keys = itertools.product(*touched)
        with self._lock, ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            while some := list(itertools.islice(keys, 4 * _REQUESTS_AT_ONCE)):
                missing = [key for key in some if key not in self._kept]
                self._kept.update(zip(missing, pool.map(self._fetch, missing), strict=True))
                for key in some:
                    self._kept.move_to_end(key)
                    self._paste(key, result, spans)
                while len(self._kept) > self._capacity:
                    self._kept.popitem(last=False)
        return result

    def _paste(self, key: tuple[int, ...], result: NDArray, spans: Sequence[range]) -> None:
        source, target = [], []
        for number, side, span in zip(key, self._block, spans, strict=True):
            first = number * side
            start, stop = max(first, span.start), min(first + side, span.stop)
            source.append(slice(start - first, stop - first))
            target.append(slice(start - span.start, stop - span.start))
        result[tuple(target)] = self._kept[key][tuple(source)]

    def _fetch(self, key: tuple[int, ...]) -> NDArray:
        starts = [number * side for number, side in zip(key, self._block, strict=True)]
        try:
            spans = zip(starts, self._block, strict=True)
            return np.asarray(self._array[tuple(slice(at, at + side) for at, side in spans)])
        except MemoryError:
            raise
        # Codecs raise all kinds of exceptions.
        except Exception as error:
            sides = self._array.shards or self._array.chunks
            place = tuple(at // side for at, side in zip(starts, sides, strict=True))
            name = f"{self._path}/{self._array.metadata.encode_chunk_key(place)}"
            cause = getattr(error, "strerror", None)
            fault = f"cannot be read: {cause}" if cause else f"is damaged ({error})"
            raise ValueError(f"its chunk {name} {fault}") from error
