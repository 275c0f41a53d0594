"""JPEG 2000. OpenJPEG codes the pixels; the boxes around them are read and written here."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator

import imagecodecs

from clvision.core.frame import Frame
from clvision.core.image import S16, S32, U8, U16, U32, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io import formats, machine
from clvision.io.formats import colours
from clvision.io.formats.reader import Stored, check_pixels, decoded_once, stated_maximum
from clvision.io.formats.writer import FormatWriter, check_room_for, squeezed
from clvision.io.metadata import exif
from clvision.io.metadata.resolution import from_per_metre, to_per_metre
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source, check_memory

_SIGNATURE, _CODESTREAM = b"\0\0\0\x0cjP  \r\n\x87\n", b"\xff\x4f\xff\x51"
_UUIDS = {
    "exif": b"JpgTiffExif->JP2",
    "xmp": bytes.fromhex("be7acfcb97a942e89c71999491e3afac"),
    "iptc": bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38"),
}
_GEOTIFF = bytes.fromhex("b14bf8bd083d4b43a5ae8cd7d5a6ce03")
_CMYK, _SRGB, _GREY, _YCBCR = 12, 16, 17, 18
_OPACITY, _PREMULTIPLIED = 1, 2
_CODING_STYLE, _START_OF_TILE = b"\xff\x52", b"\xff\x90"


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Those at the top, and those inside the header's boxes."""
    at = 0
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        start = at + (16 if length == 1 else 8)
        length = int.from_bytes(data[at + 8 : start]) if length == 1 else length or len(data) - at
        if not start <= at + length <= len(data):
            raise ValueError(CUT_SHORT)
        if kind in (b"jp2h", b"res "):
            yield from _boxes(data[start : at + length])
        else:
            yield kind, data[start : at + length]
        at += length


def _box(kind: bytes, *parts: bytes) -> bytes:
    return (8 + sum(map(len, parts))).to_bytes(4) + kind + b"".join(parts)


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    listed = list(_boxes(memoryview(data))) if data.startswith(_SIGNATURE) else []
    boxes = dict(reversed(listed))
    stream = boxes.get(b"jp2c", memoryview(b"" if listed else data))
    if stream[:4] != _CODESTREAM or len(stream) < 45:
        raise ValueError(CUT_SHORT)
    right, bottom, left, top, count = struct.unpack_from(">4I16xH", stream, 8)
    check_pixels(right - left, bottom - top, options.max_pixels)
    depths = bytes(stream[42 : 42 + 3 * count : 3])
    if b"pclr" in boxes:
        depths = bytes(boxes[b"pclr"][3 : 3 + boxes[b"pclr"][2]])
    if len(set(depths)) != 1:
        raise ValueError("its channels differ in their number of bits")
    is_signed, bits = depths[0] >> 7, (depths[0] & 0x7F) + 1

    colour = boxes.get(b"colr", memoryview(b"\0"))
    space = int.from_bytes(colour[3:7]) if colour[0] == 1 else None
    metadata = _metadata(listed)._replace(bilevel=bits == 1)
    if colour[0] in (2, 3):
        metadata = metadata._replace(icc=bytes(colour[3:]))
    if space not in (None, _CMYK, _SRGB, _GREY, _YCBCR):
        options.notice(f"its colour space, number {space}, is not known; the values are as stored")
    is_cmyk = space == _CMYK or (metadata.icc or b"")[16:20] == b"CMYK"
    if is_cmyk and (len(depths) < 4 or is_signed or bits not in (8, 16)):
        raise ValueError("its CMYK is not four channels of 8 or 16 bits")
    profile = colours.press_profile(metadata.icc, options.notice) if is_cmyk else None
    roles = [role for _, role, _ in struct.iter_unpack(">3H", boxes.get(b"cdef", b"  ")[2:])]
    channels = len(depths) - is_cmyk
    # A bare codestream cannot say which channel is alpha.
    alpha = bool({_OPACITY, _PREMULTIPLIED} & set(roles)) if listed else channels in (2, 4)
    types = (S16, S16, S32) if is_signed else (U8, U16, U32)
    type = types[0 if bits <= 8 else 1 if bits <= 16 else 2]
    spec = Spec(right - left, bottom - top, channels, type, alpha and channels > 1)
    if type == U16:
        spec = spec._replace(maximum=stated_maximum(bits))
    spec = with_metadata(spec, metadata._replace(extra_band=channels in (2, 4) and not alpha))
    if is_cmyk:
        spec = spec._replace(colour=colours.CONVERTED)

    def decode() -> NDArray:
        pixels = _decode(
            _without_profile(data, colour) if metadata.icc else data, spec, bits, options
        )
        pixels = colours.from_cmyk(pixels, profile=profile) if is_cmyk else pixels
        return colours.unpremultiplied(pixels, spec.white) if _PREMULTIPLIED in roles else pixels

    model = "palette" if b"pclr" in boxes else "CMYK" if is_cmyk else None
    frame, turn = decoded_once(spec, decode), exif.orientation(metadata.exif, metadata.xmp)
    yield Stored(frame, turn, _is_lossy(stream), model, profile)


def _without_profile(data: bytes, colour: memoryview) -> bytes:
    """With an unknown named space in its place, since the decoder would apply the profile."""
    box = b"colr" + colour
    return data.replace(box, b"colr\1".ljust(len(box), b"\0"), 1)


def _is_lossy(stream: memoryview) -> bool:
    """Whether it uses the wavelet that cannot be undone exactly."""
    at = 2
    while (marker := stream[at : at + 2]) and marker != _START_OF_TILE:
        if marker == _CODING_STYLE:
            return stream[at + 13] == 0
        at += 2 + int.from_bytes(stream[at + 2 : at + 4])
    raise ValueError("its header is damaged or cut short")


def _metadata(boxes: list[tuple[bytes, memoryview]]) -> Metadata:
    private = {bytes(body[:16]): body[16:] for kind, body in boxes if kind == b"uuid"}
    found = {name: bytes(private.get(uuid, b"")) for name, uuid in _UUIDS.items()}
    tags, named = found["exif"].removeprefix(exif.PREFIX) or None, dict(boxes)
    dpi = None
    if len(resolution := named.get(b"resc") or named.get(b"resd") or b"") == 10:
        down, per_down, across, per_across, down_power, across_power = struct.unpack(
            ">4H2b", resolution
        )
        if per_across and per_down:
            dpi = from_per_metre(
                round(across / per_across * 10**across_power),
                round(down / per_down * 10**down_power),
            )
    left_out = ["the georeferencing"] if _GEOTIFF in private else []
    if b"xml " in named or b"asoc" in named:
        left_out.append("the XML metadata")
    return Metadata(
        exif=tags,
        xmp=found["xmp"] or None,
        iptc=found["iptc"] or None,
        dpi=dpi or exif.dpi(tags),
        left_out=tuple(left_out),
    )


def _decode(data: bytes, spec: Spec, bits: int, options: ReadOptions) -> NDArray:
    # OpenJPEG holds every sample in 32 bits.
    check_memory(4 * spec.rect.pixels * spec.channels + spec.bytes)
    threads = options.threads or machine.cores()
    pixels = np.atleast_3d(imagecodecs.jpeg2k_decode(data, planar=False, numthreads=threads))
    if bits < 8 and spec.type == U8:
        return colours.rescaled(pixels, 2**bits - 1, "uint8")
    return pixels.astype(spec.type.dtype, copy=False)


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        spec, quality = frame.spec, self.options.quality
        check_room_for(spec.retyped(U32))
        pixels = np.ascontiguousarray(squeezed(frame.pixels()))
        bits = 8 * spec.type.size
        if spec.type == U16 and spec.maximum:
            bits = max(spec.maximum.bit_length(), 9)
            if spec.maximum != (white := 2**bits - 1):
                self.options.notice(f"values 0 to {spec.maximum} are scaled to 0 to {white}")
            if pixels.max() > spec.maximum:
                self.options.notice(f"values above the stated maximum, {spec.maximum}, are clipped")
            pixels = colours.rescaled(pixels, spec.maximum, "uint16", white)
        # The library aims at a signal-to-noise ratio, here about JPEG's at the same quality.
        stream = imagecodecs.jpeg2k_encode(
            pixels,
            24 + quality // 4 if quality else None,
            reversible=not quality,
            codecformat="j2k",
            planar=False,
            bitspersample=bits,
            numthreads=self.options.threads or machine.cores(),
        )
        if self.format is formats.JPEG_2000:
            self.file.writelines(_header_boxes(frame, bits))
            # A last box need not state its length, which may pass 32 bits.
            self.file.write((8 + len(stream) if len(stream) < 1 << 31 else 0).to_bytes(4) + b"jp2c")
        self.file.write(stream)


def _header_boxes(frame: Frame, bits: int) -> Iterator[bytes]:
    spec, metadata = frame.spec, frame.metadata
    depth = bits - 1 + 0x80 * spec.type.is_signed
    shades = 3 if spec.channels >= 3 else 1
    size = struct.pack(">IIHBBBB", spec.height, spec.width, spec.channels, depth, 7, 0, 0)
    named = b"\1\0\0" + (_SRGB if shades == 3 else _GREY).to_bytes(4)
    header = [
        _box(b"ihdr", size),
        _box(b"colr", b"\2\0\0" + metadata.icc if metadata.icc else named),
    ]
    if spec.channels > shades and (spec.alpha or not spec.tags.extra_band):
        roles = [*((n, 0, n + 1) for n in range(shades)), (shades, _OPACITY, 0)]
        packed = (struct.pack(">3H", *role) for role in roles)
        header.append(_box(b"cdef", spec.channels.to_bytes(2), *packed))
    if metadata.dpi:
        across, down = map(to_per_metre, metadata.dpi)
        power = max(math.ceil(math.log10(max(across, down) / 0xFFFF)), 0)
        across, down = (max(round(value / 10**power), 1) for value in (across, down))
        resolution = struct.pack(">4H2b", down, 1, across, 1, power, power)
        header.append(_box(b"res ", _box(b"resc", resolution)))
    yield from (_SIGNATURE, _box(b"ftyp", b"jp2 ", bytes(4), b"jp2 "), _box(b"jp2h", *header))
    for name, uuid in _UUIDS.items():
        if body := getattr(metadata, name):
            yield _box(b"uuid", uuid, body)
