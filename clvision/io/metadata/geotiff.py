"""GeoTIFF's and GDAL's tags, in and out: the place on the map, nodata and the bands' names."""

from __future__ import annotations

import contextlib
import math
import struct
from typing import Any
from xml.etree import ElementTree

from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Georeference, Scale
from clvision.core.image import Spec
from clvision.core.lazy import np
from clvision.core.text import printable
from clvision.io.metadata import epsg, ifd, unkept
from clvision.io.metadata.ifd import Directory, Field

_PIXEL_SCALE, _TIE_POINTS, _MATRIX = 33550, 33922, 34264
_KEYS, _NUMBERS, _TEXT = 34735, 34736, 34737
_GDAL_METADATA, _NODATA, _RPC = 42112, 42113, 50844
_DOUBLE = 12
_MODEL, _PROJECTED, _RASTER_TYPE, _PIXEL_IS_POINT, _LINEAR_UNIT = 1024, 1, 1025, 2, 3076
_PROJECTED_SYSTEM = 3072
_UNITS = {9001: "m", 9002: "ft", 9003: "ft"}
# The cosine of the angle between a row and a column.
_MAX_SHEAR = 1e-3


def is_map(page: Any) -> bool:
    return any(tag in page.tags for tag in (_TIE_POINTS, _MATRIX, _KEYS, _NODATA))


def keeps_values(page: Any) -> bool:
    """Whether its samples are read as stored. A map's few bits are classes, not brightness."""
    bits = page.bitspersample
    are_classes = bits in range(2, 8) and is_map(page) and not any(page.extrasamples)
    return page.photometric in (1, 2) and (are_classes or bits not in range(8))


def with_tags(spec: Spec, page: Any, bands: int) -> Spec:
    place, left_out = None, []
    try:
        place = _georeference(page)
    except (TypeError, ValueError):
        left_out.append("the georeferencing, which is damaged,")
    if place:
        spec = spec._replace(grid=spec.grid._replace(georeference=place))
        if scales := _scales(place):
            spec = spec._replace(grid=spec.grid._replace(scales=scales))
    elif _TIE_POINTS in page.tags and not left_out:
        left_out.append("the list of ground control points")
    if _RPC in page.tags:
        left_out.append("the RPC camera model")
    elements = _gdal_items(page)
    items = {(item.get("role", ""), item.get("sample", "")): item.text or "" for item in elements}
    left_out += unkept.left_out("GDAL", (e.get("name", "") for e in elements if _is_a_note(e)))
    if any(role == "unittype" for role, _ in items):
        left_out.append("the bands' unit")
    if any(role in ("scale", "offset") for role, _ in items):
        left_out.append("the bands' scale and offset, which is not applied,")
    names = tuple(items.get(("description", str(band)), "") for band in range(bands))
    if not spec.stack and (bands > spec.channels or any(names)):
        axis = StackAxis("c", bands // spec.channels, labels=names if any(names) else ())
        spec = spec._replace(stack=Stack.of("bands", axis))
    if left_out:
        spec = spec._replace(tags=spec.tags._replace(left_out=(*spec.tags.left_out, *left_out)))
    if keeps_values(page) or spec.palette:
        with contextlib.suppress(ValueError):
            return spec if (mark := nodata(page)) is None else spec.with_nodata(mark)
    return spec


def nodata(page: Any) -> float | None:
    """tifffile's own is 0 for a mark near the type's limits, such as 32767 or -3.4e38."""
    try:
        return float(str(page.tags.valueof(_NODATA)).replace(",", "."))
    except ValueError:
        return None


def _gdal_items(page: Any) -> list[ElementTree.Element]:
    if (text := page.tags.valueof(_GDAL_METADATA)) is None:
        return []
    with contextlib.suppress(ElementTree.ParseError, TypeError):
        return list(ElementTree.fromstring(text).iter("Item"))
    return []


def _is_a_note(item: ElementTree.Element) -> bool:
    """Not how the file is coded, nor what GDAL works out from the pixels."""
    return not (
        item.get("role")
        or item.get("domain") in ("IMAGE_STRUCTURE", "rio_overview")
        or item.get("name", "").startswith(("STATISTICS_", "OVR_RESAMPLING_ALG", "AREA_OR_POINT"))
    )


def _numbers(page: Any, tag: int) -> tuple[Any, ...]:
    value = page.tags.valueof(tag, ())
    return tuple(value) if hasattr(value, "__len__") else (value,)


def _georeference(page: Any) -> Georeference | None:
    scale, tie, matrix = (_numbers(page, tag) for tag in (_PIXEL_SCALE, _TIE_POINTS, _MATRIX))
    if len(matrix) == 16:
        transform = tuple(matrix[n] for n in (0, 1, 3, 4, 5, 7))
    elif len(scale) >= 2 and len(tie) >= 6:
        transform = (
            scale[0],
            0,
            tie[3] - tie[0] * scale[0],
            0,
            -scale[1],
            tie[4] + tie[1] * scale[1],
        )
    else:
        return None
    keys, numbers = _numbers(page, _KEYS), _numbers(page, _NUMBERS)
    text = page.tags.valueof(_TEXT, "")
    are_keys = all(np.issubdtype(type(key), np.integer) and 0 <= key <= 0xFFFF for key in keys)
    if not (are_keys and isinstance(text, str) and all(map(math.isfinite, transform))):
        raise ValueError("its tags are not of their types")
    place = Georeference(tuple(map(float, transform)), keys, tuple(map(float, numbers)), text)
    return _shifted(place, -0.5)


def _shifted(place: Georeference, by: float) -> Georeference:
    """For a file whose coordinates are those of the pixels' centres."""
    is_point = place.key(_RASTER_TYPE) == _PIXEL_IS_POINT
    return place.resampled((by, by), (1, 1)) if is_point else place


def _scales(place: Georeference) -> tuple[Scale, Scale] | None:
    """Degrees are no length, so only a projected map has any; and only if it is not sheared."""
    a, b, _, d, e, _ = place.transform
    stated = place.key(_LINEAR_UNIT)
    unit = _UNITS.get(stated) if stated else epsg.unit(place.key(_PROJECTED_SYSTEM) or 0)
    across, down = math.hypot(a, d), math.hypot(b, e)
    if not (unit and place.key(_MODEL) == _PROJECTED and across > 0 and down > 0):
        return None
    if abs(a * b + d * e) > _MAX_SHEAR * across * down:
        return None
    return Scale(across, unit), Scale(down, unit)


def _doubles(*numbers: float) -> Field:
    return Field(_DOUBLE, struct.pack(f"<{len(numbers)}d", *numbers))


def describing(spec: Spec) -> Directory:
    tags: Directory = {}
    if spec.nodata is not None:
        tags[_NODATA] = Field.text(f"{spec.nodata:.17g}")
    if not (place := spec.grid.georeference):
        return tags
    a, b, c, d, e, f = _shifted(place, 0.5).transform
    if b == d == 0 and a > 0 > e:
        tags[_PIXEL_SCALE], tags[_TIE_POINTS] = _doubles(a, -e, 0), _doubles(0, 0, 0, c, f, 0)
    else:
        tags[_MATRIX] = _doubles(a, b, 0, c, d, e, 0, f, 0, 0, 0, 0, 0, 0, 0, 1)
    if place.keys:
        tags[_KEYS] = Field.of(ifd.SHORT, *place.keys)
    if place.numbers:
        tags[_NUMBERS] = _doubles(*place.numbers)
    if place.text:
        tags[_TEXT] = Field.text(place.text)
    return tags


def naming(bands: tuple[str, ...]) -> Directory:
    root = ElementTree.Element("GDALMetadata")
    for band, name in enumerate(bands):
        fields = {"name": "DESCRIPTION", "sample": str(band), "role": "description"}
        ElementTree.SubElement(root, "Item", fields).text = printable(name)
    return {_GDAL_METADATA: Field.text(ElementTree.tostring(root, "unicode"))} if any(bands) else {}
