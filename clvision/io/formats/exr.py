"""OpenEXR, through its own library. The file's colours are premultiplied by alpha."""

from __future__ import annotations

import contextlib
import io
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import OpenEXR

from clvision.core.description import Text
from clvision.core.frame import Frame
from clvision.core.hush import without_lines
from clvision.core.image import F32, U32, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.region import Rect
from clvision.io.formats import light
from clvision.io.formats.reader import Stored, check_canvas, check_pixels, decoded_once
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source, check_memory

# Attributes that say how the pixels are stored, and so are not carried along as text.
_STRUCTURAL = ("name", "type", "view", "comments", "colorInteropID")
# Every file has these, and none of them is text.
_RESERVED = (
    *_STRUCTURAL,
    *("channels", "dataWindow", "displayWindow", "lineOrder", "pixelAspectRatio", "tiles"),
    *("screenWindowCenter", "screenWindowWidth", "chromaticities", "xDensity"),
)
_LONGEST_NAME = 31
_COMPLAINT = rb"<python_buffer>: .*"


class _OthersOutput:
    """Standard output without what this thread prints. Others may be writing a table to it."""

    def __init__(self) -> None:
        self._real, self._muted = sys.stdout, threading.get_ident()

    def write(self, text: str) -> int:
        return len(text) if threading.get_ident() == self._muted else self._real.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def _opened(data: bytes, **options: bool) -> Any:
    """The library prints what it finds wrong, on both streams, and once for every row."""
    with without_lines(_COMPLAINT), contextlib.redirect_stdout(_OthersOutput()):
        return OpenEXR.File(io.BytesIO(data), **options)


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    try:
        headers = [part.header for part in _opened(data, header_only=True).parts]
    except RuntimeError:
        raise ValueError("its header is damaged or cut short") from None
    header = headers[0]
    if len(headers) > 1:
        options.notice(f"it has {len(headers)} parts, and only the first is read")
    if any(each.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile) for each in headers):
        raise ValueError("it is a deep image, with many samples a pixel; flatten it first")
    stored, shown = _window(header["dataWindow"]), _window(header["displayWindow"])
    for window in (stored, shown):
        check_pixels(window.width, window.height, options.max_pixels)
    check_canvas(shown.width, shown.height, stored.pixels)
    if not shown.contains(stored):
        options.notice("the pixels outside its display window are left out")
    if header["pixelAspectRatio"] != 1:
        options.notice("its pixels are not square, and are read as if they were")
    channels = {channel.name: channel for channel in header["channels"]}
    names = _picked(list(channels), options.notice)
    if any(channels[name].xSampling * channels[name].ySampling > 1 for name in names):
        raise ValueError("it has subsampled channels, which are not read")
    # The library decodes every channel of every part at once.
    needed = sum(4 * len(each["channels"]) * _window(each["dataWindow"]).pixels for each in headers)
    alpha = len(names) > 1 and _last_word(names[-1]) == "A"
    is_light = _last_word(names[0]) in ("R", "Y")
    is_integer = all(_type_of(data, name) == 0 for name in names)
    spec = Spec(shown.width, shown.height, len(names), U32 if is_integer else F32, alpha)
    metadata = _metadata(header, is_light and not is_integer, options)
    spec = with_metadata(spec, metadata._replace(extra_band=len(names) in (2, 4) and not alpha))
    place = Rect(stored.left - shown.left, stored.top - shown.top, stored.width, stored.height)
    yield Stored(decoded_once(spec, partial(_decode, data, names, place, spec, needed, options)))


def _window(corners: Sequence[Sequence[int]]) -> Rect:
    (left, top), (right, bottom) = (map(int, corner) for corner in corners)
    return Rect(left, top, right - left + 1, bottom - top + 1)


def _last_word(name: str) -> str:
    return name.rpartition(".")[2].upper()


def _type_of(data: bytes, name: str) -> int:
    """0 for integers. The library's list of channels leaves this out."""
    at = data.index(b"chlist\0") + 11
    while (end := data.index(b"\0", at)) > at and data[at:end] != name.encode():
        at = end + 17
    return data[end + 1]


def _picked(names: list[str], notice: Callable[[str], None]) -> list[str]:
    """The picture among the channels: the plain RGB or Y if there is one, or else a layer's."""
    if "RY" in names:
        raise ValueError("it stores luminance and chroma, which are not read; save it as RGB")
    layers: dict[str, dict[str, str]] = {"": {}}
    for name in names:
        layers.setdefault(name.rpartition(".")[0], {})[_last_word(name)] = name
    # Blender calls its finished picture Combined.
    ranked = sorted(layers, key=lambda layer: (layer != "", not layer.endswith("Combined")))
    for layer in map(layers.__getitem__, ranked):
        is_grey = "Y" in layer and "X" not in layer
        if wanted := "RGBA" if layer.keys() >= set("RGB") else "YA" if is_grey else "":
            picked = [layer[word] for word in wanted if word in layer]
            break
    else:
        picked = names[:4]
        if len(names) > 1:
            notice(f"its channels are read in the order {', '.join(picked)}")
    if others := [name for name in names if name not in picked]:
        more = f" and {len(others) - 6} more" if len(others) > 6 else ""
        notice(f"these channels are left out: {', '.join(others[:6])}{more}")
    return picked


def _metadata(header: dict[str, Any], is_light: bool, options: ReadOptions) -> Metadata:
    colour = light.described(header.get("chromaticities"), options.notice) if is_light else None
    words = {key: value for key, value in header.items() if isinstance(value, str) and value}
    density = header.get("xDensity", 0)
    return (colour or Metadata())._replace(
        comments=(words["comments"].encode(),) if "comments" in words else (),
        text=tuple(Text(key, value) for key, value in words.items() if key not in _STRUCTURAL),
        dpi=(density, density) if density > 0 else None,
    )


def _decode(
    data: bytes, names: list[str], place: Rect, spec: Spec, needed: int, options: ReadOptions
) -> NDArray:
    check_memory(needed + spec.bytes)
    file = _opened(data, separate_channels=True)
    # The library leaves out a part that it cannot decode.
    if not file.parts or file.parts[0].part_index != 0:
        raise ValueError(f"{CUT_SHORT}, or its pixels are damaged")
    pixels = np.zeros((spec.height, spec.width, spec.channels), spec.type.dtype)
    seen = place.intersection(spec.rect)
    if not seen.empty:
        own = Rect(seen.left - place.left, seen.top - place.top, seen.width, seen.height)
        for index, name in enumerate(names):
            pixels[..., index][seen.slices] = file.channels()[name].pixels[own.slices]
    if spec.alpha and spec.type.is_float:
        colour, alpha = pixels[..., :-1], pixels[..., -1:]
        np.divide(colour, alpha, out=colour, where=alpha > 0)
        if colour[alpha[..., 0] == 0].any():
            options.notice("it has light where alpha is 0, which becomes hidden colour")
    return pixels


class Writer(FormatWriter):
    seeks = True

    def add(self, frame: Frame) -> None:
        # As in PNG, a second or fourth channel that is not known to be a band is alpha.
        spec, notice = frame.spec._replace(alpha=frame.spec.channels in (2, 4)), self.options.notice
        frame = frame.changed(spec)
        check_room_for(spec.retyped(F32))
        header: dict[str, Any] = {"compression": OpenEXR.ZIP_COMPRESSION}
        if spec.type == U32:
            pixels = frame.pixels()
        else:
            pixels, primaries = light.linear(frame, notice)
            if primaries:
                header["chromaticities"] = tuple(primaries)
            if spec.alpha:
                pixels = np.dstack([pixels[..., :-1] * pixels[..., -1:], pixels[..., -1]])
        if spec.grid.dpi:
            header["xDensity"] = float(spec.grid.dpi[0])
        if spec.tags.comments:
            header["comments"] = b"\n".join(spec.tags.comments).decode(errors="replace")
        for keyword, text, *_ in spec.tags.text:
            if keyword in header or keyword in _RESERVED or len(keyword.encode()) > _LONGEST_NAME:
                notice(f"OpenEXR cannot hold the text {keyword!r}, so it is left out")
            else:
                header[keyword] = text
        names = ("Y", "YA", "RGB", "RGBA")[spec.channels - 1]
        planes = {name: np.ascontiguousarray(pixels[..., n]) for n, name in enumerate(names)}
        OpenEXR.File(header, planes).write(self.file)
