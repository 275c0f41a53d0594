"""Faults that cameras really make in a JPEG, and that cost no pixel."""

from __future__ import annotations

import itertools
import re
import struct
import zlib
from collections.abc import Callable, Iterator

from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.io.formats.jpeg_segments import (
    APP0,
    APP14,
    RESTART_INTERVAL,
    Segments,
    frame_header,
    packed_segment,
    split_header,
)

# By libjpeg's words for them.
_LABELS = {
    "Invalid SOS parameters": "its scan's header is odd, and is taken as the usual one",
    "unknown JFIF revision": "its JFIF version is unknown, and is taken as the usual one",
    "Unknown Adobe color": "its Adobe marker names no known colour coding, so the usual is assumed",
    "bad ICC": "the pieces of its colour profile are wrongly numbered",
}
_STRAY = r"(\d+) extraneous bytes before marker 0x(..)"
_RESTART_OR_END = rb"(?<!\xff)\xff+[\xd0-\xd7\xd9]"
_END = b"\xff\xd9"


def described(data: bytes, complaint: str) -> str | None:
    """A notice, if the decoder's complaint is of a blemish."""
    if not (stray := re.search(_STRAY, complaint)):
        return next((text for words, text in _LABELS.items() if words in complaint), None)
    count = int(stray[1])
    if stray[2] == "d9":
        # A decoder that has lost its way leaves coded pixels over, which unlike filler are dense.
        end = data.find(_END, split_header(data).scan)
        if len(zlib.compress(data[max(end - count, 0) : end])) > 32 + count // 2:
            return None
    return (
        "filler bytes after its coded pixels are passed over; if a part of the picture is "
        "shifted or discoloured, the file is damaged"
    )


def decoded_whole(data: bytes, decode: Callable[[bytes], NDArray]) -> NDArray:
    """By a lenient decoder, which tells only of its first complaint and paints what is missing.

    More filler changes its result only if it has run out of data somewhere.
    """
    segments = split_header(data)
    coded = data[segments.scan : data.find(_END, segments.scan) + len(_END)]
    header = data[:2] + b"".join(packed_segment(*each) for each in _relabelled(segments))
    filled = re.sub(_RESTART_OR_END, lambda found: b"\x55" * 16 + found[0], coded)
    pixels = np.asarray(decode(header + coded))
    if not _has_all_restarts(segments, coded) or not np.array_equal(
        pixels, decode(header + filled)
    ):
        raise ValueError("a part of its picture is missing")
    return pixels


def _relabelled(segments: Segments) -> Iterator[tuple[int, bytes]]:
    """Without the labels on which the decoder would stop before it has begun."""
    components = frame_header(segments)[1][5]
    for marker, body in segments.found:
        if marker == APP0 and body.startswith(b"JFIF\0"):
            yield marker, body[:5] + b"\1" + body[6:]
        elif marker == APP14 and body.startswith(b"Adobe") and any(body[11:12]):
            yield marker, body[:11] + (b"\2" if components == 4 else b"\1")  # YCCK or YCbCr
        elif not APP0 < marker < APP14:
            yield marker, body


def _has_all_restarts(segments: Segments, coded: bytes) -> bool:
    numbers = [found[0] - 0xD0 for found in re.findall(rb"\xff([\xd0-\xd7])", coded)]
    if coded.count(b"\xff\xda") > 1:  # each scan begins again at 0
        pairs = itertools.pairwise([-1, *numbers])
        return all(now in (0, (before + 1) % 8) for before, now in pairs)
    interval = int.from_bytes(dict(segments.found).get(RESTART_INTERVAL, b""))
    header = frame_header(segments)[1]
    height, width = struct.unpack(">xHH", header[:5])
    samplings = header[7::3] if header[5] > 1 else b"\x11"
    across, down = max(max(n >> 4 for n in samplings), 1), max(max(n & 15 for n in samplings), 1)
    units = ceil_div(width, 8 * across) * ceil_div(height, 8 * down)
    count = ceil_div(units, interval) - 1 if interval else 0
    return numbers[:count] == [number % 8 for number in range(count)]
