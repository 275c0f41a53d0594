"""GIF in. Pillow decodes each picture's indices; they are laid together here, as browsers do it."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata
from clvision.core.region import Rect
from clvision.io.formats.animation import Animation, Layer, leaves_gaps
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

_PICTURE, _EXTENSION, _END, _CONTROL = 0x2C, 0x21, 0x3B, 0xF9
# A code of 12 bits stands for at most 4096 pixels.
_MOST_LZW_GAIN = 2731
_GREYS = bytes(level for level in range(256) for _ in range(3))


class Picture(NamedTuple):
    area: Rect
    palette: bytes
    interlaced: bool
    code_size: int
    data: bytes
    clear_index: int | None
    disposal: int
    duration: float | None

    def indices(self) -> NDArray:
        size = self.area.width, self.area.height
        check_memory(8 * size[0] * size[1])
        return np.asarray(
            Image.frombytes("P", size, self.data, "gif", self.code_size, self.interlaced, -1)
        )

    def entries(self) -> NDArray:
        rgb = np.frombuffer(self.palette.ljust(768, b"\0"), "uint8").reshape(256, 3)
        rgba = np.pad(rgb, ((0, 0), (0, 1)), constant_values=255)
        if self.clear_index is not None:
            rgba[self.clear_index, 3] = 0
        return rgba

    def colours(self) -> NDArray:
        return np.asarray(self.entries()[self.indices()])


def _blocks_end(data: bytes, at: int) -> int:
    while data[at]:
        at += data[at] + 1
    return at + 1


def _palette(data: bytes, at: int, flags: int) -> bytes:
    return data[at : at + (6 << (flags & 7))] if flags & 0x80 else b""


def _pictures(data: bytes) -> tuple[list[Picture], int | None]:
    """The pictures, and how often they repeat."""
    shared = _palette(data, 13, data[10])
    at, control, loops, pictures = 13 + len(shared), b"", None, []
    while data[at] != _END:
        if data[at] == _PICTURE:
            *area, flags = struct.unpack("<4HB", data[at + 1 : at + 10])
            own = _palette(data, at + 10, flags)
            start = at + 10 + len(own)
            at = _blocks_end(data, start + 1)
            how, delay, clear = struct.unpack("<BHB", control or bytes(4))
            coding = bool(flags & 0x40), data[start], data[start + 1 : at]
            timing = how >> 2 & 7, 10 * delay if control else None
            palette = own or shared or _GREYS
            pictures.append(
                Picture(Rect(*area), palette, *coding, clear if how & 1 else None, *timing)
            )
            control = b""
        elif data[at] == _EXTENSION:
            if data[at + 1] == _CONTROL:
                control = data[at + 3 : at + 7]
            elif data[at + 3 : at + 16] == b"NETSCAPE2.0\3\1":
                loops = int.from_bytes(data[at + 16 : at + 18], "little")
            at = _blocks_end(data, at + 2)
        elif data[at] == 0:
            at += 1
        else:
            raise ValueError("a block is damaged")
    return pictures, loops


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    try:
        pictures, loops = _pictures(data)
    except (IndexError, struct.error):
        raise ValueError(CUT_SHORT) from None
    if not pictures:
        return
    for picture in pictures:
        check_pixels(picture.area.width, picture.area.height, options.max_pixels)
        if picture.area.pixels > _MOST_LZW_GAIN * len(picture.data):
            raise ValueError(f"{CUT_SHORT}: it has too little data for its size")
    # The first picture may be larger than the screen is said to be; later ones are cut to it.
    first, (width, height) = pictures[0], struct.unpack("<HH", data[6:10])
    spec = Spec(max(width, first.area.right), max(height, first.area.bottom), 3, U8)
    check_canvas(spec.width, spec.height, sum(picture.area.pixels for picture in pictures))
    if options.indexed:
        if len(pictures) > 1 or first.area != spec.rect:
            raise ValueError("--indexed does not work on an animation")
        entries = max(len(first.palette) // 3, (first.clear_index or 0) + 1)
        palette = first.entries()[:entries].tobytes()
        yield Stored(
            decoded_once(
                spec._replace(channels=1, kind=Kind.INDEXED, palette=palette), first.indices
            )
        )
        return
    layers = [
        Layer(p.area, p.colours, p.duration, True, p.disposal == 2, p.disposal == 3)
        for p in pictures
    ]
    # A picture with a transparent entry covers nothing for certain.
    covering = [
        layer if picture.clear_index is None else layer._replace(area=Rect(0, 0, 0, 0))
        for layer, picture in zip(layers, pictures, strict=True)
    ]
    if leaves_gaps(covering, spec.rect):
        spec = spec._replace(channels=4, alpha=True)
    yield from map(Stored, Animation(spec, layers).frames(Metadata(loops=loops)))
