"""PNG out, a band of rows at a time and on every core: several times faster than libpng.

Each band is filtered and deflated by itself and ends on a byte boundary, so the bands, one after
another, are a single valid stream.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import partial
from typing import Any

from isal import isal_zlib
from zlib_ng import zlib_ng

from clvision.core.frame import Frame
from clvision.core.image import Kind
from clvision.core.lazy import NDArray, np
from clvision.io import colours, machine
from clvision.io.png_chunks import SIGNATURE, XMP_KEY, chunk
from clvision.io.resolution import to_per_metre
from clvision.io.writer import FormatWriter

_BAND_BYTES = 1 << 19
_NONE, _SUB, _UP, _PAETH = 0, 1, 2, 4
_ADLER_BASE = 65521
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        spec = frame.spec
        palette = frame.metadata.palette
        one_bit = frame.metadata.bilevel and spec.channels == 1 and self.holds_mask(frame)
        depth = 1 if one_bit and not palette else 8 * spec.type.size
        colour_type = 3 if palette else (0, 4, 2, 6)[spec.channels - 1]
        header = struct.pack(">IIBBBBB", spec.width, spec.height, depth, colour_type, 0, 0, 0)
        self.file.write(SIGNATURE)
        for kind, data in [(b"IHDR", header), *_metadata_chunks(frame)]:
            self.file.writelines(chunk(kind, data))

        flat = spec.kind is not Kind.PICTURE
        encode = partial(_encode, depth=depth, flat=flat, level=self.options.compression)
        threads = 1 if spec.bytes < 2 * _BAND_BYTES else self.options.threads
        adler, start = 1, _ZLIB_HEADER
        for deflated, band_adler, length in machine.in_order(encode, _bands(frame), threads):
            self.file.writelines(chunk(b"IDAT", start, deflated))
            adler, start = _joined_adler(adler, band_adler, length), b""
        self.file.writelines([*chunk(b"IDAT", _LAST_BLOCK, adler.to_bytes(4)), *chunk(b"IEND")])


def _metadata_chunks(frame: Frame) -> Iterator[tuple[bytes, bytes]]:
    metadata = frame.metadata
    if metadata.icc:
        yield b"iCCP", b"ICC profile\0\0" + zlib_ng.compress(metadata.icc)
    yield from (item for item in metadata.png_colour if not (metadata.icc and item[0] == b"sRGB"))
    if metadata.palette:
        entries = np.frombuffer(metadata.palette, "uint8").reshape(-1, 4)
        yield b"PLTE", entries[:, :3].tobytes()
        if alpha := entries[:, 3].tobytes().rstrip(b"\xff"):
            yield b"tRNS", alpha
    if metadata.dpi:
        yield b"pHYs", struct.pack(">IIB", *map(to_per_metre, metadata.dpi), 1)
    if metadata.exif:
        yield b"eXIf", metadata.exif
    if metadata.xmp:
        yield b"iTXt", XMP_KEY + b"\0\0\0\0" + metadata.xmp.rstrip(b"\0")


def _bands(frame: Frame) -> Iterator[tuple[NDArray | None, NDArray]]:
    """Each band, and the row above it."""
    # Each band takes the interpreter's lock some twenty times, for which many threads would queue.
    size = min(max(frame.spec.bytes // 16, _BAND_BYTES), 8 * _BAND_BYTES)
    height, above = max(size // frame.spec.row_bytes, 1), None
    for pixels in frame.bands():
        for top in range(0, len(pixels), height):
            band = pixels[top : top + height]
            yield above, band
            above = band[-1:]


def _stored(pixels: NDArray, depth: int) -> NDArray:
    """As PNG's rows of bytes."""
    if depth == 1:
        return np.packbits(pixels[..., 0], axis=1)
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))
    return rows.reshape(len(rows), -1).view("uint8")


def _encode(
    item: tuple[NDArray | None, NDArray], depth: int, flat: bool, level: int | None
) -> tuple[bytes, int, int]:
    """The band deflated, and the checksum and length of what went in."""
    rows = _stored(item[1], depth)
    above = np.zeros_like(rows[:1]) if item[0] is None else _stored(item[0], depth)
    step = max(depth // 8, 1) * item[1].shape[2]
    flat = flat or depth == 1 or colours.is_mask(rows)
    library: Any = zlib_ng
    if level == 0:
        method, settings = _NONE, (0, zlib_ng.DEFLATED, -15)
    elif flat:
        # Between two rows of a mask there is little but runs of zeros.
        strategy = zlib_ng.Z_RLE if (level or 1) < 7 else zlib_ng.Z_DEFAULT_STRATEGY
        method, settings = _UP, (level or 1, zlib_ng.DEFLATED, -15, 9, strategy)  # type: ignore[assignment]
    elif level is None or level < 3:
        method, settings, library = (
            _cheaper(rows, step),
            (level or 1, zlib_ng.DEFLATED, -15),
            isal_zlib,
        )
    else:
        method, settings = _PAETH, (level, zlib_ng.DEFLATED, -15)
    filtered = _filtered(rows, above, step, method)
    compressor = library.compressobj(*settings)
    deflated = compressor.compress(filtered) + compressor.flush(library.Z_SYNC_FLUSH)
    return deflated, zlib_ng.adler32(filtered.data), filtered.size


def _cheaper(rows: NDArray, step: int) -> int:
    """Whichever of the two one-subtraction filters leaves less, on a few rows."""
    if len(rows) < 2 or rows.shape[1] <= step:
        return _SUB
    every = len(rows) // 3 + 1
    sample, above = rows[1::every], rows[:-1:every]
    costs = (
        np.abs((a - b).view("int8")).view("uint8").mean()
        for a, b in ((sample[:, step:], sample[:, :-step]), (sample, above))
    )
    return _SUB if next(costs) < next(costs) else _UP


def _filtered(rows: NDArray, above: NDArray, step: int, method: int) -> NDArray:
    result = np.empty((len(rows), rows.shape[1] + 1), "uint8")
    result[:, 0], body = method, result[:, 1:]
    if method == _NONE:
        body[:] = rows
    elif method == _SUB:
        body[:, :step] = rows[:, :step]
        np.subtract(rows[:, step:], rows[:, :-step], out=body[:, step:])
    elif method == _UP:
        np.subtract(rows[:1], above, out=body[:1])
        np.subtract(rows[1:], rows[:-1], out=body[1:])
    else:
        both = np.pad(np.concatenate([above, rows]), ((0, 0), (step, 0))).astype("int16")
        left, up, corner = both[1:, :-step], both[:-1, step:], both[:-1, :-step]
        off_left, off_up = np.abs(up - corner), np.abs(left - corner)
        off_corner = np.abs(left + up - 2 * corner)
        guess = np.where(off_up <= off_corner, up, corner)
        guess = np.where((off_left <= off_up) & (off_left <= off_corner), left, guess)
        np.subtract(rows, guess, out=body, casting="unsafe")
    return result.reshape(-1)


def _joined_adler(first: int, second: int, second_length: int) -> int:
    """The Adler-32 of two pieces together, from each one's own."""
    low = (first & 0xFFFF) + (second & 0xFFFF) - 1
    high = (first >> 16) + (second >> 16) + second_length * ((first & 0xFFFF) - 1)
    return high % _ADLER_BASE << 16 | low % _ADLER_BASE
