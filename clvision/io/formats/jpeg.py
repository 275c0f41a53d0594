"""JPEG. libjpeg-turbo codes the pixels; the segments around them are read and written here."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from functools import partial

import simplejpeg

from clvision.core.frame import Frame
from clvision.core.image import U8, U16, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import metadata_of, with_metadata
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.io.formats import colours, jpeg_blemishes, jpeg_copy, jpeg_metadata
from clvision.io.formats.jpeg_gpu import decode as gpu_decoder
from clvision.io.formats.jpeg_gpu import encode as gpu_encoder
from clvision.io.formats.jpeg_segments import (
    APP0,
    APP14,
    MARKER,
    Segments,
    frame_header,
    packed_segment,
    split_header,
)
from clvision.io.formats.reader import Stored, check_pixels, decoded_once, stated_maximum
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.metadata import exif
from clvision.io.options import STANDARD_STREAM, ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

_START, _END = b"\xff\xd8\xff", b"\xff\xd9"
_FOLLOWED = re.compile(rb"\xff\xd9[\0\s]*\xff\xd8\xff")


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    """Pictures back to back are frames, but for the previews and gain maps that cameras append."""
    is_stream = source.size is None or source.location.name == STANDARD_STREAM
    if not is_stream:
        start, data = source.position, source.rest()
        if not _FOLLOWED.search(data):
            yield _picture(data, split_header(data), options)
            return
        source.position = start
    first = None
    while True:
        data = _take_picture(source)
        segments = split_header(data)
        picture = _picture(data, segments, options)
        first = first or picture.frame.spec
        if not is_stream and picture.frame.spec.rect != first.rect:
            options.notice("a picture of another size follows the first, and is left out")
            return
        yield picture
        if appended := jpeg_metadata.appended_count(segments):
            if not is_stream:
                return
            while appended and _skip_to_picture(source):
                _take_picture(source)
                appended -= 1
                options.notice("a preview or map that is appended to a picture is left out")
        while source.peek(1) in (b"\0", b"\n", b"\r", b" "):
            source.skip(1)
        if source.peek(len(_START)) != _START:
            if is_stream and (rest := source.rest()):
                options.notice(
                    f"the {len(rest)} bytes after a picture are no JPEG, and are left out"
                )
            return


def _take_picture(source: Source) -> bytes:
    """Up to its end marker and no further, so that a live stream is not waited for."""
    parts = [source.read(2)]
    while True:
        ahead = source.buffered(2)
        if not (found := MARKER.search(ahead)):
            parts.append(source.read(max(len(ahead) - 1, 1)))
            continue
        parts.append(source.read(found.end()))
        if found[0] == _END:
            return b"".join(parts)
        if found[0] == _START[:2]:
            raise ValueError(CUT_SHORT)
        length = source.read(2)
        parts += length, source.read(max(int.from_bytes(length) - 2, 0))


def _skip_to_picture(source: Source) -> bool:
    """Whether there is another."""
    while len(ahead := source.buffered(len(_START))) >= len(_START):
        at = ahead.find(_START)
        source.skip(at if at >= 0 else len(ahead) - len(_START) + 1)
        if at >= 0:
            return True
    return False


def _picture(data: bytes, segments: Segments, options: ReadOptions) -> Stored:
    marker, header = frame_header(segments)
    if len(header) < 6:
        raise ValueError("it has no header")
    bits, height, width, components = struct.unpack(">BHHB", header[:6])
    check_pixels(width, height, options.max_pixels)
    if components not in (1, 3, 4):
        raise ValueError(f"it has {components} components")
    # Huffman coding takes at least a bit for each block.
    if data.rfind(_END, segments.scan) < 0 or (marker < 0xC8 and width * height > 512 * len(data)):
        raise ValueError(CUT_SHORT)
    if not segments.tidy:
        options.notice("stray bytes between its segments are passed over")
        data = (
            b"\xff\xd8"
            + b"".join(packed_segment(*s) for s in segments.found)
            + data[segments.scan :]
        )

    metadata = jpeg_metadata.read(segments, options.notice)
    turn = exif.orientation(metadata.exif, metadata.xmp)
    # Each component's second byte has its samples across and down.
    if components > 1 and len(set(header[7::3])) == 1:
        metadata = metadata._replace(full_chroma=True)
    spec = with_metadata(Spec(width, height, min(components, 3), U8), metadata)
    press = None
    if components == 4:
        press = colours.press_profile(metadata.icc, options.notice)
        spec = spec._replace(colour=colours.CONVERTED)
    if bits > 8:
        spec = spec._replace(type=U16, maximum=stated_maximum(bits))
    elif marker in (0xC0, 0xC1, 0xC2) and options.least_size and _can_be_reduced(data):
        spec = _drafted(spec, options, sideways=options.orient and turn in range(5, 9))
    is_drafted = (spec.width, spec.height) != (width, height)

    def decode() -> NDArray:
        pixels = _decode(data, spec, components, is_drafted, options)
        # Adobe's programs, which leave their mark, store inks inverted.
        adobe = components == 4 and bool(segments.starting(APP14, b"Adobe"))
        return colours.from_cmyk(pixels, adobe, press) if components == 4 else pixels

    def decode_on(run: Run) -> View | None:
        if not run.target.codes_jpeg:
            return None
        return gpu_decoder.decode(run, data, segments.found, segments.scan, spec)

    frame = decoded_once(spec, decode)
    frame.decode_on = decode_on if segments.tidy else None
    frame.jpeg = data, False
    return Stored(frame, turn, lossy=True, model="CMYK" if components == 4 else None, profile=press)


def _can_be_reduced(data: bytes) -> bool:
    """The decoder that takes an unusual subsampling gives only the full size."""
    try:
        simplejpeg.decode_jpeg_header(data, strict=False)
    except ValueError:
        return False
    except KeyError:
        pass  # 4:4:1, which it decodes but has no name for
    return True


def _drafted(spec: Spec, options: ReadOptions, sideways: bool) -> Spec:
    """At a half, a quarter or an eighth of the size, which the decoder gives for less work."""
    assert options.least_size
    least = options.least_size(spec.sized(spec.height, spec.width) if sideways else spec)
    for shrink in (8, 4, 2) if least else ():
        width, height = ceil_div(spec.width, shrink), ceil_div(spec.height, shrink)
        across, down = spec.width // shrink, spec.height // shrink
        if least and across >= least[sideways] and down >= least[not sideways]:
            drafted = spec.resampled(width, height, ((shrink - 1) / 2,) * 2, (shrink, shrink))
            overhang = -spec.width % shrink * 8 // shrink, -spec.height % shrink * 8 // shrink
            return drafted._replace(grid=drafted.grid._replace(overhang=overhang))
    return spec


def _decode(
    data: bytes, spec: Spec, components: int, is_drafted: bool, options: ReadOptions
) -> NDArray:
    space = {1: "GRAY", 3: "RGB", 4: "CMYK"}[components]
    size = {"min_width": spec.width, "min_height": spec.height} if is_drafted else {}
    try:
        if spec.type == U8:
            # Otherwise libjpeg paints what is missing grey, and carries on.
            return np.asarray(simplejpeg.decode_jpeg(data, space, strict=True, **size))
    except ValueError as error:
        if blemish := jpeg_blemishes.described(data, str(error)):
            lenient = partial(simplejpeg.decode_jpeg, colorspace=space, strict=False, **size)
            pixels = jpeg_blemishes.decoded_whole(data, lenient)
            options.notice(blemish)
            return pixels
        if "subsampling" not in str(error) or size:
            raise
    import imagecodecs

    return np.asarray(
        imagecodecs.jpeg8_decode(data, outcolorspace=space.replace("GRAY", "GRAYSCALE"))
    )


def space_and_sampling(spec: Spec, quality: int) -> tuple[str, str]:
    """For grey or RGB, in simplejpeg's words."""
    if spec.channels == 1:
        return "GRAY", "Gray"
    return "RGB", "444" if quality > 95 or spec.tags.full_chroma else "420"


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        data, spec = jpeg_copy.copied(frame, self.options) or (self._compressed(frame), frame.spec)
        own_header = 4 + int.from_bytes(data[4:6]) if data[3] == APP0 else 2
        self.file.write(data[:2])
        segments = jpeg_metadata.written(metadata_of(spec), self.options.notice)
        self.file.writelines(packed_segment(*segment) for segment in segments)
        self.file.write(memoryview(data)[own_header:])

    def _compressed(self, frame: Frame) -> bytes:
        options = self.options
        quality = options.quality or 95
        if frame.spec.channels == 4:
            return self._inks(frame, quality)
        space, sampling = space_and_sampling(frame.spec, quality)
        if options.progressive or options.preset or options.max_bytes:
            from clvision.io.formats import jpeg_small

            return jpeg_small.encode(frame.pixels(), quality, sampling, options)
        data = gpu_encoder.encode(*frame.resident, quality, sampling) if frame.resident else None
        if data is None:
            pixels = np.ascontiguousarray(frame.pixels())
            data = simplejpeg.encode_jpeg(pixels, quality, space, sampling)
        return data

    def _inks(self, frame: Frame, quality: int) -> bytes:
        """Inverted, as Adobe's mark says, which the encoder adds."""
        if self.options.progressive:
            self.options.notice("a CMYK JPEG is not made progressive")
        paper = np.ascontiguousarray(~frame.pixels())
        return bytes(simplejpeg.encode_jpeg(paper, quality, "CMYK", "444"))
