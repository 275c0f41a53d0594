"""The segments of a JPEG that describe its picture, in and out."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator

from clvision.core import colour_spaces
from clvision.core.metadata import Metadata
from clvision.io.formats.jpeg_segments import APP0, Segments
from clvision.io.metadata import exif, ifd, photoshop, xmp

_APP1, _APP2, _APP11, _APP13, _COMMENT = 0xE1, 0xE2, 0xEB, 0xED, 0xFE
_METADATA = frozenset((_APP1, _APP2, _APP11, _APP13, _COMMENT))
_JFIF, _ICC, _EXTENSION = b"JFIF\0", b"ICC_PROFILE\0", b"http://ns.adobe.com/xmp/extension/\0"
_MULTI_PICTURE, _PICTURE_COUNT, _PICTURES = b"MPF\0", 0xB001, 0xB002
_ISO_GAIN_MAP = b"urn:iso:std:iso:ts:21496:-1\0"
_SEGMENT = 65533


def read(segments: Segments, notice: Callable[[str], None]) -> Metadata:
    dpi = None
    for jfif in segments.starting(APP0, _JFIF):
        unit, across, down = struct.unpack(">BHH", jfif[2:7].ljust(5, b"\0"))
        if unit in (1, 2) and across and down:
            dpi = (across, down) if unit == 1 else (across * 2.54, down * 2.54)
    own = segments._replace(found=[found for found in segments.found if found[0] in _METADATA])
    if not own.found:
        return Metadata(dpi=dpi)
    tags = next(iter(own.starting(_APP1, exif.PREFIX)), None)
    packet = next(iter(own.starting(_APP1, xmp.PREFIX)), None)
    icc = b"".join(piece[2:] for piece in sorted(own.starting(_APP2, _ICC))) or None
    resources = b"".join(own.starting(_APP13, photoshop.PREFIX))
    return Metadata(
        icc=icc or (colour_spaces.adobe_rgb() if exif.says_adobe_rgb(tags) else None),
        exif=tags,
        xmp=packet,
        extended_xmp=packet and _extension(own, packet, notice),
        dpi=dpi or exif.dpi(tags),
        iptc=photoshop.iptc(resources),
        comments=tuple(own.starting(_COMMENT, b"")),
        left_out=(*_left_out(own), *photoshop.left_out(resources)),
    )


def _extension(segments: Segments, packet: bytes, notice: Callable[[str], None]) -> bytes | None:
    if not (name := xmp.extension_name(packet)):
        return None
    # Each piece begins with the whole length and its own place.
    pieces = sorted(segments.starting(_APP1, _EXTENSION + name))
    whole = b"".join(piece[8:] for piece in pieces)
    if pieces and len(whole) != int.from_bytes(pieces[0][:4]):
        notice("a part of its extended XMP is missing, so that is left out")
        return None
    return whole or None


def _index(segments: Segments) -> ifd.Directory:
    return exif.parsed(next(iter(segments.starting(_APP2, _MULTI_PICTURE)), None))


def appended_count(segments: Segments) -> int:
    """How many more pictures belong to this one, by its multi-picture index."""
    return max(int(getattr(_index(segments).get(_PICTURE_COUNT), "number", 1)) - 1, 0)


def _left_out(segments: Segments) -> Iterator[str]:
    if segments.starting(_APP11, b"JP"):
        yield "the content credentials"
    # The index has 16 bytes a picture. The second byte, from the top, is 1 for a preview.
    entries = getattr(_index(segments).get(_PICTURES), "data", b"")
    if segments.starting(_APP2, _ISO_GAIN_MAP):
        yield "the gain map"
    elif entries:
        order = segments.starting(_APP2, _MULTI_PICTURE)[0][:2]
        if any(kind != 1 for kind in entries[17 if order == b"MM" else 18 :: 16]):
            yield "the appended picture (a gain map, a depth map or another view)"


def written(metadata: Metadata, notice: Callable[[str], None]) -> Iterator[tuple[int, bytes]]:
    density = [min(max(round(dpi), 1), 65535) for dpi in metadata.dpi or (1, 1)]
    yield APP0, _JFIF + struct.pack(">BBBHHBB", 1, 2, bool(metadata.dpi), *density, 0, 0)
    if metadata.exif and len(exif.PREFIX + metadata.exif) > _SEGMENT:
        notice("the EXIF data is too large for JPEG, and is left out")
    elif metadata.exif:
        yield _APP1, exif.PREFIX + metadata.exif
    if metadata.xmp:
        try:
            yield from ((_APP1, body) for body in _xmp(metadata.xmp, metadata.extended_xmp))
        except ValueError:
            notice("the XMP data is too large for JPEG, and is left out")
    if metadata.icc:
        pieces = _pieces(metadata.icc, len(_ICC) + 2)
        if len(pieces) > 255:
            notice("the colour profile is too large for JPEG, and is left out")
        for number, piece in enumerate(pieces.values() if len(pieces) < 256 else (), 1):
            yield _APP2, _ICC + bytes([number, len(pieces)]) + piece
    if metadata.iptc:
        for piece in _pieces(photoshop.wrapped(metadata.iptc), len(photoshop.PREFIX)).values():
            yield _APP13, photoshop.PREFIX + piece
    for comment in metadata.comments:
        yield from ((_COMMENT, piece) for piece in _pieces(comment, 0).values())


def _xmp(packet: bytes, extension: bytes | None) -> list[bytes]:
    room = _SEGMENT - len(xmp.PREFIX)
    if len(packet) > room or (extension and not xmp.extension_name(packet)):
        packet, extension = xmp.split(xmp.joined(packet, extension) if extension else packet, room)
    if not extension:
        return [xmp.PREFIX + packet]
    head = _EXTENSION + (xmp.extension_name(packet) or b"") + len(extension).to_bytes(4)
    pieces = _pieces(extension, len(head) + 4)
    return [xmp.PREFIX + packet, *(head + at.to_bytes(4) + piece for at, piece in pieces.items())]


def _pieces(data: bytes, header: int) -> dict[int, bytes]:
    """By their place, each short enough for a segment that has `header` other bytes."""
    room = _SEGMENT - header
    return {at: data[at : at + room] for at in range(0, len(data), room)}
