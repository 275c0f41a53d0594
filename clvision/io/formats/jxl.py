"""JPEG XL, as far as imagecodecs gives it: pixels, and no metadata. Lossless without --quality."""

from __future__ import annotations

from collections.abc import Iterator

import imagecodecs

from clvision.core.frame import Frame
from clvision.core.lazy import np
from clvision.core.samples import as_frames, described, supported
from clvision.io import machine
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source, Stored, check_memory, check_pixels

_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def _codestream(data: bytes) -> bytes:
    at = 0
    while not data.startswith(b"\xff\x0a", at):
        length, kind = int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8]
        header = 16 if length == 1 else 8
        if kind in (b"jxlc", b"jxlp"):
            at += header + 4 * (kind == b"jxlp")
            break
        length = int.from_bytes(data[at + 8 : at + 16]) if length == 1 else length
        if length < header:
            raise ValueError(CUT_SHORT)
        at += length
    return data[at + 2 : at + 13]


def _size(data: bytes) -> tuple[int, int]:
    """From the header, since the library tells nothing before it has decoded everything."""
    bits = int.from_bytes(_codestream(data), "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    small = take(1)

    def side() -> int:
        return 8 * (take(5) + 1) if small else take((9, 13, 18, 30)[take(2)]) + 1

    height, ratio = side(), take(3)
    return height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(), height


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    width, height = _size(data)
    check_pixels(width, height, options.max_pixels)
    check_memory(32 * width * height)
    threads = options.threads or machine.cores()
    pixels = imagecodecs.jpegxl_decode(data, keeporientation=not options.orient, numthreads=threads)
    if pixels.ndim == 3 and sorted(pixels.shape[:2]) != sorted((width, height)):
        pixels = pixels[..., np.newaxis]  # grey frames
    for frame in as_frames(supported(pixels, options.notice)):
        yield Stored(Frame.of(frame, described(frame, frame.shape[2] in (2, 4))))


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        if frame.metadata.icc:
            self.options.notice("the ICC profile is not kept in JPEG XL")
        pixels, quality = np.ascontiguousarray(frame.pixels()), self.options.quality
        self.file.write(
            imagecodecs.jpegxl_encode(
                pixels[..., 0] if frame.spec.channels == 1 else pixels,
                quality,
                lossless=quality is None,
                effort=3,
                numthreads=self.options.threads or machine.cores(),
            )
        )
