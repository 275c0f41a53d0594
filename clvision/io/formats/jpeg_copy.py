"""A JPEG's compressed pixels without its metadata, so that a copy loses nothing."""

from __future__ import annotations

import struct
from typing import NamedTuple

from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.io.formats import jpeg_metadata
from clvision.io.formats.jpeg_segments import (
    APP0,
    APP14,
    MARKER,
    Segments,
    packed_segment,
    split_header,
)
from clvision.io.metadata import exif
from clvision.io.options import WriteOptions

_PROGRESSIVE, _END = 0xC2, 0xD9
_METADATA = {*range(0xE0, 0xF0), 0xFE}
_COMMON_CODINGS = (0xC0, 0xC1, _PROGRESSIVE)


class Coded(NamedTuple):
    data: bytes
    spec: Spec
    """Of the picture as it is stored."""


def copied(frame: Frame, options: WriteOptions) -> Coded | None:
    """None if the frame must be compressed. Where that may surprise, the reason is told."""
    if frame.jpeg is None or options.quality is not None:
        return None
    data, is_turned = frame.jpeg
    segments = split_header(data)
    marker, header = next(((m, b) for m, b in segments.found if m in _COMMON_CODINGS), (0, b""))
    size = struct.unpack(">xHH", header[:5])[::-1] if header else None
    if size and sorted(size) != sorted((frame.spec.width, frame.spec.height)):
        return None  # it was decoded smaller
    # Whole blocks of EXIF and XMP have been changed to describe the upright picture.
    is_tag_enough = options.strip and not {"exif", "xmp"} & set(options.keep)
    if is_turned and not (is_tag_enough and "orientation" in options.keep):
        way_out = "--keep orientation" if is_tag_enough else "--no-orient"
        reason = f"is turned upright; to copy it as it is stored, add {way_out}"
    elif not header or not _is_grey_or_ycbcr(segments, header):
        reason = "is CMYK or RGB, or has a rare coding"
    elif options.progressive and marker != _PROGRESSIVE:
        reason = "is made progressive"
    else:
        frame.pixels()  # a damaged file is not passed on
        coding = (packed_segment(m, body) for m, body in segments.found if m not in _METADATA)
        spec = _turned_back(frame.spec, segments) if is_turned else frame.spec
        return Coded(b"".join([data[:2], *coding, *_scans(data, segments.scan)]), spec)
    if not options.max_bytes:
        options.notice_once(f"a JPEG is compressed again, since it {reason}")
    return None


def _turned_back(upright: Spec, segments: Segments) -> Spec:
    """With the tag by which viewers turn it upright again."""
    own = jpeg_metadata.read(segments, lambda told_already: None)
    turn = exif.orientation(own.exif, own.xmp)
    spec = upright.transposed() if turn > 4 else upright
    return spec._replace(tags=spec.tags._replace(exif=exif.with_orientation(spec.tags.exif, turn)))


def _is_grey_or_ycbcr(segments: Segments, header: bytes) -> bool:
    """As libjpeg decides it. Only those can stand behind the JFIF segment that a copy gets."""
    components, names = header[5], header[6::3]
    if components != 3 or segments.starting(APP0, b"JFIF\0"):
        return components in (1, 3)
    adobe = segments.starting(APP14, b"Adobe")
    return adobe[0][6:7] != b"\0" if adobe else names != b"RGB"


def _scans(data: bytes, at: int) -> list[bytes]:
    """Up to the end marker: phones append videos and previews, which have metadata too."""
    pieces = []
    while data[at + 1] != _END:
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        if not (following := MARKER.search(data, end)):
            raise ValueError("the JPEG that is copied has no end")
        if data[at + 1] not in _METADATA:
            pieces.append(data[at : following.start()])
        at = following.start()
    return [*pieces, data[at : at + 2]]
