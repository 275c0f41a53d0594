"""What an OME-Zarr image says of itself: axes, scales, channels and labels."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from clvision.core import units
from clvision.core.axes import Display
from clvision.core.description import Scale
from clvision.core.image import Kind, Spec
from clvision.io.formats.ome_zarr.pyramid import Pyramid
from clvision.io.formats.ome_zarr.store import OWN_KEY, Group

Notice = Callable[[str], None]
_TYPES = {"t": "time", "c": "channel", "z": "space", "y": "space", "x": "space"}
_UNIT_NAMES = {
    "space": "angstrom picometer nanometer micrometer millimeter centimeter meter kilometer "
    "inch foot",
    "time": "picosecond nanosecond microsecond millisecond second minute hour day",
}
_WHITE, _RGB = (255, 255, 255), ((255, 0, 0), (0, 255, 0), (0, 0, 255))


def group_for(pyramid: Pyramid, is_in_labels: bool, notice: Notice) -> Group:
    spec = pyramid.spec
    ome: dict[str, Any] = {"multiscales": [_multiscale(pyramid, notice)]}
    if is_in_labels or spec.kind is Kind.LABELS:
        ome["image-label"] = {"version": pyramid.version}
        if is_in_labels:
            ome["image-label"]["source"] = {"image": "../../"}
    elif channels := _channels(spec, notice):
        ome["omero"] = {"channels": channels}
    own = {
        "samples": spec.channels if spec.channels > 1 else None,
        "alpha": spec.alpha or None,
        "kind": spec.kind.value if spec.kind in (Kind.MASK, Kind.CLASSES) else None,
        "maximum": spec.maximum,
    }
    own = {name: value for name, value in own.items() if value is not None}
    return Group(pyramid.version, ome, {OWN_KEY: own} if own else {})


def _scale(spec: Spec, name: str) -> Scale:
    assert spec.stack
    x, y = spec.grid.scales or (None, None)
    scale = x if name == "x" else y if name == "y" else spec.stack.axis(name).scale
    if scale and x and name == "z" and not scale.unit:
        scale = scale._replace(unit=x.unit)
    if scale and scale.spacing < 0:  # viewers expect no mirrored axis
        scale = Scale(-scale.spacing, scale.unit)
    return scale or Scale(1.0)


def _axis(name: str, unit: str, notice: Notice) -> dict[str, str]:
    axis = {"name": name, "type": _TYPES[name]}
    known = {units.symbol(word): word for word in _UNIT_NAMES.get(axis["type"], "").split()}
    if word := known.get(units.symbol(unit)):
        axis["unit"] = word
    elif unit:
        notice(f"OME-Zarr has no unit {unit!r}, so the spacing is written without one")
    return axis


def _multiscale(pyramid: Pyramid, notice: Notice) -> dict[str, Any]:
    scales = {name: _scale(pyramid.spec, name) for name in f"{pyramid.axes}yx"}
    datasets = []
    for level in range(pyramid.levels):
        shrunk = []
        for name, scale in scales.items():
            factor = math.prod(pyramid.step(name, each) for each in range(level + 1))
            first = (factor - 1) / 2 if pyramid.averages else 0
            shrunk.append(scale.starting_at(first).every(factor))
        changes = [{"type": "scale", "scale": [float(scale.spacing) for scale in shrunk]}]
        if any(origins := [float(scale.origin) for scale in shrunk]):
            changes.append({"type": "translation", "translation": origins})
        datasets.append({"path": str(level), "coordinateTransformations": changes})
    stack = pyramid.spec.stack
    multiscale = {
        "name": (stack and stack.name) or "image",
        "axes": [_axis(name, scale.unit, notice) for name, scale in scales.items()],
        "datasets": datasets,
        "type": "mean" if pyramid.averages else "nearest",
    }
    return multiscale | {"version": "0.4"} if pyramid.version == "0.4" else multiscale


def _channels(spec: Spec, notice: Notice) -> list[dict[str, Any]]:
    assert spec.stack
    axis, names = spec.stack.axis("c"), spec.channel_names
    count, displays = axis.length * spec.channels, axis.displays
    if len(displays) != count:
        is_rgb = spec.channels - spec.alpha == 3
        if not (names or is_rgb):
            return []
        colours = (*_RGB, _WHITE)[: spec.channels] if is_rgb else (_WHITE,) * spec.channels
        displays = tuple(map(Display.ramp, colours)) * axis.length
    channels = []
    for number, display in enumerate(displays):
        colour = display.brightest or _WHITE
        if display.lut and display.lut != Display.ramp(colour).lut:
            notice("OME-Zarr gives a channel one colour, so a LUT is written as its brightest")
        start, end = display.range or (0, spec.white)
        limits = (start, end) if spec.type.is_float else (spec.type.lowest, spec.white)
        window = dict(zip(("min", "max", "start", "end"), (*limits, start, end), strict=True))
        channel = {"color": bytes(colour).hex().upper(), "active": True, "window": window}
        channels.append(channel | {"label": names[number]} if names else channel)
    return channels
