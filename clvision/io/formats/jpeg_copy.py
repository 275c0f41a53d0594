"""A JPEG's compressed pixels without its metadata, so that a copy loses nothing."""

from __future__ import annotations

import re
import struct

from clvision.core.frame import Frame
from clvision.io.formats.jpeg_segments import Segments, packed_segment, split_header
from clvision.io.options import WriteOptions

_APP0, _APP14, _PROGRESSIVE, _END = 0xE0, 0xEE, 0xC2, 0xD9
_METADATA = {*range(0xE0, 0xF0), 0xFE}
_COMMON_CODINGS = (0xC0, 0xC1, _PROGRESSIVE)
# Not a stuffed byte, a restart or a fill byte.
_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")


def copied(frame: Frame, options: WriteOptions) -> bytes | None:
    """None if the frame must be compressed. Where that may surprise, the reason is told."""
    if frame.jpeg is None or options.quality is not None:
        return None
    data, is_turned = frame.jpeg
    segments = split_header(data)
    marker, header = next(((m, b) for m, b in segments.found if m in _COMMON_CODINGS), (0, b""))
    size = struct.unpack(">xHH", header[:5])[::-1] if header else None
    if size and sorted(size) != sorted((frame.spec.width, frame.spec.height)):
        return None  # it was decoded smaller
    if is_turned:
        way_out = "--no-orient" + (" and --keep orientation" if options.strip else "")
        reason = f"is turned upright; to copy it as it is stored, add {way_out}"
    elif not header or not _is_grey_or_ycbcr(segments, header):
        reason = "is CMYK or RGB, or has a rare coding"
    elif options.progressive and marker != _PROGRESSIVE:
        reason = "is made progressive"
    else:
        frame.pixels()  # a damaged file is not passed on
        coding = (packed_segment(m, body) for m, body in segments.found if m not in _METADATA)
        return b"".join([data[:2], *coding, *_scans(data, segments.scan)])
    if not options.max_bytes:
        options.notice_once(f"a JPEG is compressed again, since it {reason}")
    return None


def _is_grey_or_ycbcr(segments: Segments, header: bytes) -> bool:
    """As libjpeg decides it. Only those can stand behind the JFIF segment that a copy gets."""
    components, names = header[5], header[6::3]
    if components != 3 or segments.starting(_APP0, b"JFIF\0"):
        return components in (1, 3)
    adobe = segments.starting(_APP14, b"Adobe")
    return adobe[0][6:7] != b"\0" if adobe else names != b"RGB"


def _scans(data: bytes, at: int) -> list[bytes]:
    """Up to the end marker: phones append videos and previews, which have metadata too."""
    pieces = []
    while data[at + 1] != _END:
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        if not (following := _MARKER.search(data, end)):
            raise ValueError("the JPEG that is copied has no end")
        if data[at + 1] not in _METADATA:
            pieces.append(data[at : following.start()])
        at = following.start()
    return [*pieces, data[at : at + 2]]
