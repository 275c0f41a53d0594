"""Radiance HDR. imagecodecs codes the pixels; the header's lines are read and written here."""

from __future__ import annotations

import re
from collections.abc import Iterator

import imagecodecs

from clvision.core.frame import Frame
from clvision.core.image import F32, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import with_metadata
from clvision.io.formats import light
from clvision.io.formats.reader import Stored, check_pixels, decoded_once
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

_START = b"#?RADIANCE\n"
_FORMAT = b"FORMAT=32-bit_rle_rgbe\n"
_SIZE = re.compile(rb"\n\r?\n([-+][XY]) +(\d{1,10}) +([-+][XY]) +(\d{1,10})\s*?\n")
# The directions of rows and of columns, and EXIF's number for them.
_ORIENTATIONS = {
    b"-Y+X": 1,
    b"-Y-X": 2,
    b"+Y-X": 3,
    b"+Y+X": 4,
    b"+X-Y": 5,
    b"-X-Y": 6,
    b"-X+Y": 7,
    b"+X+Y": 8,
}
# A run of 127 pixels takes two bytes for each of four components.
_MAX_PIXELS_A_BYTE = 16
_BRIGHTEST = 1.6e38


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    if not (size := _SIZE.search(data)) or size[1] + size[3] not in _ORIENTATIONS:
        raise ValueError("its header does not state a size")
    header, height, width = data[: size.start()], int(size[2]), int(size[4])
    check_pixels(width, height, options.max_pixels)
    if width * height > _MAX_PIXELS_A_BYTE * len(data):
        raise ValueError(CUT_SHORT)
    if b"32-bit_rle_xyze" in header:
        raise ValueError("it holds XYZ colours, and only RGB is read")
    stated = re.search(rb"^PRIMARIES=((?:\s*-?[\d.]+){8})", header, re.MULTILINE)
    metadata = light.described(stated and list(map(float, stated[1].split())), options.notice)
    comments = tuple(re.findall(rb"^#(?!\?) ?(.+)", header, re.MULTILINE))
    spec = with_metadata(Spec(width, height, 3, F32), metadata._replace(comments=comments))

    def decode() -> NDArray:
        plain = _START + _FORMAT + b"\n-Y %d +X %d\n" % (height, width)
        return np.asarray(imagecodecs.rgbe_decode(plain + data[size.end() :]))

    yield Stored(decoded_once(spec, decode), _ORIENTATIONS[size[1] + size[3]])


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec.retyped(F32))
        pixels, primaries = light.linear(frame, self.options.notice)
        if not 0 <= pixels.min() <= pixels.max() <= _BRIGHTEST:
            self.options.notice("Radiance HDR has no negative or infinite values; they are clipped")
            pixels = np.nan_to_num(pixels).clip(0, _BRIGHTEST)
        comments = (line for text in frame.spec.tags.comments for line in text.splitlines())
        self.file.writelines([_START, *(b"# %s\n" % line for line in comments), _FORMAT])
        if primaries:
            self.file.write(b"PRIMARIES=%s\n" % b" ".join(b"%.5f" % value for value in primaries))
        self.file.write(b"\n-Y %d +X %d\n" % (frame.spec.height, frame.spec.width))
        # Run lengths make noise larger, for which the library leaves no room by itself.
        room = 8 * frame.spec.rect.pixels + 16 * frame.spec.height
        pixels = np.ascontiguousarray(pixels)
        self.file.write(imagecodecs.rgbe_encode(pixels, header=False, rle=True, out=room))
