"""EXIF, kept byte for byte but for the fields that a step has made untrue."""

from __future__ import annotations

import contextlib
import math
from functools import lru_cache

from clvision.core.description import Tags
from clvision.core.image import Spec
from clvision.io.metadata import ifd, xmp
from clvision.io.metadata.ifd import Directory, Field

ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 274, 282, 283, 296
_WIDTH, _HEIGHT, _PIXEL_WIDTH, _PIXEL_HEIGHT = 256, 257, 40962, 40963
_COLOUR_SPACE, _SRGB, _UNCALIBRATED, _RULE = 40961, 1, 0xFFFF, 1
_THUMBNAIL, _THUMBNAIL_LENGTH = 513, 514
# Tags of a first directory that describe the picture and not how it is stored: description, make,
# model, orientation, date, artist, copyright; the names of the document and the page; and the
# rating, title, comment, author, keywords and subject that Windows writes.
DESCRIPTIVE = (
    *(270, 271, 272, ORIENTATION, 306, 315, 33432, ifd.EXIF, ifd.GPS),
    *(269, 285, 18246, 18249, 40091, 40092, 40093, 40094, 40095),
)
UNITS_PER_INCH = {2: 1.0, 3: 2.54}
PREFIX = b"Exif\0\0"


def _reader(exif: bytes) -> ifd.Reader:
    return ifd.Reader(lambda offset, count: exif[offset : offset + count])


@lru_cache(maxsize=16)
def _read(exif: bytes) -> tuple[Directory, bool]:
    """Kept, as reading and writing a file ask several things of it."""
    try:
        reader = _reader(exif)
        return reader.directory(reader.first), reader.is_damaged
    except ValueError:
        return {}, True


def parsed(exif: bytes | None) -> Directory:
    """Its first directory; nothing if that is damaged."""
    return dict(_read(exif)[0]) if exif else {}


def damage(exif: bytes) -> str | None:
    directory, is_damaged = _read(exif)
    if is_damaged and directory:
        return "some of its EXIF tags are damaged, and are passed over"
    return "its EXIF is damaged, and is left out" if is_damaged else None


def _inner(directory: Directory, tag: int) -> Directory:
    inner = directory.get(tag)
    return inner if isinstance(inner, dict) else {}


def packed(directory: Directory) -> bytes | None:
    return ifd.header(8) + ifd.serialised(directory, 8) if directory else None


def _number(directory: Directory, tag: int, default: float = 0) -> float:
    field = directory.get(tag)
    return field.number if isinstance(field, Field) else default


def _orientations(exif: bytes | None) -> list[Field]:
    """It belongs in the first directory, but some programs put it among the details."""
    first = parsed(exif)
    fields = (directory.get(ORIENTATION) for directory in (first, _inner(first, ifd.EXIF)))
    return [field for field in fields if isinstance(field, Field)]


def orientation(exif: bytes | None, packet: bytes | None = None) -> int:
    """EXIF's, or if it has none, that of the XMP `packet`."""
    fields = _orientations(exif) if exif else ()
    stated = [int(field.number) for field in fields if 1 <= field.number <= 8]
    return stated[0] if stated else xmp.orientation(packet)


def with_orientation(exif: bytes | None, turn: int) -> bytes | None:
    """For formats that have the orientation in their own header, which counts before EXIF's."""
    fields = _orientations(exif)
    if not exif or not fields:
        added: Directory = {ORIENTATION: Field.of(ifd.SHORT, turn)}
        return exif if turn == 1 else packed(parsed(exif) | added)
    result = bytearray(exif)
    for field in fields:
        if field.number != turn:
            _patch(result, field, turn)
    return bytes(result)


def says_adobe_rgb(exif: bytes | None) -> bool:
    """Cameras say so by the rule that they follow, R03, and attach no profile."""
    details = _inner(parsed(exif), ifd.EXIF)
    rule = getattr(_inner(details, ifd.INTEROPERABILITY).get(_RULE), "data", b"")
    return rule.startswith(b"R03") and _number(details, _COLOUR_SPACE) == _UNCALIBRATED


def dpi(exif: bytes | None) -> tuple[float, float] | None:
    directory = parsed(exif)
    per_inch = UNITS_PER_INCH.get(int(_number(directory, RESOLUTION_UNIT, 2)), 0)
    across, down = (_number(directory, tag) * per_inch for tag in (X_RESOLUTION, Y_RESOLUTION))
    return (across, down) if 0 < across < math.inf and 0 < down < math.inf else None


def _patch(exif: bytearray, field: Field | Directory | None, value: float) -> None:
    if not isinstance(field, Field):
        return
    data = field.holding(value)
    if len(data) <= len(field.data):
        data = ifd.swapped(data, field.type) if exif[:2] == b"MM" else data
        exif[field.offset : field.offset + len(data)] = data


def upright(tags: Tags) -> Tags:
    """For pixels that have been turned as the orientation says."""
    return tags._replace(
        exif=with_orientation(tags.exif, 1), xmp=tags.xmp and xmp.upright(tags.xmp)
    )


def refreshed(exif: bytes, image: Spec) -> bytes | None:
    """With the image's size, resolution and colour space, and without its old thumbnail."""
    directory, result = parsed(exif), bytearray(exif)
    if not directory:
        return None
    details = _inner(directory, ifd.EXIF)
    if image.colour and image.colour.is_converted:
        _patch(result, details.get(_COLOUR_SPACE), _UNCALIBRATED if image.colour.icc else _SRGB)
        rule = _inner(details, ifd.INTEROPERABILITY).get(_RULE)
        if isinstance(rule, Field) and rule.data.startswith(b"R03"):
            result[rule.offset : rule.offset + 3] = b"R98"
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
