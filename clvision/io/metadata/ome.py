"""OME-XML, in and out: a file's images, their axes, and the page that holds each plane."""

from __future__ import annotations

import itertools
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

import tifffile

from clvision.core import units
from clvision.core.axes import Display, Stack, StackAxis, joined
from clvision.core.description import Scale
from clvision.core.image import Spec
from clvision.core.metadata import finite_number
from clvision.core.text import printable
from clvision.io.metadata import unkept

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_NAMESPACE = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
_SPACINGS = {"z": "PhysicalSizeZ", "t": "TimeIncrement"}
_TIME_UNITS = ("s", "ms", "µs", "ns", "ps", "min", "h", "d")
# Elements and attributes that are read, or that only say how the file is laid out.
_HEEDED = re.compile(
    "Image|Pixels|Channel|Plane|LightPath|ID|Name|Color|Type|DimensionOrder|SamplesPerPixel"
    "|(Size|The)[XYZCT]|PhysicalSize[XYZ]|TimeIncrement|.*Unit|BigEndian|Interleaved"
    "|SignificantBits|StructuredAnnotations|.*Ref"
)
_LAYOUT = ("TiffData", "BinData", "MetadataOnly", "BinaryOnly")
_PYRAMID = "openmicroscopy.org/PyramidResolution"


class Run(NamedTuple):
    """Planes that follow each other in one file."""

    first_plane: int
    first_page: int
    planes: int
    file_name: str
    """Empty for the file that has the description."""
    file_id: str


class Series(NamedTuple):
    stack: Stack
    size: tuple[int, int]
    pixel_size: tuple[float, float, str] | None
    runs: tuple[Run, ...]
    left_out: tuple[str, ...]


class Place(NamedTuple):
    """Of a plane that is written to a set of files."""

    file_name: str
    file_id: str
    page: int


def parsed(text: str | bytes) -> Element:
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None


def metadata_file(root: Element) -> str | None:
    """The name of the file that has the description, if this one only points to it."""
    element = root.find("{*}BinaryOnly")
    return None if element is None else element.get("MetadataFile")


def file_ids(root: Element) -> set[str]:
    """Of the files that hold its planes."""
    return {(element.text or "").strip() for element in root.iterfind(".//{*}TiffData/{*}UUID")}


def images(root: Element, samples: int, own_id: str, own_name: str) -> list[Series]:
    """`samples` is of the first page. Raises KeyError or ValueError if there is no image."""
    found, pages = list[Series](), 0
    ids = file_ids(root)
    shared = dict.fromkeys(_unheeded(each for each in root if not each.tag.endswith("Image")))
    for number, image in enumerate(root.iterfind("{*}Image")):
        if (pixels := image.find("{*}Pixels")) is None:
            raise ValueError("an image has no pixels")
        stack = _stack(pixels, samples)._replace(series=number, name=image.get("Name", ""))
        runs = [_run(data, stack) for data in pixels.iterfind("{*}TiffData")]
        # A file may have been renamed since it was written.
        runs = [
            run._replace(file_name="")
            if run.file_id == own_id
            or (not own_id and (len(ids) == 1 or run.file_name == own_name))
            else run
            for run in runs or [Run(0, pages, stack.count, "", "")]
        ]
        size = int(pixels.attrib["SizeX"]), int(pixels.attrib["SizeY"])
        unheeded = (*_unheeded([image]), *shared, *_fewer_bits(pixels))
        left_out = unkept.left_out("OME", unheeded)
        found.append(Series(stack, size, _pixel_size(pixels), tuple(sorted(runs)), left_out))
        pages += stack.count
    if not found:
        raise ValueError("there is no image")
    return found


def _unheeded(elements: Iterable[Element]) -> Iterator[str]:
    for element in elements:
        name = element.tag.rpartition("}")[2]
        is_empty = not (element.attrib or len(element) or (element.text or "").strip())
        if _HEEDED.fullmatch(name):
            yield from (key for key in element.attrib if not _HEEDED.fullmatch(key))
            yield from _unheeded(element)
        elif not (is_empty or name in _LAYOUT or element.get("Namespace") == _PYRAMID):
            yield name


def _fewer_bits(pixels: Element) -> Iterator[str]:
    """Most files state all the bits of their type, which an output's type says again."""
    of_type = re.search("[0-9]+", pixels.get("Type", ""))
    if of_type and pixels.get("SignificantBits", of_type[0]) != of_type[0]:
        yield "SignificantBits"


def _scale(pixels: Element, attribute: str) -> Scale | None:
    spacing = finite_number(pixels.get(attribute)) or 0
    unit = pixels.get(f"{attribute}Unit", "s" if attribute == _SPACINGS["t"] else "µm")
    return Scale(spacing, unit) if spacing > 0 else None


def _pixel_size(pixels: Element) -> tuple[float, float, str] | None:
    if not (x := _scale(pixels, "PhysicalSizeX")):
        return None
    y = _scale(pixels, "PhysicalSizeY") or x
    height = finite_number(y.spacing * (units.factor(y.unit, x.unit) or 1))
    return (x.spacing, height, x.unit) if height else None


def _stack(pixels: Element, samples: int) -> Stack:
    order = pixels.get("DimensionOrder", "").lower()[2:]
    stack = Stack.of("ome", *map(StackAxis, order if sorted(order) == sorted("czt") else ""))
    for name in "czt":
        scale = _scale(pixels, _SPACINGS[name]) if name in _SPACINGS else None
        length = max(int(pixels.get(f"Size{name.upper()}", 1)), 1)
        stack = stack.changed(name, length=length, scale=scale)
    channels = pixels.findall("{*}Channel")
    # OME counts the three samples of an RGB plane as three channels.
    samples = int(channels[0].get("SamplesPerPixel", samples)) if channels else samples
    planes = max(stack.axis("c").length // max(samples, 1), 1)
    channels = channels if len(channels) == planes else []
    names = tuple(channel.get("Name", "") for channel in channels)
    displays = tuple(map(_display, channels))
    displays = displays if any(display.lut for display in displays) else ()
    return stack.with_axis(StackAxis("c", planes, None, names if any(names) else (), displays))


def _display(channel: Element) -> Display:
    rgba = finite_number(channel.get("Color"))
    return Display() if rgba is None else Display.ramp((int(rgba) % 2**32).to_bytes(4))


def _run(data: Element, stack: Stack) -> Run:
    for name in "czt":
        stack = stack.changed(name, position=int(data.get(f"First{name.upper()}", 0)))
    count = int(data.get("PlaneCount") or data.get("NumPlanes") or 0)
    count = count or (1 if "IFD" in data.attrib else stack.count - stack.number)
    file = data.find("{*}UUID")
    name, identity = ("", "") if file is None else (file.get("FileName", ""), file.text or "")
    return Run(stack.number, int(data.get("IFD", 0)), count, name, identity.strip())


def series_of(pages: Sequence[Spec]) -> list[tuple[Spec, Stack]]:
    """Each image's first page, and its axes. The pages of one image are all alike."""
    runs = itertools.groupby(pages, lambda p: (_stack_of(p).series, p.rect, p.channels, p.type))
    series = [list(run) for _, run in runs]
    return [(run[0], joined(list(map(_stack_of, run)))) for run in series]


def _stack_of(page: Spec) -> Stack:
    return page.stack or Stack.of("imagej")


def description(pages: Sequence[Spec], places: Sequence[Place] = ()) -> str:
    """Of one file; or of a set, with a place for each page, for the file of the first."""
    # A random UUID would make each run's bytes differ, and one for all files would join them.
    no_uuid = uuid.UUID(int=0).urn
    xml = tifffile.OmeXml(UUID=places[0].file_id if places else no_uuid, Creator="clvision")
    series = series_of(pages)
    for page, stack in series:
        outer, plane = stack.axes[::-1], (page.height, page.width, page.channels)
        xml.addimage(
            page.type.dtype,
            (*(axis.length for axis in outer), *plane),
            (stack.count, 1, 1, *plane),
            axes="".join(axis.name for axis in outer).upper() + "YXS",
            **_fields(page, stack),
        )
    text: str = xml.tostring(declaration=True).replace(f' UUID="{no_uuid}"', "", 1)
    if places:
        # tifffile has written one element for each image, which says that all is in this file.
        stacks, left = (stack for _, stack in series), iter(places)
        text = re.sub("<TiffData [^>]*/>", lambda _: "".join(_planes(next(stacks), left)), text)
    return _ascii(text)


def _planes(stack: Stack, places: Iterator[Place]) -> Iterator[str]:
    for number, place in enumerate(itertools.islice(places, stack.count)):
        first = (f'First{axis.name.upper()}="{axis.position}"' for axis in stack.at(number).axes)
        yield (
            f'<TiffData {" ".join(first)} IFD="{place.page}" PlaneCount="1">'
            f"<UUID FileName={quoteattr(place.file_name)}>{place.file_id}</UUID></TiffData>"
        )


def pointer(own_id: str, file_name: str, file_id: str) -> str:
    """For a file of a set whose description is in that other file."""
    return _ascii(
        f'{_DECLARATION}<OME xmlns="{_NAMESPACE}" UUID="{own_id}" Creator="clvision">'
        f'<BinaryOnly MetadataFile={quoteattr(file_name)} UUID="{file_id}"/></OME>'
    )


def _ascii(xml: str) -> str:
    return xml.encode("ascii", "xmlcharrefreplace").decode()


def _fields(page: Spec, stack: Stack) -> dict[str, Any]:
    """XML cannot hold control characters, so names have escapes in their place."""
    scales = {attribute: stack.axis(name).scale for name, attribute in _SPACINGS.items()}
    if page.grid.scales:
        scales["PhysicalSizeX"], scales["PhysicalSizeY"] = page.grid.scales
    fields: dict[str, Any] = {"Name": printable(stack.name)} if stack.name else {}
    for attribute, scale in scales.items():
        if scale and scale.spacing:
            unit = units.symbol(scale.unit)
            # Without a unit, OME would take it as µm or as seconds.
            if unit in _TIME_UNITS or units.factor(unit, "m"):
                fields |= {attribute: abs(scale.spacing), f"{attribute}Unit": unit}
            elif attribute != _SPACINGS["t"]:
                fields |= {attribute: abs(scale.spacing), f"{attribute}Unit": "pixel"}
    axis, channels = stack.axis("c"), dict[str, Any]()
    if len(axis.labels) == axis.length:
        channels["Name"] = list(map(printable, axis.labels))
    if page.channels == 1 and any(display.lut for display in axis.displays):
        colours = (bytes([*(each.brightest or (255,) * 3), 255]) for each in axis.displays)
        channels["Color"] = [int.from_bytes(colour, signed=True) for colour in colours]
    return fields | {"Channel": channels} if channels else fields
