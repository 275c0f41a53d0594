"""Truevision TGA, through Pillow."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from clvision.core.frame import Frame
from clvision.core.image import U8, Kind, Spec
from clvision.core.metadata import Metadata, with_metadata
from clvision.io.formats import pillow
from clvision.io.formats.reader import Stored, decoded_once
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

_LONGEST_RUN, _LONGEST_COMMENT = 128, 255
_DEPTH, _DESCRIPTOR, _ALPHA_BITS = 16, 17, 0x0F


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    image = pillow.opened(data, "Tga", options)
    if image.width * image.height > _LONGEST_RUN * len(data):
        raise ValueError(CUT_SHORT)
    comment = image.info.get("id_section", b"").rstrip(b"\0")
    metadata = Metadata(bilevel=image.mode == "1", comments=(comment,) if comment else ())
    has_palette = image.mode == "P"
    if has_palette and options.indexed:
        spec = Spec(image.width, image.height, 1, U8, kind=Kind.INDEXED)
        metadata = metadata._replace(palette=bytes(image.getpalette("RGBA")))
    else:
        alpha = _has_alpha(image, data)
        channels = 1 if image.mode in ("1", "L", "LA") else 3
        spec = Spec(image.width, image.height, channels + alpha, U8, alpha)
    frame = decoded_once(with_metadata(spec, metadata), partial(pillow.decoded, image, spec))
    yield Stored(frame, model="palette" if has_palette else None)


def _has_alpha(image: Any, data: bytes) -> bool:
    """Many programs fill the spare bits of a pixel with zeros, and some hide alpha there."""
    if image.mode == "P":
        return bool(image.palette.mode == "RGBA")
    if image.mode != "RGBA" or (data[_DEPTH] == 32 and data[_DESCRIPTOR] & _ALPHA_BITS):
        return image.mode in ("LA", "RGBA")
    with pillow.Unguarded():
        least, most = image.getchannel("A").getextrema()
    return bool(least != most)


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        comment = b"\n".join(frame.spec.tags.comments)
        if len(comment) > _LONGEST_COMMENT:
            self.options.notice("the comment is too long for TGA, and is left out")
            comment = b""
        self.file.write(pillow.encoded(frame.pixels(), self.format, id_section=comment))
