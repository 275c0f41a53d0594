"""PNG and APNG in. Chunks are checked here, and libpng decodes the pixels."""

from __future__ import annotations

import logging
import struct
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import imagecodecs

from clvision.core.colour_spaces import LIGHT_LEVELS
from clvision.core.image import U8, U16, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.region import Rect
from clvision.io.formats import png_rows
from clvision.io.formats.animation import Animation, Layer, leaves_gaps
from clvision.io.formats.png_chunks import (
    COLOUR_CHUNKS,
    SIGNATURE,
    chunk,
    data_of,
    joined_data,
    read_chunks,
)
from clvision.io.formats.reader import Stored, check_canvas, check_pixels, decoded_once
from clvision.io.metadata import exif, png_text
from clvision.io.metadata.resolution import from_per_metre
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

GREY, PALETTE = 0, 3
# Each colour type's samples a pixel, and bit depths.
_COLOUR_TYPES = {
    GREY: (1, (1, 2, 4, 8, 16)),
    2: (3, (8, 16)),
    PALETTE: (1, (1, 2, 4, 8)),
    4: (2, (8, 16)),
    6: (4, (8, 16)),
}
_MAX_DEFLATE_GAIN = 1032
# Chunks that a reader may skip by their name, but without which the picture would be another.
_NEEDED = (b"tRNS", b"acTL", b"fcTL", b"fdAT")
# Drafts of the standard spelt them with a small last letter.
_LIGHT_LEVELS = {b"cLLI", b"mDCV", b"cLLi", b"mDCv"}
_LIBPNG_SIDE = 1_000_000

# libpng's remarks would otherwise be printed; what matters among them is raised.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


class Header(NamedTuple):
    width: int
    height: int
    depth: int
    colour_type: int
    compression: int
    filtering: int
    interlace: int


class Part(NamedTuple):
    """A picture's fcTL chunk, if it is a frame of an animation, and its IDAT chunks."""

    control: bytes | None
    data: list[memoryview]


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    for _ in source.pictures(SIGNATURE):
        source.skip(len(SIGNATURE))
        yield from Png(source, options).frames()


def _is_near(kind: bytes, name: bytes) -> bool:
    return sum(a != b for a, b in zip(kind, name, strict=True)) <= 1


class Png:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        chunks = read_chunks(source)
        kind, framed = next(chunks, (b"", memoryview(b"")))
        if kind != b"IHDR" or len(data := data_of(framed)) != 13:
            raise ValueError("it has no header")
        self.header = header = Header(*struct.unpack(">IIBBBBB", data))
        if header.depth not in _COLOUR_TYPES.get(header.colour_type, (0, ()))[1]:
            raise ValueError(f"there is no colour type {header.colour_type} of {header.depth} bits")
        check_pixels(header.width, header.height, options.max_pixels)
        self.indexed = options.indexed and header.colour_type == PALETTE
        self.other: dict[bytes, bytes] = {}
        self.texts: list[tuple[bytes, bytes]] = []
        self.notice = options.notice
        self.parts = [Part(None, [])]
        for kind, framed in chunks:
            if kind == b"IDAT":
                self.parts[-1].data.append(framed)  # checked when it is decoded
                continue
            try:
                data = data_of(framed)
            except ValueError as error:
                # A name that is one letter from a needed one may well have been that.
                if kind[:1].isupper() or any(_is_near(kind, name) for name in _NEEDED):
                    raise
                self.notice(f"{error}, and is left out")
                continue
            if kind == b"fdAT":
                if b"acTL" in self.other:
                    self.parts[-1].data.append(memoryview(b"".join(chunk(b"IDAT", data[4:]))))
            elif kind == b"fcTL":
                if b"acTL" in self.other:
                    self.parts.append(Part(bytes(data), []))
            elif kind[:1].isupper() and kind != b"PLTE":
                raise ValueError(
                    f"it has an unknown {kind.decode()} chunk that it cannot do without"
                )
            elif kind in png_text.KINDS:
                self.texts.append((kind, bytes(data)))
            else:
                self.other.setdefault(kind, bytes(data))

    def frames(self) -> Iterator[Stored]:
        spec, metadata = self.spec(), self.metadata()
        turn = exif.orientation(metadata.exif, metadata.xmp)
        model = "palette" if self.header.colour_type == PALETTE else None
        if len(self.parts) == 1:
            data = self.checked(self.parts[0].data, spec.width, spec.height)
            spec = with_metadata(spec, metadata)
            frame = decoded_once(spec, lambda: self.decode(data, spec.width, spec.height))
            if self.is_plain() and not self.header.interlace:
                frame.decode_on = partial(png_rows.decoded_on, data=data, image=spec)
            yield Stored(frame, turn, model=model)
            return
        count, loops = struct.unpack(">II", self.other[b"acTL"])
        if count != len(self.parts) - 1:
            raise ValueError(f"it has {len(self.parts) - 1} of its {count} frames")
        if self.indexed:
            raise ValueError("--indexed does not work on an animation")
        layers = [self.layer(part, spec) for part in self.parts[1:]]
        check_canvas(spec.width, spec.height, sum(layer.area.pixels for layer in layers))
        if not spec.alpha and leaves_gaps(layers, spec.rect):
            spec = spec._replace(channels=spec.channels + 1, alpha=True)
        for frame in Animation(spec, layers).frames(metadata._replace(loops=loops)):
            yield Stored(frame, turn, model=model)

    def layer(self, part: Part, spec: Spec) -> Layer:
        fields = struct.unpack(">4x4IHHBB", part.control or b"")
        width, height, left, top, delay, unit, disposal, blends = fields
        area = Rect(left, top, width, height)
        if area.empty or not spec.rect.contains(area):
            raise ValueError("a frame lies outside the picture")
        decode = partial(self.decode, self.checked(part.data, width, height), width, height)
        return Layer(
            area, decode, 1000 * delay / (unit or 100), blends, disposal == 1, disposal == 2
        )

    def spec(self) -> Spec:
        width, height, depth, colour_type = self.header[:4]
        if colour_type == PALETTE and b"PLTE" not in self.other:
            raise ValueError("it has no palette")
        if self.indexed:
            return Spec(width, height, 1, U8, kind=Kind.INDEXED)
        channels = 3 if colour_type == PALETTE else _COLOUR_TYPES[colour_type][0]
        channels += bool(self.transparency())
        spec = Spec(width, height, channels, U16 if depth == 16 else U8, channels in (2, 4))
        return spec._replace(from_palette=colour_type == PALETTE and b"acTL" not in self.other)

    def transparency(self) -> bytes:
        """The tRNS chunk, if it is valid for the colour type."""
        data, colour_type = self.other.get(b"tRNS", b""), self.header.colour_type
        if colour_type == PALETTE:
            return data[: len(self.other[b"PLTE"]) // 3]
        return data if len(data) == {GREY: 2, 2: 6}.get(colour_type) else b""

    def metadata(self) -> Metadata:
        other, icc, dpi, palette = self.other, None, None, None
        if b"iCCP" in other:
            try:
                icc = png_text.inflated(other[b"iCCP"].partition(b"\0")[2][1:])
            except ValueError as error:
                self.notice(f"its colour profile is {error}, and is left out")
        if len(other.get(b"pHYs", b"")) == 9:
            *per_metre, unit = struct.unpack(">IIB", other[b"pHYs"])
            dpi = from_per_metre(*per_metre) if unit == 1 else None
        if self.indexed:
            rgb, alpha = other[b"PLTE"], self.transparency().ljust(256, b"\xff")
            palette = b"".join(
                rgb[3 * n : 3 * n + 3] + alpha[n : n + 1] for n in range(len(rgb) // 3)
            )
        metadata = Metadata(
            icc=icc,
            exif=other.get(b"eXIf", b"").removeprefix(exif.PREFIX) or None,
            dpi=dpi,
            palette=palette,
            bilevel=self.header.depth == 1 and self.header.colour_type == GREY,
            png_colour=tuple((kind, other[kind]) for kind in COLOUR_CHUNKS if kind in other),
            left_out=() if _LIGHT_LEVELS.isdisjoint(other) else (LIGHT_LEVELS,),
        )
        return png_text.with_text(metadata, self.texts, self.notice) if self.texts else metadata

    def checked(self, data: list[memoryview], width: int, height: int) -> list[memoryview]:
        bits = width * height * self.header.depth * _COLOUR_TYPES[self.header.colour_type][0]
        if not data or bits // 8 > _MAX_DEFLATE_GAIN * sum(map(len, data)):
            raise ValueError(f"{CUT_SHORT}: it has too little data for {width}x{height} pixels")
        return data

    def is_plain(self) -> bool:
        """Whether its rows, unfiltered, are the pixels."""
        return (
            self.header.depth == 8
            and self.header.colour_type != PALETTE
            and not self.transparency()
        )

    def decode(self, data: list[memoryview], width: int, height: int) -> NDArray:
        header = self.header._replace(width=width, height=height)
        samples = _COLOUR_TYPES[header.colour_type][0]
        row_bytes = (width * samples * header.depth + 7) // 8
        if max(width, height) > _LIBPNG_SIDE and not header.interlace:
            return self.decode_in_parts(data, header, row_bytes, samples * header.depth)
        rows = None if header.interlace else png_rows.inflated(data, height, row_bytes)
        if rows is not None and self.is_plain() and png_rows.all_differences(rows):
            return png_rows.summed(rows, samples)
        if rows is not None:
            return self.by_libpng(header, chunk(b"IDAT", png_rows.stored(rows)))
        # libpng heeds the stream's checksum only if it comes in one chunk with the last row.
        return self.by_libpng(header, [*data[:-3], *chunk(b"IDAT", joined_data(data[-3:]))])

    def decode_in_parts(
        self, data: list[memoryview], header: Header, row_bytes: int, bits: int
    ) -> NDArray:
        """For a side that is longer than libpng takes. `bits` are those of a pixel."""
        rows = png_rows.unfiltered(data, header.height, row_bytes, max(bits // 8, 1))

        def part(left: int, top: int) -> NDArray:
            width = min(_LIBPNG_SIDE, header.width - left)
            own = rows[top : top + _LIBPNG_SIDE, left * bits // 8 :][:, : (width * bits + 7) // 8]
            stream = png_rows.stored(np.pad(own, ((0, 0), (1, 0))))
            return self.by_libpng(
                header._replace(width=width, height=len(own)), chunk(b"IDAT", stream)
            )

        lefts, tops = (range(0, side, _LIBPNG_SIDE) for side in (header.width, header.height))
        return np.vstack([np.hstack([part(left, top) for left in lefts]) for top in tops])

    def by_libpng(self, header: Header, data: list[bytes | memoryview]) -> NDArray:
        """From a PNG of the pixels alone, so that libpng applies nothing else."""
        pieces: list[bytes | memoryview] = []
        if self.indexed:
            header = header._replace(colour_type=GREY)
        elif header.colour_type == PALETTE:
            pieces += chunk(b"PLTE", self.other[b"PLTE"])
        if not self.indexed and self.transparency():
            pieces += chunk(b"tRNS", self.transparency())
        start = [SIGNATURE, *chunk(b"IHDR", struct.pack(">IIBBBBB", *header))]
        pixels = imagecodecs.png_decode(b"".join([*start, *pieces, *data, *chunk(b"IEND")]))
        if self.indexed and header.depth < 8:
            pixels //= 255 // (2**header.depth - 1)
        return np.atleast_3d(pixels)
