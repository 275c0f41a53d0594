"""What ImageJ says of a TIFF's pages, in and out. tifffile parses and writes its text and tags."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import tifffile

from clvision.core import units
from clvision.core.axes import Display, Stack
from clvision.core.description import Scale
from clvision.core.image import S16, U8, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import STACK_KEYS, finite_number, stack_of
from clvision.io.metadata import ifd, unkept
from clvision.io.metadata.ifd import Directory, Field
from clvision.io.metadata.tiff_tags import DESCRIPTION
from clvision.io.options import ReadOptions

_PHOTOMETRIC, _COLOUR_MAP, _BYTE_COUNTS, _METADATA = 262, 320, 50838, 50839
_MIN_IS_WHITE, _PALETTE = 0, 3
# ImageJ's numbers for the functions that it fits. Those before are polynomials.
_EXPONENTIAL, _POWER = 4, 5
_GREY = Display.ramp((255, 255, 255)).lut
_HEEDED = {
    *("ImageJ", "images", "hyperstack", "mode", "loop", "unit", "yunit", "min", "max"),
    *("LUTs", "Ranges", "cf", *(f"c{n}" for n in range(5))),
    *(key for keys in STACK_KEYS.values() for key in keys),
}


class Described(NamedTuple):
    stack: Stack
    images: int
    unit: str | None
    """Of the resolution tags."""
    y_factor: float
    """How many of `unit` make one of y's own."""
    values: NDArray | None
    """What each stored value stands for, if they are calibrated."""
    left_out: tuple[str, ...]


def described(file: Any, options: ReadOptions) -> Described:
    fields, page = file.imagej_metadata, file.pages.first
    # ImageJ writes µ as \u00B5.
    facts = {
        key: str(value).encode("raw_unicode_escape").decode("raw_unicode_escape", "replace")
        for key, value in fields.items()
        if isinstance(value, str | int | float) and key not in ("style", "order", "Info")
    }
    # It leaves out what has its default.
    if (unit := facts.get("unit")) and "slices" in facts:
        facts.setdefault("spacing", "1")
    stack = stack_of({"zunit": unit or "", "tunit": "sec"} | facts)
    values, count = _calibration(facts, page, options), stack.axis("c").length
    labels = fields.get("Labels") if count > 1 else None
    # A label belongs to a frame. It is a channel's name only if all of the channel's share it.
    if isinstance(labels, list) and labels == labels[:count] * (len(labels) // count):
        stack = stack.changed("c", labels=tuple(labels[:count]))
    if page.samplesperpixel == 1:
        stack = stack.changed("c", displays=_displays(fields, page, count, values))
    y_factor = units.factor(facts.get("yunit") or unit, unit) if unit else 1
    if not y_factor:
        options.notice("its x and y are not both lengths, so the pixel size is left out")
    images = int(finite_number(facts.get("images")) or 0)
    unit, left_out = unit if unit and y_factor else None, _left_out(fields, stack)
    return Described(stack, images, unit, y_factor or 1, values, left_out)


def _left_out(fields: dict[str, Any], stack: Stack) -> tuple[str, ...]:
    heeded = _HEEDED | ({"Labels"} if stack.axis("c").labels else set())
    # ImageJ's note to itself, on a window's title.
    if fields.get("Properties") == {"UniqueName": "true"}:
        heeded.add("Properties")
    return unkept.left_out("ImageJ", (key for key in fields if key not in heeded))


def _calibration(facts: dict[str, str], page: Any, options: ReadOptions) -> NDArray | None:
    function = finite_number(facts.get("cf"))
    if function is None or page.dtype not in ("uint8", "uint16") or page.samplesperpixel > 1:
        return None
    if function not in range(_POWER + 1):
        options.notice(f"ImageJ's calibration function {function:g} is not applied to its values")
        return None
    terms = [finite_number(facts.get(f"c{n}")) or 0.0 for n in range(5)]
    values: NDArray
    stored = np.arange(1 << page.bitspersample, dtype="float64")
    with np.errstate(all="ignore"):
        if function == _EXPONENTIAL:
            values = terms[0] * np.exp(terms[1] * stored)
        elif function == _POWER:
            values = terms[0] * stored ** terms[1]
        else:
            values = np.polyval(terms[: int(function) + 2][::-1], stored)
        if (values == stored).all():
            return None
        is_signed = (values == values.round().clip(S16.lowest, S16.highest)).all()
        return np.asarray(values, "int16" if is_signed else "float32")


def _displays(
    fields: dict[str, Any], page: Any, count: int, values: NDArray | None
) -> tuple[Display, ...]:
    given = fields.get("LUTs", [])
    luts = [lut.tobytes() for lut in (given if isinstance(given, list) else [given])]
    if len(luts) != count or any(len(lut) != 768 for lut in luts):
        luts = [page_lut(page)] * count if count == 1 else [None] * count
    ends = list(map(finite_number, fields.get("Ranges", ())))
    if len(ends) != 2 * count:
        ends = [finite_number(fields.get(end)) for end in ("min", "max")] * count
    if values is not None:
        ends = [end if end is None else float(values[int(end) % len(values)]) for end in ends]
    ranges = [
        None if low is None or high is None or low >= high else (low, high)
        for low, high in zip(ends[::2], ends[1::2], strict=True)
    ]
    return tuple(map(Display, luts, ranges)) if any(luts) or any(ranges) else ()


def page_lut(page: Any) -> bytes | None:
    if page.photometric == _MIN_IS_WHITE:
        return bytes(range(255, -1, -1)) * 3
    if (entries := page.colormap) is None or np.shape(entries)[0] != 3:
        return None
    entries = entries[:, :: max(entries.shape[1] // 256, 1)]
    lut = bytes((entries >> 8 if entries.max() > U8.highest else entries).astype("uint8"))
    return lut if len(lut) == 768 else None


def describing(page: Spec, stack: Stack) -> Directory:
    """The tags of the first page."""
    unit = page.grid.scales[0].unit if page.grid.scales else ""
    fields: dict[str, Any] = {"unit": unit}
    for axis in stack.axes:
        if axis.scale:
            _, spacing, own_unit = STACK_KEYS[axis.name]
            fields[spacing] = axis.scale.spacing
            fields[own_unit] = _unless(axis.scale, unit if axis.name == "z" else "s")
    channels = stack.axis("c")
    displays = channels.displays if page.channels == 1 else ()
    if displays and displays[0].range:
        fields["min"], fields["max"] = displays[0].range
    lengths = [stack.axis(name).length for name in "tzc"]
    # Without a mode, ImageJ shows channels in grey.
    mode = stack.display or ("composite" if displays and channels.length > 1 else "")
    text: str = tifffile.imagej_description(
        (*lengths, page.height, page.width),
        "TZCYX",
        rgb=False,
        mode=mode,
        hyperstack=bool(mode) or sum(length > 1 for length in lengths) > 1,
        **{key: value for key, value in fields.items() if value != ""},
    )
    text = "".join(letter if letter.isascii() else f"\\u{ord(letter):04X}" for letter in text)
    return {DESCRIPTION: Field.text(text)} | _channel_tags(page, stack)


def _unless(scale: Scale, default: str) -> str:
    return "" if units.symbol(scale.unit) == units.symbol(default) else scale.unit


def _channel_tags(page: Spec, stack: Stack) -> Directory:
    channels, fields = stack.axis("c"), dict[str, Any]()
    if page.channels > 1 or channels.length == 1:
        return {}
    if channels.labels:
        fields["Labels"] = list(channels.labels) * (stack.count // channels.length)
    if any(display.lut for display in channels.displays):
        luts = (display.lut or _GREY or b"" for display in channels.displays)
        fields["LUTs"] = [np.frombuffer(lut, "uint8").reshape(3, 256) for lut in luts]
    ends = [end for display in channels.displays for end in display.range or (math.nan,)]
    if ends and all(map(math.isfinite, ends)):
        fields["Ranges"] = ends
    if not fields:
        return {}
    data = {tag: value for tag, _, _, value, _ in tifffile.imagej_metadata_tag(fields, "<")}
    return {
        _METADATA: Field(ifd.BYTE, data[_METADATA]),
        _BYTE_COUNTS: Field(ifd.LONG, data[_BYTE_COUNTS]),
    }


def colour_map(page: Spec, stack: Stack) -> Directory:
    """For every page: the LUT of an image with one channel, where ImageJ looks for it."""
    displays = stack.axis("c").displays
    lut = displays[0].lut if len(displays) == page.channels == 1 else None
    if not lut or lut == _GREY or page.kind is not Kind.PICTURE or page.tags.bilevel:
        return {}
    tags: Directory = {_COLOUR_MAP: Field.of(ifd.SHORT, *(entry * 257 for entry in lut))}
    return tags | {_PHOTOMETRIC: Field.of(ifd.SHORT, _PALETTE)} if page.type == U8 else tags
