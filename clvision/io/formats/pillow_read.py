"""BMP and WebP in, through Pillow."""

from __future__ import annotations

import importlib
import io
import math
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from PIL import Image

from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io import formats
from clvision.io.formats import bmp
from clvision.io.metadata import exif
from clvision.io.metadata.resolution import INCH, from_per_metre
from clvision.io.options import ReadOptions
from clvision.io.storage.source import (
    CUT_SHORT,
    Source,
    Stored,
    check_canvas,
    check_memory,
    check_pixels,
    decoded_once,
)

_PLUGINS = {"BMP": "Bmp", "WebP": "WebP"}
_MODELS = {"P": "palette"}
_lifting = threading.Lock()


class Outline(NamedTuple):
    """What the container says, which Pillow tells only by decoding, or not at all."""

    durations: list[float | None]
    lossy: bool = False


class Unguarded:
    """Lifts Pillow's limit on pixels, which is global; --max-pixels takes its place."""

    users = 0
    limit: int | None = None

    def __enter__(self) -> None:
        with _lifting:
            if not Unguarded.users:
                Unguarded.limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            Unguarded.users += 1

    def __exit__(self, *exception: object) -> None:
        with _lifting:
            Unguarded.users -= 1
            if not Unguarded.users:
                Image.MAX_IMAGE_PIXELS = Unguarded.limit


def _size_at(data: bytes, at: int) -> tuple[int, int]:
    width, height = (int.from_bytes(data[n : n + 3], "little") + 1 for n in (at, at + 3))
    return width, height


def _webp_outline(data: bytes, most_pixels: int) -> Outline:
    end = 8 + int.from_bytes(data[4:8], "little")
    if end > len(data):
        raise ValueError(CUT_SHORT)
    durations: list[float | None] = []
    at, lossy, drawn = 12, False, 0
    width = height = 0
    while at + 8 <= end:
        kind, length = data[at : at + 4], int.from_bytes(data[at + 4 : at + 8], "little")
        lossy |= kind == b"VP8 "
        if kind == b"VP8X":
            width, height = _size_at(data, at + 12)
            check_pixels(width, height, most_pixels)
            check_memory(16 * width * height)
        if kind == b"ANMF":
            durations.append(int.from_bytes(data[at + 20 : at + 23], "little"))
            drawn += math.prod(_size_at(data, at + 14))
            length = 16  # its own chunks follow
        at += 8 + length + length % 2
    if durations:
        check_canvas(width, height, drawn)
    return Outline(durations or [None], lossy=lossy)


def opened(data: bytes, plugin: str) -> Any:
    opener = getattr(importlib.import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    with Unguarded():
        return opener(io.BytesIO(data))


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    format = formats.sniff(data[: formats.MAGIC_LENGTH])
    assert format
    outline = Outline([None], lossy=format.lossy)
    if format.name == "WebP":
        outline = _webp_outline(data, options.max_pixels)
    elif format.name == "BMP" and (masked := bmp.with_masks(data, options)):
        yield Stored(masked)
        return
    image = opened(data, _PLUGINS[format.name])
    check_pixels(image.width, image.height, options.max_pixels)

    spec, metadata = _spec(image, outline, options), _metadata(image)
    if format.name == "BMP":
        metadata = metadata._replace(icc=bmp.profile(data), png_colour=bmp.calibration(data))
    turn, model = exif.orientation(metadata.exif, metadata.xmp), _MODELS.get(image.mode)
    if spec.kind is Kind.INDEXED:
        metadata = metadata._replace(palette=_palette(image))
    decode = partial(_decode, image, spec, threading.Lock())
    for index, duration in enumerate(outline.durations):
        timed = with_metadata(spec, metadata._replace(duration=duration))
        frame = decoded_once(timed, partial(decode, index))
        yield Stored(frame, turn, outline.lossy, model)


def _spec(image: Any, outline: Outline, options: ReadOptions) -> Spec:
    if options.indexed and image.mode == "P":
        return Spec(image.width, image.height, 1, U8, kind=Kind.INDEXED)
    alpha = image.has_transparency_data
    grey = image.mode in ("1", "L") and not alpha and len(outline.durations) == 1
    channels = 1 if grey else 3 + alpha
    return Spec(image.width, image.height, channels, U8, alpha, from_palette=image.mode == "P")


def _metadata(image: Any) -> Metadata:
    info = image.info
    found = (info.get("exif") or b"").removeprefix(exif.PREFIX) or None
    dpi = from_per_metre(*(round(n / INCH) for n in info.get("dpi") or (0, 0)))
    return Metadata(
        icc=info.get("icc_profile") or None,
        exif=found,
        xmp=info.get("xmp") or None,
        dpi=dpi or exif.dpi(found),
        loops=info.get("loop"),
        bilevel=image.mode == "1",
    )


def _palette(image: Any) -> bytes:
    rgb = np.array(image.getpalette("RGB"), "uint8").reshape(-1, 3)
    entries = np.pad(rgb, ((0, 0), (0, 1)), constant_values=255)
    return entries.tobytes()


def _decode(image: Any, spec: Spec, lock: threading.Lock, index: int) -> NDArray:
    mode = "P" if spec.kind is Kind.INDEXED else {1: "L", 3: "RGB", 4: "RGBA"}[spec.channels]
    with lock, Unguarded():
        image.seek(index)
        if image.size != (spec.width, spec.height):
            raise ValueError("a frame lies outside the picture")
        return np.asarray(image if image.mode == mode else image.convert(mode))
