"""A TIFF page's metadata, with what ImageJ and OME files say of their stacks, in and out."""

from __future__ import annotations

import contextlib
import html
import math
import os
import re
from collections.abc import Sequence
from typing import Any

from clvision.core.frame import Metadata
from clvision.core.image import Kind, Spec
from clvision.io import exif, ifd
from clvision.io.ifd import Directory, Field

DESCRIPTION, SOFTWARE, MAXIMUM, XMP, ICC = 270, 305, 281, 700, 34675
_SOFTWARE = "clvision"
_MARKED_KINDS = (Kind.MASK, Kind.LABELS, Kind.CLASSES)
_IMAGEJ_KEYS = ("channels", "slices", "frames", "mode", "spacing", "finterval", "zunit", "tunit")
_OME_AXES = {"channels": "C", "slices": "Z", "frames": "T"}
_OME_TYPES = {"float32": "float"}


class Stack:
    """From the first page's description."""

    def __init__(self, description: str) -> None:
        self.images = 0
        self.unit: str | None = None
        self.pixel_size: tuple[float, float, str] | None = None
        self.facts: dict[str, str] = {}
        if description.startswith("ImageJ="):
            self._read_imagej(dict(re.findall(r"^(\w+)=(.*)$", description, re.MULTILINE)))
        elif pixels := re.search(r"<(?:\w+:)?Pixels\s([^>]*)>", description):
            self._read_ome(dict(re.findall(r"""(\w+)=["']([^"']*)["']""", pixels[1])))

    def _read_imagej(self, fields: dict[str, str]) -> None:
        self.images = int(fields["images"]) if fields.get("images", "").isdecimal() else 0
        unit = fields.get("unit", "")
        self.unit = re.sub(r"\\u([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), unit) or None
        self.facts = {"style": "imagej"} | {k: fields[k] for k in _IMAGEJ_KEYS if k in fields}

    def _read_ome(self, fields: dict[str, str]) -> None:
        self.facts = {"style": "ome", "order": fields.get("DimensionOrder", "XYCZT")}
        self.facts |= {key: fields.get(f"Size{axis}", "1") for key, axis in _OME_AXES.items()}
        named = {
            "spacing": "PhysicalSizeZ",
            "zunit": "PhysicalSizeZUnit",
            "finterval": "TimeIncrement",
        }
        self.facts |= {
            key: html.unescape(fields[ome]) for key, ome in named.items() if ome in fields
        }
        with contextlib.suppress(KeyError, ValueError):
            across = float(fields["PhysicalSizeX"])
            down = float(fields.get("PhysicalSizeY", across))
            if 0 < across < math.inf and 0 < down < math.inf:
                self.pixel_size = across, down, html.unescape(fields.get("PhysicalSizeXUnit", "µm"))


def own_marks(page: Any) -> tuple[Kind, int | None]:
    """The meaning and maximum that clvision wrote. Others use that tag for the brightest pixel."""
    name, _, meaning = str(page.software).partition(" ")
    if name != _SOFTWARE:
        return Kind.PICTURE, None
    kinds = {f"({kind.value})": kind for kind in _MARKED_KINDS}
    maximum = page.tags.valueof(MAXIMUM)
    return kinds.get(meaning, Kind.PICTURE), maximum[0] if isinstance(maximum, tuple) else maximum


def metadata(page: Any, reader: ifd.Reader, stack: Stack, palette: bytes | None) -> Metadata:
    resolution = (exif.X_RESOLUTION, exif.Y_RESOLUTION, exif.RESOLUTION_UNIT)
    tags = reader.directory(page.offset, (*exif.DESCRIPTIVE, *resolution, ICC, XMP))
    icc, xmp = (getattr(tags.pop(tag, None), "data", None) for tag in (ICC, XMP))
    across, down, unit = (getattr(tags.pop(tag, None), "number", 0) for tag in resolution)
    dpi, size = None, stack.pixel_size
    if across and down and stack.unit:
        size = 1 / across, 1 / down, stack.unit
    elif across and down and (per_inch := exif.UNITS_PER_INCH.get(unit or 2)) and not size:
        dpi = across * per_inch, down * per_inch
    # A description that a program wrote for itself is untrue of the result.
    if stack.facts or page.description.lstrip()[:1] in ("{", "<"):
        tags.pop(DESCRIPTION, None)
    if getattr(tags.get(exif.ORIENTATION), "number", 1) == 1:
        tags.pop(exif.ORIENTATION, None)
    return Metadata(
        icc=icc if page.photometric != 5 else None,
        exif=exif.packed(tags),
        xmp=xmp,
        dpi=dpi,
        pixel_size=size,
        stack=tuple(stack.facts.items()),
        palette=palette,
        bilevel=page.bitspersample == 1,
        compressed=page.compression != 1,
    )


def describing(spec: Spec, metadata: Metadata) -> Directory:
    """The tags for a page's metadata."""
    tags = {
        tag: field for tag, field in exif.parsed(metadata.exif).items() if tag in exif.DESCRIPTIVE
    }
    meaning = f" ({spec.kind.value})" if spec.kind in _MARKED_KINDS else ""
    tags[SOFTWARE] = Field.text(_SOFTWARE + meaning)
    if spec.maximum:
        tags[MAXIMUM] = Field.of(ifd.SHORT, *[spec.maximum] * spec.channels)
    size = metadata.pixel_size
    across, down = (1 / size[0], 1 / size[1]) if size else metadata.dpi or (1, 1)
    tags[exif.X_RESOLUTION], tags[exif.Y_RESOLUTION] = Field.rational(across), Field.rational(down)
    tags[exif.RESOLUTION_UNIT] = Field.of(ifd.SHORT, 2 if metadata.dpi and not size else 1)
    if metadata.icc:
        tags[ICC] = Field(ifd.UNDEFINED, metadata.icc)
    if metadata.xmp:
        tags[XMP] = Field(ifd.BYTE, metadata.xmp)
    return tags


def stack_description(pages: Sequence[Spec], metadata: Metadata, path: str) -> str | None:
    """In the input's style, or OME's for a name that says so; None if there is nothing to say."""
    facts, size = dict(metadata.stack), metadata.pixel_size
    is_ome = facts.pop("style", "") == "ome" or ".ome." in os.path.basename(path).lower()
    if not (metadata.stack or size or is_ome) or len({page[:4] for page in pages}) > 1:
        return None
    lengths = [int(n) if (n := facts.get(key, "1")).isdecimal() else 0 for key in _OME_AXES]
    if math.prod(lengths) != len(pages):
        facts = {key: value for key, value in facts.items() if key not in (*_OME_AXES, "mode")}
        facts["slices"] = str(len(pages))
    return (_ome if is_ome else _imagej)(pages, facts, size)


def _imagej(
    pages: Sequence[Spec], facts: dict[str, str], size: tuple[float, float, str] | None
) -> str:
    fields = {"ImageJ": "1.11a", "images": str(len(pages))}
    fields |= {key: value for key, value in facts.items() if key in _IMAGEJ_KEYS}
    if sum(fields.get(key, "1") != "1" for key in _OME_AXES) > 1:
        fields["hyperstack"] = "true"
    if size:
        fields["unit"] = size[2]
    text = "".join(f"{key}={value}\n" for key, value in fields.items())
    return re.sub(r"[^\0-\x7f]", lambda letter: f"\\u{ord(letter[0]):04X}", text)


def _ome(
    pages: Sequence[Spec], facts: dict[str, str], size: tuple[float, float, str] | None
) -> str:
    page, planes = pages[0], int(facts.get("channels", 1))
    fields: dict[str, object] = {
        "ID": "Pixels:0",
        "DimensionOrder": facts.get("order", "XYCZT"),
        "Type": _OME_TYPES.get(page.type.dtype, page.type.dtype),
        "SizeX": page.width,
        "SizeY": page.height,
        "SizeC": planes * page.channels,
        "SizeZ": facts.get("slices", 1),
        "SizeT": facts.get("frames", 1),
        "PhysicalSizeZ": facts.get("spacing"),
        "PhysicalSizeZUnit": facts.get("zunit"),
        "TimeIncrement": facts.get("finterval"),
    }
    if size:
        unit = "µm" if size[2] in ("um", "micron") else size[2]
        fields |= {"PhysicalSizeX": size[0], "PhysicalSizeXUnit": unit}
        fields |= {"PhysicalSizeY": size[1], "PhysicalSizeYUnit": unit}
    attributes = " ".join(
        f'{k}="{html.escape(str(v))}"' for k, v in fields.items() if v is not None
    )
    channels = "".join(
        f'<Channel ID="Channel:0:{n}" SamplesPerPixel="{page.channels}"/>' for n in range(planes)
    )
    text = (
        '<?xml version="1.0" encoding="UTF-8"?>'
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0">'
        f'<Pixels {attributes}>{channels}<TiffData IFD="0" PlaneCount="{len(pages)}"/></Pixels>'
        "</Image></OME>"
    )
    return text.encode("ascii", "xmlcharrefreplace").decode()
