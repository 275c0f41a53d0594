"""GIF in. Pillow decodes each picture's indices; they are laid together here, as browsers do it."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from PIL import Image

from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.region import Rect
from clvision.io.formats.animation import Animation, Layer, leaves_gaps
from clvision.io.formats.reader import Stored, check_canvas, check_pixels, decoded_once
from clvision.io.options import ReadOptions
from clvision.io.palette import as_rgba
from clvision.io.storage.source import CUT_SHORT, Source, check_memory

_PICTURE, _EXTENSION, _END = 0x2C, 0x21, 0x3B
_CONTROL, _COMMENT, _APPLICATION = 0xF9, 0xFE, 0xFF
# A code of 12 bits stands for at most 4096 pixels.
_MAX_LZW_GAIN = 2731
_MAX_COMMENTS = 1000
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
        rgba = as_rgba(rgb)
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


def _payload(blocks: bytes) -> bytes:
    parts, at = [], 0
    while blocks[at]:
        parts.append(blocks[at + 1 : at + 1 + blocks[at]])
        at += blocks[at] + 1
    return b"".join(parts)


def _with_extension(metadata: Metadata, label: int, blocks: bytes) -> Metadata:
    """What applications put in begins with a block of their name."""
    name, rest = blocks[1:12], blocks[12:]
    if label == _COMMENT:
        # Some programs repeat theirs with every frame.
        comments = dict.fromkeys((*metadata.comments[:_MAX_COMMENTS], _payload(blocks)))
        return metadata._replace(comments=tuple(comments))
    if label != _APPLICATION or blocks[0] != len(name):
        return metadata
    if name in (b"NETSCAPE2.0", b"ANIMEXTS1.0") and rest.startswith(b"\3\1"):
        repeats = int.from_bytes(rest[2:4], "little")
        return metadata._replace(loops=repeats and repeats + 1)
    if name == b"XMP DataXMP":  # not cut into blocks, but followed by a ramp that makes it seem so
        return metadata._replace(xmp=rest.partition(b"\1\xff\xfe")[0] or None)
    return metadata._replace(icc=_payload(rest)) if name == b"ICCRGBG1012" else metadata


def _pictures(data: bytes, notice: Callable[[str], None]) -> tuple[list[Picture], Metadata]:
    shared = _palette(data, 13, data[10])
    at, control, metadata = 13 + len(shared), b"", Metadata()
    pictures: list[Picture] = []
    while data[at : at + 1] != bytes([_END]):
        if at == len(data) and pictures and not control:
            notice("it has no trailer; its frames are whole, but later ones may be missing")
            break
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
            label, start, at = data[at + 1], at + 2, _blocks_end(data, at + 2)
            if label == _CONTROL:
                control = data[start + 1 : start + 5]
            else:
                metadata = _with_extension(metadata, label, data[start:at])
        elif data[at] == 0:
            at += 1
        else:
            raise ValueError("a block is damaged")
    return pictures, metadata


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    try:
        pictures, metadata = _pictures(data, options.notice)
    except (IndexError, struct.error):
        raise ValueError(CUT_SHORT) from None
    if not pictures:
        return
    for picture in pictures:
        check_pixels(picture.area.width, picture.area.height, options.max_pixels)
        if picture.area.pixels > _MAX_LZW_GAIN * len(picture.data):
            raise ValueError(f"{CUT_SHORT}: it has too little data for its size")
    # The first picture may be larger than the screen is said to be; later ones are cut to it.
    first, (width, height) = pictures[0], struct.unpack("<HH", data[6:10])
    spec = Spec(max(width, first.area.right), max(height, first.area.bottom), 3, U8)
    spec = spec._replace(from_palette=len(pictures) == 1)
    check_canvas(spec.width, spec.height, sum(picture.area.pixels for picture in pictures))
    if options.indexed:
        if len(pictures) > 1 or first.area != spec.rect:
            raise ValueError("--indexed does not work on an animation")
        entries = max(len(first.palette) // 3, (first.clear_index or 0) + 1)
        palette = first.entries()[:entries].tobytes()
        spec = with_metadata(spec, metadata._replace(palette=palette))
        indexed = spec._replace(channels=1, kind=Kind.INDEXED)
        yield Stored(decoded_once(indexed, first.indices), model="palette")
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
    for frame in Animation(spec, layers).frames(metadata):
        yield Stored(frame, model="palette")
