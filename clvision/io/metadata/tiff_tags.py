"""A TIFF page's tags that describe its picture, in and out."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from clvision.core import colour_spaces
from clvision.core.axes import Stack
from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray
from clvision.core.metadata import Metadata, metadata_of, with_metadata
from clvision.io.metadata import exif, geotiff, ifd, photoshop, unkept
from clvision.io.metadata.ifd import Directory, Field

DESCRIPTION, SOFTWARE, MAXIMUM, XMP, ICC = 270, 305, 281, 700, 34675
_EXTRA_SAMPLES, _IPTC, _PHOTOSHOP = 338, 33723, 34377
_TRANSFER_FUNCTION, _WHITE_POINT, _PRIMARIES = 301, 318, 319
_D65 = 3127, 10000, 3290, 10000
# Private, and so heeded only in our own files: a frame's milliseconds, and the number of plays.
_DURATION, _LOOPS = 65100, 65101
_SOFTWARE = "clvision"
_WITH_PALETTE = " (palette)"
_ZERO = Field.of(ifd.RATIONAL, 0, 1)
_MARKED_KINDS = (Kind.MASK, Kind.LABELS, Kind.CLASSES)


class Described(NamedTuple):
    """What a file's description says of one of its pages."""

    stack: Stack | None = None
    unit: str | None = None
    """Of the resolution tags, for ImageJ."""
    pixel_size: tuple[float, float, str] | None = None
    values: NDArray | None = None
    """What each stored value stands for, if they are calibrated."""
    has_own_text: bool = False
    """Whether the description is a program's notes to itself."""
    y_factor: float = 1
    """How many of `unit` make one of y's own."""
    keeps_values: bool = False
    """Whether samples of under 8 bits stay as they are. Only level 0 has the tags that tell."""
    left_out: tuple[str, ...] = ()


def has_own_palette(page: Any) -> bool:
    """Whether clvision wrote it as the picture's colours, and not as a display LUT."""
    return bool(page.software == _SOFTWARE + _WITH_PALETTE)


def own_marks(page: Any) -> tuple[Kind, int | None]:
    """The meaning and maximum that clvision wrote. Others use that tag for the brightest pixel."""
    name, _, meaning = str(page.software).partition(" ")
    if name != _SOFTWARE:
        return Kind.PICTURE, None
    kinds = {f"({kind.value})": kind for kind in _MARKED_KINDS}
    maximum = page.tags.valueof(MAXIMUM)
    return kinds.get(meaning, Kind.PICTURE), maximum[0] if isinstance(maximum, tuple) else maximum


def with_tags(spec: Spec, page: Any, reader: ifd.Reader, file: Described, bands: int) -> Spec:
    resolution = (exif.X_RESOLUTION, exif.Y_RESOLUTION, exif.RESOLUTION_UNIT)
    blocks, timing = (ICC, XMP, _IPTC, _PHOTOSHOP), (_DURATION, _LOOPS)
    tags = reader.directory(page.offset, (*exif.DESCRIPTIVE, *resolution, *blocks, *timing))
    icc, xmp, iptc, resources = (_bytes(tags.pop(tag, None), reader) for tag in blocks)
    duration, loops = (getattr(tags.pop(tag, None), "number", None) for tag in timing)
    if not str(page.software).startswith(_SOFTWARE):
        duration = loops = None
    across, down, unit = (getattr(tags.pop(tag, None), "number", 0) for tag in resolution)
    dpi, size = None, file.pixel_size
    is_stated = across > 0 and down > 0
    if is_stated and file.unit:
        size = 1 / across, file.y_factor / down, file.unit
    elif is_stated and (per_inch := exif.UNITS_PER_INCH.get(unit or 2)) and not size:
        dpi = across * per_inch, down * per_inch
    # A description that a program wrote for itself is untrue of the result.
    if file.has_own_text or page.description.lstrip()[:1] in ("{", "<"):
        tags.pop(DESCRIPTION, None)
    if getattr(tags.get(exif.ORIENTATION), "number", 1) == 1:
        tags.pop(exif.ORIENTATION, None)
    left_out = file.left_out if file.has_own_text else _notes(page)
    left_out += ("the transfer function",) * (_TRANSFER_FUNCTION in page.tags and not icc)
    metadata = Metadata(
        icc=icc,
        png_colour=() if icc else _chromaticities(page),
        exif=exif.packed(tags),
        xmp=xmp,
        dpi=dpi,
        pixel_size=size,
        palette=spec.palette,
        bilevel=page.bitspersample == 1,
        compressed=page.compression != 1,
        duration=duration,
        loops=None if loops is None else int(loops),
        iptc=photoshop.iptc(iptc or resources or b""),
        left_out=photoshop.left_out(resources or b"") + left_out,
        # Without the tag, as OpenCV writes RGBA, the file does not say.
        extra_band=_EXTRA_SAMPLES in page.tags and not any(page.extrasamples),
    )
    return geotiff.with_tags(with_metadata(spec, metadata)._replace(stack=file.stack), page, bands)


def _notes(page: Any) -> tuple[str, ...]:
    """What is lost with a description in XML or JSON. tifffile's own has the shape and axes."""
    text = page.description.lstrip()
    if text[:1] not in ("{", "<") or page.is_ome:
        return ()
    try:
        keys = json.loads(text)
    except (ValueError, RecursionError):
        return ("a program's description",)
    return unkept.left_out("JSON", (key for key in keys if key not in ("shape", "axes")))


def _chromaticities(page: Any) -> tuple[tuple[bytes, bytes], ...]:
    if _PRIMARIES not in page.tags:
        return ()
    try:
        parts = [*page.tags.valueof(_WHITE_POINT, _D65), *page.tags.valueof(_PRIMARIES)]
        values = [top / bottom for top, bottom in zip(parts[::2], parts[1::2], strict=True)]
    except (TypeError, ValueError, ZeroDivisionError):
        return ()
    return colour_spaces.png_chunks(values)


def _bytes(field: Field | Directory | None, reader: ifd.Reader) -> bytes | None:
    """As they lie in the file. Photoshop calls IPTC's bytes 32-bit numbers."""
    if not isinstance(field, Field):
        return None
    return ifd.swapped(field.data, field.type) if reader.big_endian else field.data


def describing(spec: Spec) -> Directory:
    metadata = metadata_of(spec)
    tags = {
        tag: field for tag, field in exif.parsed(metadata.exif).items() if tag in exif.DESCRIPTIVE
    }
    meaning = f" ({spec.kind.value})" if spec.kind in _MARKED_KINDS else ""
    if spec.palette and (spec.stack or spec.grid.scales):
        meaning = _WITH_PALETTE
    tags[SOFTWARE] = Field.text(_SOFTWARE + meaning)
    if spec.maximum:
        tags[MAXIMUM] = Field.of(ifd.SHORT, *[spec.maximum] * spec.channels)
    tags |= geotiff.describing(spec)
    size = None if metadata.georeference else metadata.pixel_size
    across, down = (1 / size[0], 1 / size[1]) if size else metadata.dpi or (1, 1)
    tags[exif.X_RESOLUTION], tags[exif.Y_RESOLUTION] = Field.rational(across), Field.rational(down)
    tags[exif.RESOLUTION_UNIT] = Field.of(ifd.SHORT, 2 if metadata.dpi and not size else 1)
    if metadata.icc:
        tags[ICC] = Field(ifd.UNDEFINED, metadata.icc)
    if metadata.xmp:
        tags[XMP] = Field(ifd.BYTE, metadata.xmp)
    if metadata.iptc:
        tags[_IPTC] = Field(ifd.LONG, metadata.iptc + bytes(-len(metadata.iptc) % 4))
    if metadata.duration is not None:
        tags[_DURATION] = Field.rational(metadata.duration) if metadata.duration else _ZERO
    if metadata.loops is not None:
        tags[_LOOPS] = Field.of(ifd.LONG, metadata.loops)
    return tags
