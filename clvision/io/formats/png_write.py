"""PNG out, a band of rows at a time and on every core: several times faster than libpng.

Each band is filtered and deflated by itself and ends on a byte boundary, so the bands, one after
another, are a single valid stream.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from isal import isal_zlib
from zlib_ng import zlib_ng

from clvision.core import colour_spaces
from clvision.core.description import Colour
from clvision.core.frame import Frame
from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.io import machine
from clvision.io.formats import colours
from clvision.io.formats.png_chunks import SIGNATURE, chunk
from clvision.io.formats.writer import FormatWriter
from clvision.io.metadata import png_text
from clvision.io.metadata.resolution import to_per_metre
from clvision.io.options import WriteOptions
from clvision.io.palette import as_indices, from_indices

if TYPE_CHECKING:
    from clvision.io.formats.apng_write import Animation

_BAND_BYTES = 1 << 19
_NONE, _SUB, _UP, _PAETH = 0, 1, 2, 4
# Whoever reduces the colours wants a small file.
_QUANTIZED_LEVEL = 6
_ADLER_BASE = 65521
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


class StreamWriter(FormatWriter):
    """A whole PNG for each frame."""

    def add(self, frame: Frame) -> None:
        frame = self._with_palette(frame)
        self._write_pixels(frame, self._write_header(frame))
        self.file.writelines(chunk(b"IEND"))

    def _with_palette(self, frame: Frame) -> Frame:
        """If `quantize` has left it few enough colours."""
        if not frame.spec.quantized or self.options.bits == 1:
            return frame
        indexed = as_indices(frame, holds_alpha=True)
        colour = frame.spec.colour
        if indexed is not frame and colour and colour.icc:
            # A palette's greys are RGB.
            colour = colour._replace(icc=colour_spaces.profile(Colour(colour.icc)))
            return indexed.changed(indexed.spec._replace(colour=colour))
        return indexed

    def _depth(self, frame: Frame) -> int:
        spec = frame.spec
        one_bit = spec.tags.bilevel and spec.channels == 1 and self.holds_mask(frame)
        return 1 if one_bit and not spec.palette else 8 * spec.type.size

    def _write_header(self, frame: Frame) -> int:
        """Gives the bits a sample."""
        spec, depth = frame.spec, self._depth(frame)
        colour_type = 3 if spec.palette else (0, 4, 2, 6)[spec.channels - 1]
        header = struct.pack(">IIBBBBB", spec.width, spec.height, depth, colour_type, 0, 0, 0)
        self.file.write(SIGNATURE)
        for kind, data in [(b"IHDR", header), *_metadata_chunks(frame)]:
            self.file.writelines(chunk(kind, data))
        return depth

    def _write_pixels(self, frame: Frame, depth: int) -> None:
        for pieces in deflated_rows(frame, depth, self.options):
            self.file.writelines(chunk(b"IDAT", *pieces))


class Writer(StreamWriter):
    """Several frames make an animated PNG."""

    _first: Spec | None = None
    _animation: Animation | None = None
    _without_palette: Frame | None = None
    """The first frame, if it was given a palette, which the frames of an animation must share."""

    def _begin(self, frame: Frame) -> None:
        self._first, self._bits = frame.spec, self._write_header(frame)
        self._pixels_at = self.file.tell()
        self._write_pixels(frame, self._bits)

    def add(self, frame: Frame) -> None:
        spec = frame.spec
        if self._first is None:
            stored = self._with_palette(frame)
            if stored is not frame and frame.band_height >= spec.height:
                stored = stored.loaded()
                self._without_palette = from_indices(stored, spec)
            self._begin(stored)
            return
        if self._without_palette:
            self.file.seek(0)
            self.file.truncate()
            self._begin(self._without_palette)
            self._without_palette = None
        first = self._first
        is_alike = (spec.channels, spec.palette) == (first.channels, first.palette)
        if not is_alike or (self._bits == 1 and not self.holds_mask(frame)):
            raise ValueError(
                "the frames differ in their channels, bits or palette; use .tif, or --split"
            )
        if not self._animation:
            from clvision.io.formats.apng_write import Animation

            if first.tags.duration is None:
                self.options.notice(
                    "the frames become an animation, of which many programs read only the first; "
                    "--fps sets its speed, and --split gives a file a frame"
                )
            self._animation = Animation(self.file, first, self._pixels_at)
        self._animation.add(spec, deflated_rows(frame, self._bits, self.options))

    def close(self) -> None:
        if self._animation:
            self._animation.close()
        self.file.writelines(chunk(b"IEND"))


def deflated_rows(frame: Frame, depth: int, options: WriteOptions) -> Iterator[tuple[bytes, ...]]:
    """The zlib stream of the frame's filtered rows: for each band, its pieces."""
    level = options.compression
    if level is None and frame.spec.quantized:
        level = _QUANTIZED_LEVEL
    encode, bands = partial(_encode, depth=depth, level=level), _bands(frame, depth, level)
    threads = 1 if frame.spec.bytes < 2 * _BAND_BYTES else options.threads
    adler, start, left = 1, _ZLIB_HEADER, frame.spec.height
    for deflated, band_adler, length in machine.in_order(encode, bands, threads):
        adler = _joined_adler(adler, band_adler, length)
        left -= length // (1 + ceil_div(frame.spec.width * frame.spec.channels * depth, 8))
        # In an animation, libpng refuses a chunk that comes after a frame's last row.
        yield (start, deflated) if left else (start, deflated, _LAST_BLOCK, adler.to_bytes(4))
        start = b""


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
    yield from png_text.chunks(metadata)


class Band(NamedTuple):
    pixels: NDArray
    above: NDArray | None
    """The row before it."""
    method: int
    flat: bool


def _bands(frame: Frame, depth: int, level: int | None) -> Iterator[Band]:
    # Each band takes the interpreter's lock a dozen times, for which many threads would queue.
    size = min(max(frame.spec.bytes // 8, _BAND_BYTES), 10 * _BAND_BYTES)
    height, above = max(size // frame.spec.row_bytes, 1), None
    for pixels in frame.bands():
        flat = frame.spec.kind is not Kind.PICTURE or depth == 1 or colours.is_mask(pixels)
        tops = range(0, len(pixels), height)
        if frame.spec.quantized and frame.spec.palette:
            # Differences between a picture's indices mean nothing, and its patterns repeat.
            flat, methods = False, [_NONE] * len(tops)
        elif level == 0 or flat or (level or 1) >= 3:
            # Between two rows of a mask there is little but runs of zeros.
            methods = [_NONE if level == 0 else _UP if flat else _PAETH] * len(tops)
        else:
            methods = _cheaper(pixels, depth, height)
        for top, method in zip(tops, methods, strict=True):
            band = pixels[top : top + height]
            yield Band(band, above, method, flat)
            above = band[-1:]


def _stored(pixels: NDArray, depth: int) -> NDArray:
    """As PNG's rows of bytes."""
    if depth == 1:
        return np.packbits(pixels[..., 0], axis=1)
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))
    return rows.reshape(len(rows), -1).view("uint8")


def _encode(band: Band, depth: int, level: int | None) -> tuple[bytes, int, int]:
    """The band deflated, and the checksum and length of what went in."""
    rows = _stored(band.pixels, depth)
    above = np.zeros_like(rows[:1]) if band.above is None else _stored(band.above, depth)
    filtered = _filtered(rows, above, max(depth // 8, 1) * band.pixels.shape[2], band.method)
    library: Any = isal_zlib if band.method in (_SUB, _UP) and not band.flat else zlib_ng
    settings = [1 if level is None else level, zlib_ng.DEFLATED, -15]
    if band.flat and level != 0:
        settings += [9, zlib_ng.Z_RLE if (level or 1) < 7 else zlib_ng.Z_DEFAULT_STRATEGY]
    compressor = library.compressobj(*settings)
    deflated = compressor.compress(filtered) + compressor.flush(library.Z_SYNC_FLUSH)
    return deflated, zlib_ng.adler32(filtered.data), filtered.size


def _cheaper(pixels: NDArray, depth: int, height: int) -> list[int]:
    """For each band, whichever of the two one-subtraction filters leaves less on a few rows."""
    tops, step = np.arange(0, len(pixels), height), depth // 8 * pixels.shape[2]
    if min(pixels.shape[:2]) < 2:
        return [_SUB] * len(tops)
    rows = (tops[:, None] + np.arange(1, 8, 2) * height // 8).clip(1, len(pixels) - 1).ravel()
    sample, above = _stored(pixels[rows], depth), _stored(pixels[rows - 1], depth)
    across, down = (
        np.abs((a - b).view("int8")).view("uint8").reshape(len(tops), -1).mean(axis=1)
        for a, b in ((sample[:, step:], sample[:, :-step]), (sample, above))
    )
    return [_SUB if is_less else _UP for is_less in (across < down).tolist()]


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
