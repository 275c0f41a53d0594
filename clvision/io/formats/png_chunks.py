"""PNG's chunks and their checksums, in and out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from zlib_ng import zlib_ng

from clvision.core.lazy import NDArray, np
from clvision.io.storage.source import CUT_SHORT, Source

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_CHUNKS = (b"cICP", b"sRGB", b"gAMA", b"cHRM")
# A chunk's length and kind come before its data, and its checksum after.
_HEAD, _FRAME = 8, 12
_SMALL, _LONGEST_RUN = 1 << 16, 1 << 24
# Beyond 5 KB the library gives up the interpreter's lock, and a file of a thousand small chunks
# would wait a thousand times to get it back.
_CHECKED_AT_ONCE = 5000


def checksum(kind: bytes, *data: bytes | memoryview) -> int:
    result = zlib_ng.crc32(kind)
    for piece in data:
        step = _CHECKED_AT_ONCE if len(piece) <= _SMALL else len(piece)
        for start in range(0, len(piece), step):
            result = zlib_ng.crc32(piece[start : start + step], result)
    return int(result)


def chunk(kind: bytes, *data: bytes | memoryview) -> list[bytes | memoryview]:
    """A chunk's pieces, with `data` not copied."""
    return [sum(map(len, data)).to_bytes(4), kind, *data, checksum(kind, *data).to_bytes(4)]


def read_chunks(source: Source) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and all of it. IDAT chunks of one length may come several as one.

    libpng writes a photograph as thousands of them, which one by one would hold up other threads.
    """
    previous, alike = b"", 0
    while True:
        start = source.peek(_HEAD)
        length, kind = int.from_bytes(start[:4]), start[4:]
        if len(start) < _HEAD:
            raise ValueError(CUT_SHORT)
        if length >= 1 << 31 or not kind.isalpha():
            raise ValueError("a chunk is damaged")
        size = length + _FRAME
        previous, alike = start, alike if start == previous else 0
        if alike and kind == b"IDAT" and size <= _SMALL and source.size is not None:
            framed = _run_of(source, size, min(8 * alike, _LONGEST_RUN // size))
        else:
            framed = source.array(size).data if size > _SMALL else memoryview(source.read(size))
        alike += len(framed) // size
        if kind == b"IEND":
            data_of(framed)
            return
        yield kind, framed


def _run_of(source: Source, size: int, most: int) -> memoryview:
    """The next chunk, and up to `most` in all that begin as it does."""
    assert source.size is not None
    count = max(min(most, (source.size - source.position) // size), 1)
    rows = source.at(source.position, count * size).reshape(count, size)
    differs = (rows[:, :_HEAD] != rows[0, :_HEAD]).any(axis=1)
    run = rows[: differs.argmax() or count].reshape(-1)
    source.skip(len(run))
    return run.data


def data_of(framed: memoryview) -> memoryview:
    kind, data = bytes(framed[4:_HEAD]), framed[_HEAD:-4]
    if checksum(kind, data) != int.from_bytes(framed[-4:]):
        raise ValueError(f"its {kind.decode()} chunk has a bad checksum")
    return data


def joined_data(runs: Sequence[memoryview]) -> memoryview:
    """The data of IDAT chunks, checked, in one piece."""
    parts = list(map(_data_rows, runs))
    data, start = np.empty(sum(part.size for part in parts), "uint8"), 0
    for part in parts:
        data[start : start + part.size].reshape(part.shape)[...] = part
        start += part.size
    return data.data


def _data_rows(run: memoryview) -> NDArray:
    size = int.from_bytes(run[:4]) + _FRAME
    rows = np.frombuffer(run, "uint8").reshape(-1, size)
    if len(rows) == 1:
        data_of(run)
        return rows[:, _HEAD:-4]
    # Bytes that are followed by their own checksum, lowest byte first, leave the same checksum
    # whatever they are. So one pass checks them all, against as many chunks of zeros.
    turned = rows[:, 4:].copy()
    turned[:, -4:] = rows[:, :-5:-1]
    zeros = bytes(size - _HEAD)
    each, expected = zlib_ng.crc32(zeros + zlib_ng.crc32(zeros).to_bytes(4, "little")), 0
    for _ in range(len(rows)):
        expected = zlib_ng.crc32_combine(expected, each, size - 4)
    if zlib_ng.crc32(turned.data) != expected:
        raise ValueError("its IDAT chunk has a bad checksum")
    return rows[:, _HEAD:-4]
