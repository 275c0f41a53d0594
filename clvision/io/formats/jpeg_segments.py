"""The segments of a JPEG's header."""

from __future__ import annotations

import re
import struct
from typing import NamedTuple

from clvision.io.storage.source import CUT_SHORT

APP0, APP14, RESTART_INTERVAL, _START_OF_SCAN = 0xE0, 0xEE, 0xDD, 0xDA
MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")
"""Among coded pixels: not a stuffed byte, a restart or a fill byte."""
_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class Segments(NamedTuple):
    found: list[tuple[int, bytes]]
    scan: int
    """Where the first scan begins."""
    tidy: bool
    """Whether they follow each other with no stray bytes between."""

    def starting(self, marker: int, prefix: bytes) -> list[bytes]:
        return [b[len(prefix) :] for m, b in self.found if m == marker and b.startswith(prefix)]


def split_header(data: bytes) -> Segments:
    found: list[tuple[int, bytes]] = []
    at, tidy = 2, True
    while at + 4 <= len(data):
        marker, length = data[at + 1], data[at + 2] << 8 | data[at + 3]
        if data[at] != 0xFF or marker in (0, 0xFF):
            at, tidy = at + 1, tidy and data[at : at + 2] == b"\xff\xff"
        elif marker == _START_OF_SCAN:
            return Segments(found, at, tidy)
        else:
            found.append((marker, data[at + 4 : at + 2 + length]))
            at += 2 + length
    raise ValueError(CUT_SHORT)


def frame_header(segments: Segments) -> tuple[int, bytes]:
    """The marker that names the coding, and the segment with the size and the components."""
    return next(((m, b) for m, b in segments.found if m in _FRAME_MARKERS), (0, b""))


def scan_data_start(data: bytes, scan: int) -> int:
    """Where the coded pixels begin, after the header of the scan at `scan`."""
    return scan + 2 + int.from_bytes(data[scan + 2 : scan + 4])


def packed_segment(marker: int, body: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body
