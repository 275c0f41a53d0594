"""An image's description as one flat record, which is how files and the Python API have it."""

from __future__ import annotations

import math
from operator import attrgetter
from typing import NamedTuple

from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Cicp, Colour, Georeference, Grid, Scale, Tags, Text
from clvision.core.image import Spec

# ImageJ's words for each axis's length, spacing and unit.
STACK_KEYS = {
    "c": ("channels", "", ""),
    "z": ("slices", "spacing", "zunit"),
    "t": ("frames", "finterval", "tunit"),
}
_tags_of = attrgetter(*Tags._fields)


class Metadata(NamedTuple):
    """What a file says about a frame beside its pixels."""

    icc: bytes | None = None
    exif: bytes | None = None
    """A TIFF structure, without JPEG's "Exif" prefix."""
    xmp: bytes | None = None
    dpi: tuple[float, float] | None = None
    pixel_size: tuple[float, float, str] | None = None
    """Width and height of a pixel, and their unit, as ImageJ and OME files give them."""
    stack: tuple[tuple[str, str], ...] = ()
    """What an ImageJ or OME file says of its stack: its axes' lengths, the slice spacing."""
    duration: float | None = None
    """Milliseconds for which an animation shows this frame."""
    loops: int | None = None
    """How often an animation plays in all; 0 is for ever."""
    palette: bytes | None = None
    """RGBA entries, under `--indexed`."""
    bilevel: bool = False
    """Whether it was stored in one bit a pixel, as it will be again if it is still 0 and 255."""
    compressed: bool = False
    """Whether it came from a compressed TIFF."""
    png_colour: tuple[tuple[bytes, bytes], ...] = ()
    """PNG's gAMA, cHRM, sRGB and cICP chunks."""
    cicp: Cicp | None = None
    """The code points of the primaries and the transfer function. They stand for a cICP chunk."""
    extended_xmp: bytes | None = None
    """The part of a JPEG's XMP that did not fit in one segment."""
    iptc: bytes | None = None
    """IPTC's datasets, without Photoshop's wrapping."""
    comments: tuple[bytes, ...] = ()
    text: tuple[Text, ...] = ()
    """PNG's text, but for its comments."""
    full_chroma: bool = False
    """Whether it came from a JPEG or an AVIF without chroma subsampling, as it will be again."""
    left_out: tuple[str, ...] = ()
    """What the file had that no output gets, such as "the gain map". Writing tells of each."""
    extra_band: bool = False
    """Whether its file said that a second or fourth channel is not alpha."""
    is_page: bool = False
    """Whether it is a page of a PDF that was read with `--dpi`, which then keeps its size."""
    levels: int = 1
    """Of the pyramid that it came from, counting from the level that was read."""
    georeference: Georeference | None = None
    nodata: float | None = None
    """The value that marks a pixel as missing."""
    chunked: bool = False
    """Whether each part of it is a file of its own, as in OME-Zarr."""


def _colour(record: Metadata) -> Colour | None:
    if not (record.icc or record.png_colour or record.cicp):
        return None
    chunks = dict(record.png_colour)
    points = chunks.pop(b"cICP", b"")
    cicp = Cicp(points[0], points[1], bool(points[3])) if len(points) == 4 else None
    return Colour(record.icc, tuple(chunks.items()), Cicp(*record.cicp) if record.cicp else cicp)


def _png_colour(colour: Colour) -> tuple[tuple[bytes, bytes], ...]:
    if not colour.cicp:
        return colour.png_chunks
    primaries, transfer, full_range = colour.cicp
    return (b"cICP", bytes([primaries, transfer, 0, full_range])), *colour.png_chunks


def with_metadata(spec: Spec, record: Metadata) -> Spec:
    size = record.pixel_size
    scales = size and (Scale(size[0], size[2]), Scale(size[1], size[2]))
    return spec._replace(
        grid=Grid(scales, record.dpi, (0, 0), record.georeference),
        nodata=spec.nodata if record.nodata is None else record.nodata,
        stack=stack_of(dict(record.stack)) if record.stack else None,
        colour=_colour(record),
        palette=record.palette,
        tags=Tags._make(_tags_of(record)),
    )


def metadata_of(spec: Spec) -> Metadata:
    colour, scales, dpi = spec.colour or Colour(), spec.grid.scales, spec.grid.dpi
    return Metadata(
        icc=colour.icc,
        png_colour=_png_colour(colour),
        cicp=colour.cicp,
        dpi=dpi,
        pixel_size=scales and (abs(scales[0].spacing), abs(scales[1].spacing), scales[0].unit),
        stack=tuple(_facts(spec.stack).items()) if spec.stack else (),
        palette=spec.palette,
        georeference=spec.grid.georeference,
        nodata=spec.nodata,
        **spec.tags._asdict(),
    )


def stack_of(facts: dict[str, str]) -> Stack:
    """From ImageJ's keys, with `style` and OME's `order`. What is no number counts as not given."""
    order = facts.get("order", "").lower()[2:]
    axes = []
    for name in order if sorted(order) == sorted(STACK_KEYS) else STACK_KEYS:
        length, spacing, unit = (facts.get(key, "") for key in STACK_KEYS[name])
        step = finite_number(spacing)
        scale = None if step is None else Scale(step, unit)
        axes.append(StackAxis(name, int(finite_number(length) or 1), scale))
    return Stack(facts.get("style", "imagej"), tuple(axes), facts.get("mode"))


def _facts(stack: Stack) -> dict[str, str]:
    facts, is_ome = {"style": stack.style}, stack.style == "ome"
    if is_ome:
        facts["order"] = "XY" + "".join(axis.name for axis in stack.axes).upper()
    for name, (length, spacing, unit) in STACK_KEYS.items():
        axis = stack.axis(name)
        if is_ome or axis.length > 1:
            facts[length] = str(axis.length)
        if axis.scale:
            facts |= {spacing: str(axis.scale.spacing), unit: axis.scale.unit}
    return {key: text for key, text in (facts | {"mode": stack.display}).items() if text}


def finite_number(text: object) -> float | None:
    try:
        number = float(str(text))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
