"""What ImageJ and OME files say of their stacks, in and out. tifffile parses and writes both."""

from __future__ import annotations

import math
import os
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import tifffile

from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Scale
from clvision.core.image import Spec
from clvision.core.metadata import STACK_KEYS, finite_number, stack_of
from clvision.io.options import ReadOptions

_OME_SPACINGS = {"z": "PhysicalSizeZ", "t": "TimeIncrement"}
_OME_UNITS = {"um": "µm", "micron": "µm", "sec": "s", "msec": "ms"}


class Described(NamedTuple):
    """What the first page's description says of all the pages."""

    stack: Stack | None = None
    images: int = 0
    unit: str | None = None
    """Of the resolution tags, for ImageJ."""
    pixel_size: tuple[float, float, str] | None = None


def described(file: Any, options: ReadOptions) -> Described:
    if file.is_imagej:
        return _from_imagej(file.imagej_metadata)
    if file.is_ome:
        try:
            [image, *_] = _elements(tifffile.xml2dict(file.ome_metadata)["OME"], "Image")
            return _from_ome(image["Pixels"], file.pages.first.samplesperpixel)
        except (ParseError, KeyError, TypeError, ValueError):
            options.notice("its OME description gives no image, so axes and sizes are left out")
    return Described()


def _elements(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    found = parent.get(name) or []
    return found if isinstance(found, list) else [found]


def _from_imagej(fields: dict[str, Any]) -> Described:
    # ImageJ writes µ as \u00B5.
    facts = {
        key: str(value).encode("raw_unicode_escape").decode("raw_unicode_escape", "replace")
        for key, value in fields.items()
        if isinstance(value, str | int | float) and key not in ("style", "order", "Info")
    }
    images = int(finite_number(facts.get("images")) or 0)
    return Described(stack_of(facts), images, facts.get("unit") or None)


def _from_ome(pixels: dict[str, Any], samples: int) -> Described:
    facts = {"style": "ome", "order": pixels.get("DimensionOrder", "")}
    for name, (length, spacing, unit) in STACK_KEYS.items():
        facts[length] = pixels.get(f"Size{name.upper()}", 1)
        if attribute := _OME_SPACINGS.get(name):
            facts |= {spacing: pixels.get(attribute), unit: pixels.get(f"{attribute}Unit", "")}
    stack = stack_of({key: str(value) for key, value in facts.items()})
    # OME counts the three samples of an RGB plane as three channels.
    planes = max(stack.axis("c").length // samples, 1)
    names = tuple(str(each["Name"]) for each in _elements(pixels, "Channel") if "Name" in each)
    channels = StackAxis("c", planes, labels=names if len(names) == planes else ())
    stack = stack._replace(axes=tuple(channels if a.name == "c" else a for a in stack.axes))

    across = finite_number(pixels.get("PhysicalSizeX")) or 0
    down = finite_number(pixels.get("PhysicalSizeY", across)) or 0
    size = across, down, str(pixels.get("PhysicalSizeXUnit", "µm"))
    return Described(stack, pixel_size=size if across > 0 and down > 0 else None)


def description(pages: Sequence[Spec], path: str) -> str | None:
    """In the input's style, or OME's for a name that says so; None if there is nothing to say."""
    first = pages[0]
    stack = first.stack or stack_of({})
    is_ome = stack.style == "ome" or ".ome." in os.path.basename(path).lower()
    are_alike = len({(page.rect, page.channels, page.type) for page in pages}) == 1
    if not (are_alike and (first.stack or first.grid.scales or is_ome)):
        return None
    # Only now is it known how many frames the steps gave.
    if math.prod(axis.length for axis in stack.axes) != len(pages):
        axes = (StackAxis(a.name, len(pages) if a.name == "z" else 1, a.scale) for a in stack.axes)
        stack = Stack(stack.style, tuple(axes))
    return _ome(first, stack, len(pages)) if is_ome else _imagej(first, stack)


def _imagej(page: Spec, stack: Stack) -> str:
    fields: dict[str, Any] = {"unit": page.grid.scales and page.grid.scales[0].unit}
    for name, _, scale, *_ in stack.axes:
        if scale:
            _, spacing, unit = STACK_KEYS[name]
            fields |= {spacing: scale.spacing, unit: scale.unit}
    fields = {key: value for key, value in fields.items() if value not in (None, "")}
    lengths = [stack.axis(name).length for name in "tzc"]
    text: str = tifffile.imagej_description(
        (*lengths, page.height, page.width),
        "TZCYX",
        rgb=False,
        mode=stack.display or "",
        hyperstack=bool(stack.display) or sum(length > 1 for length in lengths) > 1,
        **fields,
    )
    return "".join(letter if letter.isascii() else f"\\u{ord(letter):04X}" for letter in text)


def _ome(page: Spec, stack: Stack, count: int) -> str:
    scales: dict[str, Scale | None] = {
        attribute: stack.axis(name).scale for name, attribute in _OME_SPACINGS.items()
    }
    if page.grid.scales:
        scales["PhysicalSizeX"], scales["PhysicalSizeY"] = page.grid.scales
        # ImageJ names a unit for z only if it is not that of x.
        if (z := scales["PhysicalSizeZ"]) and not z.unit and stack.style == "imagej":
            scales["PhysicalSizeZ"] = z._replace(unit=page.grid.scales[0].unit)
    fields: dict[str, Any] = {}
    for attribute, scale in scales.items():
        if scale:
            fields[attribute] = abs(scale.spacing)
        if scale and scale.unit:
            fields[f"{attribute}Unit"] = _OME_UNITS.get(scale.unit, scale.unit)
    if names := stack.axis("c").labels:
        fields["Channel"] = {"Name": list(names)}
    outer, plane = stack.axes[::-1], (page.height, page.width, page.channels)
    # A random UUID would make each run's bytes differ, and one for all files would join them.
    no_uuid = uuid.UUID(int=0).urn
    xml = tifffile.OmeXml(UUID=no_uuid, Creator="clvision")
    xml.addimage(
        page.type.dtype,
        (*(axis.length for axis in outer), *plane),
        (count, 1, 1, *plane),
        axes="".join(axis.name for axis in outer).upper() + "YXS",
        **fields,
    )
    text: str = xml.tostring(declaration=True).replace(f' UUID="{no_uuid}"', "", 1)
    return text.encode("ascii", "xmlcharrefreplace").decode()
