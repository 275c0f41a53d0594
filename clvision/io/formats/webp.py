"""WebP, through Pillow.

Its own writer of animations drops a frame that equals the last, so those are put together here.
"""

from __future__ import annotations

import math
import struct
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from clvision.core.image import U8, Spec
from clvision.core.lazy import NDArray
from clvision.core.metadata import with_metadata
from clvision.io.formats import pillow
from clvision.io.formats.animation_write import AnimationWriter, Timing, changed_areas
from clvision.io.formats.reader import Stored, check_canvas, check_pixels, decoded_once
from clvision.io.metadata import exif
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source, check_memory

_REPLACE = 0b10
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_ALPHA, _ANIMATION = 0x10, 0x02
_CHUNKS = {"icc_profile": b"ICCP", "exif": b"EXIF", "xmp": b"XMP "}


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    durations, lossy = _outline(data, options.max_pixels)
    image, lock = pillow.opened(data, "WebP", options), threading.Lock()
    alpha, metadata = image.has_transparency_data, pillow.metadata(image)
    spec = Spec(image.width, image.height, 3 + alpha, U8, alpha)

    def decode(index: int) -> NDArray:
        with lock:
            image.seek(index)
            return pillow.decoded(image, spec)

    turn = exif.orientation(metadata.exif, metadata.xmp)
    for index, duration in enumerate(durations):
        timed = with_metadata(spec, metadata._replace(duration=duration))
        yield Stored(decoded_once(timed, partial(decode, index)), turn, lossy)


def _size_at(data: bytes, at: int) -> tuple[int, int]:
    width, height = (int.from_bytes(data[n : n + 3], "little") + 1 for n in (at, at + 3))
    return width, height


def _outline(data: bytes, most_pixels: int) -> tuple[list[float | None], bool]:
    """The frames' durations and whether any is lossy, which Pillow tells only by decoding."""
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise ValueError(CUT_SHORT)
    durations: list[float | None] = []
    at, lossy, drawn = 12, False, 0
    width = height = 0
    while at + 8 <= end:
        kind, length = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        lossy |= kind == b"VP8 "
        if kind == b"VP8X":
            width, height = _size_at(data, at + 12)
            check_pixels(width, height, most_pixels)
            check_memory(16 * width * height)
        if kind == b"ANMF":
            durations.append(int.from_bytes(data[at + 20 : at + 23], "little"))
            drawn += math.prod(_size_at(data, at + 14))
            length = 16  # its own chunks follow
        at += 8 + length + length % 2
    if durations:
        check_canvas(width, height, drawn)
    return durations or [None], lossy


class Writer(AnimationWriter):
    seeks = True

    def close(self) -> None:
        self.check_alike()
        frames, metadata = [frame.pixels() for frame in self.frames], self.frames[0].metadata
        kept = {"icc_profile": metadata.icc, "exif": metadata.exif, "xmp": metadata.xmp}
        tags = {name: value for name, value in kept.items() if value}
        if len(frames) == 1:
            self.file.write(self._encoded(frames[0], **tags))
        else:
            chunks = {_CHUNKS[name]: value for name, value in tags.items()}
            self.file.write(_animation(frames, self.timing(), self._encoded, chunks))

    def _encoded(self, pixels: NDArray, **settings: Any) -> bytes:
        if (quality := self.options.quality) is None:
            settings |= {"lossless": True, "exact": True, "quality": 25, "method": 1}
        else:
            settings |= {"quality": quality} | ({"method": 6} if self.options.preset else {})
        return pillow.encoded(pixels, self.format, **settings)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return kind + len(body).to_bytes(4, "little") + body + bytes(len(body) % 2)


def _three_bytes(*numbers: int) -> bytes:
    return b"".join(min(number, 0xFFFFFF).to_bytes(3, "little") for number in numbers)


def _animation(
    frames: Sequence[NDArray],
    timing: Timing,
    encode: Callable[[NDArray], bytes],
    metadata: dict[bytes, bytes],
) -> bytes:
    """`encode` gives a WebP file of one picture. `metadata` has chunks by their names."""
    height, width, channels = frames[0].shape
    is_clear = channels == 4 and any(frame[..., 3].min() < 255 for frame in frames)
    flags = _ANIMATION | _ALPHA * is_clear | sum(_FLAGS[name] for name in metadata)
    chunks = [_chunk(b"VP8X", struct.pack("<I", flags) + _three_bytes(width - 1, height - 1))]
    if b"ICCP" in metadata:
        chunks.append(_chunk(b"ICCP", metadata[b"ICCP"]))
    chunks.append(_chunk(b"ANIM", struct.pack("<IH", 0, min(timing.loops, 0xFFFF))))
    areas = changed_areas(frames, grid=2)
    for frame, area, duration in zip(frames, areas, timing.in_ticks(1), strict=True):
        still = encode(frame[area.top : area.bottom, area.left : area.right])
        coded = still[30:] if still[12:16] == b"VP8X" else still[12:]
        place = _three_bytes(area.left // 2, area.top // 2, area.width - 1, area.height - 1)
        chunks.append(_chunk(b"ANMF", place + _three_bytes(duration) + bytes([_REPLACE]) + coded))
    chunks += [_chunk(name, metadata[name]) for name in (b"EXIF", b"XMP ") if name in metadata]
    return _chunk(b"RIFF", b"WEBP" + b"".join(chunks))
