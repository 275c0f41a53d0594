"""Reads an OME-Zarr image, or those of a plate or of a converted file with several series."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from clvision.core import units
from clvision.core.axes import Display, Stack, StackAxis
from clvision.core.description import Grid, Scale, Tags
from clvision.core.frame import Frame
from clvision.core.image import MAX_CHANNELS, U16, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.io.formats.ome_zarr.chunks import Chunks
from clvision.io.formats.ome_zarr.store import OWN_KEY, Group, inside
from clvision.io.formats.reader import (
    Stored,
    chosen_level,
    chosen_series,
    loaded_samples,
    loaded_type,
)
from clvision.io.options import ReadOptions
from clvision.io.storage.location import Location
from clvision.io.storage.source import Source

_BY_TYPE = {"time": "t", "channel": "c"}


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    try:
        images = list(_images(source.location))
        for number in chosen_series(len(images), options):
            yield from _frames(images[number], number, options)
    except KeyError as error:
        raise ValueError(f"its metadata lacks {error}") from None


def _group(folder: Location) -> Group:
    if (group := Group.at(folder)) is None:
        raise ValueError(f"{folder.name} is missing")
    return group


def _images(folder: Location) -> Iterator[Location]:
    ome = _group(folder).ome
    if "multiscales" in ome:
        yield folder
    elif "plate" in ome:
        for well in ome["plate"]["wells"]:
            yield from _images(inside(folder, well["path"]))
    elif "well" in ome:
        yield from (inside(folder, field["path"]) for field in ome["well"]["images"])
    elif "bioformats2raw.layout" not in ome:
        raise ValueError("it is Zarr, but has no `multiscales` to say what its axes are")
    elif (index := Group.at(folder.child("OME"))) and "series" in index.ome:
        yield from (inside(folder, path) for path in index.ome["series"])
    else:
        yield from itertools.takewhile(Group.at, (folder.child(str(n)) for n in itertools.count()))


def axis_names(multiscale: dict[str, Any]) -> list[str]:
    """Before version 0.4 axes were bare names, and before 0.3 there were always five."""
    axes = [{"name": a} if isinstance(a, str) else a for a in multiscale.get("axes", "tczyx")]
    names = [_BY_TYPE.get(axis.get("type", ""), axis["name"].lower()) for axis in axes]
    if len(set(names)) < len(names) or not {*"yx"} <= {*names} <= {*"tczyx"}:
        raise ValueError(f"its axes are {', '.join(names)}; they must be y, x and any of t, c, z")
    return names


def level_scales(multiscale: dict[str, Any], level: int) -> list[Scale]:
    axes = multiscale.get("axes", "tczyx")
    unit_names = ("" if isinstance(axis, str) else axis.get("unit") or "" for axis in axes)
    scales = [Scale(1.0, units.symbol(name)) for name in unit_names]
    for owner in (multiscale["datasets"][level], multiscale):
        for change in owner.get("coordinateTransformations") or ():
            factors = change["scale"] if change["type"] == "scale" else [1] * len(scales)
            shifts = change["translation"] if change["type"] == "translation" else [0] * len(scales)
            scales = [
                Scale(scale.spacing * factor, scale.unit, scale.origin * factor + shift)
                for scale, factor, shift in zip(scales, factors, shifts, strict=True)
            ]
    return scales


def _calibration(multiscale: dict[str, Any], level: int) -> dict[str, Scale]:
    """The format demands a scale, so a 1 without a unit says that none is known."""
    names, first = axis_names(multiscale), level_scales(multiscale, 0)
    known = {n for n, scale in zip(names, first, strict=True) if scale.unit or scale.spacing != 1}
    known |= {*"yx"} if known & {*"yx"} else set()
    scales = dict(zip(names, level_scales(multiscale, level), strict=True))
    if factor := units.factor(scales["y"].unit, unit := scales["x"].unit):
        scales["y"] = Scale(scales["y"].spacing * factor, unit, scales["y"].origin * factor)
    return {n: s for n, s in scales.items() if n in known and 0 < abs(s.spacing) < math.inf}


def _display(channel: dict[str, Any]) -> Display:
    window = channel.get("window") or {}
    shown = (window["start"], window["end"]) if {"start", "end"} <= window.keys() else None
    with contextlib.suppress(ValueError):
        if len(colour := bytes.fromhex(str(channel.get("color", "")).removeprefix("#"))) >= 3:
            return Display.ramp(colour, shown)
    return Display(None, shown)


def _channels(ome: dict[str, Any], count: int) -> StackAxis:
    channels = (ome.get("omero") or {}).get("channels") or ()
    if len(channels) != count:
        return StackAxis("c", count)
    names = tuple(str(channel.get("label") or "") for channel in channels)
    displays = tuple(map(_display, channels))
    return StackAxis("c", count, labels=names if any(names) else (), displays=displays)


def _frames(folder: Location, series: int, options: ReadOptions) -> Iterator[Stored]:
    version, ome, others = _group(folder)
    if not version.startswith(("0.4", "0.5")):
        raise ValueError(f"it is version {version}, and clvision reads up to 0.5")
    multiscale, own = ome["multiscales"][0], others.get(OWN_KEY, {})
    levels, names = multiscale["datasets"], axis_names(multiscale)
    level = chosen_level(len(levels), options)
    chunks = Chunks(folder, levels[level]["path"])
    if len(chunks.shape) != len(names) or 0 in chunks.shape:
        raise ValueError(f"its array has the shape {chunks.shape}, for the axes {''.join(names)}")
    chunks.arrange(names)
    lengths = dict.fromkeys("tcz", 1) | dict(zip(names, chunks.shape, strict=True))
    scales = _calibration(multiscale, level)

    samples = own.get("samples", 1)
    if samples not in range(1, MAX_CHANNELS + 1) or lengths["c"] % samples:
        samples = 1
    maximum = own.get("maximum")
    if maximum is not None and not (isinstance(maximum, int) and 0 < maximum <= U16.highest):
        raise ValueError(f"its stated maximum is {maximum!r}")
    channels = _channels(ome, lengths["c"])
    if samples > 1:
        channels = StackAxis("c", lengths["c"] // samples, labels=channels.labels)
    depth, time = (StackAxis(name, lengths[name], scales.get(name)) for name in "zt")
    stack = Stack(
        "ome", (channels, depth, time), series=series, name=str(multiscale.get("name") or "")
    )
    labels = (Group.at(folder.child("labels")) or Group("", {}, {})).ome.get("labels", ())
    spec = Spec(
        lengths["x"],
        lengths["y"],
        samples,
        loaded_type(chunks.dtype),
        alpha=samples > 1 and bool(own.get("alpha")),
        kind=Kind(own.get("kind", "labels" if "image-label" in ome else "picture")),
        maximum=maximum,
        grid=Grid((scales["x"], scales["y"]) if {*"yx"} <= scales.keys() else None),
        tags=Tags(
            compressed=True,
            chunked=True,
            levels=len(levels) - level,
            left_out=tuple(f"the label image labels/{name}" for name in labels),
        ),
    )
    for number in range(stack.count):
        placed = spec._replace(stack=stack.at(number))
        yield Stored(Frame(placed, partial(_box, chunks, names, placed, options)))


def _box(
    chunks: Chunks, names: Sequence[str], spec: Spec, options: ReadOptions, box: Rect
) -> NDArray:
    assert spec.stack
    spans = {"y": range(box.top, box.bottom), "x": range(box.left, box.right)}
    for axis in spec.stack.axes:
        count = spec.channels if axis.name == "c" else 1
        spans[axis.name] = range(axis.position * count, (axis.position + 1) * count)
    values = chunks.read([spans[name] for name in names])
    values = np.moveaxis(values, (names.index("y"), names.index("x")), (0, 1))
    pixels = np.ascontiguousarray(values.reshape(box.height, box.width, spec.channels))
    return loaded_samples(pixels, options)
