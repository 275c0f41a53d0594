"""EXIF, kept byte for byte but for the fields that a step has made untrue."""

from __future__ import annotations

import contextlib
import re

from clvision.core.description import Tags
from clvision.core.image import Spec
from clvision.io.metadata import ifd
from clvision.io.metadata.ifd import Directory, Field

ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 274, 282, 283, 296
_WIDTH, _HEIGHT, _PIXEL_WIDTH, _PIXEL_HEIGHT = 256, 257, 40962, 40963
_THUMBNAIL, _THUMBNAIL_LENGTH = 513, 514
# Tags of a first directory that describe the picture and not how it is stored: description, make,
# model, orientation, date, artist, copyright.
DESCRIPTIVE = (270, 271, 272, ORIENTATION, 306, 315, 33432, ifd.EXIF, ifd.GPS)
UNITS_PER_INCH = {2: 1.0, 3: 2.54}
PREFIX = b"Exif\0\0"


def _reader(exif: bytes) -> ifd.Reader:
    return ifd.Reader(lambda offset, count: exif[offset : offset + count])


def parsed(exif: bytes | None) -> Directory:
    """Its first directory; nothing if that is damaged."""
    with contextlib.suppress(ValueError):
        if exif:
            reader = _reader(exif)
            return reader.directory(reader.first)
    return {}


def packed(directory: Directory) -> bytes | None:
    return ifd.header(8) + ifd.serialised(directory, 8) if directory else None


def _number(directory: Directory, tag: int, default: float = 0) -> float:
    field = directory.get(tag)
    return field.number if isinstance(field, Field) else default


def orientation(exif: bytes | None) -> int:
    return int(_number(parsed(exif), ORIENTATION, 1))


def dpi(exif: bytes | None) -> tuple[float, float] | None:
    directory = parsed(exif)
    per_inch = UNITS_PER_INCH.get(int(_number(directory, RESOLUTION_UNIT, 2)), 0)
    across, down = (_number(directory, tag) * per_inch for tag in (X_RESOLUTION, Y_RESOLUTION))
    return (across, down) if across and down else None


def _patch(exif: bytearray, field: Field | Directory | None, value: float) -> None:
    if not isinstance(field, Field) or field.type not in (ifd.SHORT, ifd.LONG, ifd.RATIONAL):
        return
    if field.type == ifd.RATIONAL:
        data = Field.rational(value).data
    else:
        data = Field.of(field.type, int(value) * (field.type == ifd.LONG or value < 1 << 16)).data
    if len(data) <= len(field.data):
        data = ifd.swapped(data, field.type) if exif[:2] == b"MM" else data
        exif[field.offset : field.offset + len(data)] = data


def upright(tags: Tags) -> Tags:
    """For pixels that have been turned as the orientation says."""
    if tags.exif and orientation(tags.exif) != 1:
        exif = bytearray(tags.exif)
        _patch(exif, parsed(tags.exif).get(ORIENTATION), 1)
        tags = tags._replace(exif=bytes(exif))
    if tags.xmp:
        xmp = re.sub(rb"""(tiff:Orientation(?:=["']|>))\d""", rb"\g<1>1", tags.xmp)
        tags = tags._replace(xmp=xmp)
    return tags


def refreshed(exif: bytes, image: Spec) -> bytes | None:
    """With the image's size and resolution, and without the thumbnail of what it was before."""
    directory, result = parsed(exif), bytearray(exif)
    if not directory:
        return None
    details = directory.get(ifd.EXIF)
    details = details if isinstance(details, dict) else {}
    for tags, value in (
        ((_WIDTH, _PIXEL_WIDTH), image.width),
        ((_HEIGHT, _PIXEL_HEIGHT), image.height),
    ):
        _patch(result, directory.get(tags[0]), value)
        _patch(result, details.get(tags[1]), value)
    if (resolution := image.grid.dpi) and resolution != dpi(exif):
        _patch(result, directory.get(X_RESOLUTION), resolution[0])
        _patch(result, directory.get(Y_RESOLUTION), resolution[1])
        _patch(result, directory.get(RESOLUTION_UNIT), 2)
    with contextlib.suppress(ValueError):
        reader = _reader(exif)
        link = reader.link(reader.first)
        if second := reader.number(link, reader.word):
            result[link : link + reader.word] = bytes(reader.word)
            thumbnail = reader.directory(second)
            start = int(_number(thumbnail, _THUMBNAIL))
            end = min(start + int(_number(thumbnail, _THUMBNAIL_LENGTH)), len(exif))
            if exif[start : start + 2] == b"\xff\xd8" and start < end:
                result[start:end] = b"" if end == len(exif) else bytes(end - start)
    return bytes(result)
