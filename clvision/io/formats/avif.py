"""AVIF in 8, 10 and 12 bits, with its profile or code points, its metadata and its timing."""

from __future__ import annotations

import ctypes
import threading
import weakref
from collections.abc import Iterator
from ctypes import byref
from functools import partial
from typing import Any

from clvision.core import colour_spaces
from clvision.core.frame import Frame
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.region import Rect
from clvision.io import machine
from clvision.io.formats import libavif
from clvision.io.formats.animation_write import AnimationWriter
from clvision.io.formats.libavif import check
from clvision.io.formats.reader import Stored, check_pixels, decoded_once, stated_maximum
from clvision.io.metadata import exif
from clvision.io.options import ReadOptions
from clvision.io.storage.source import Source

# EXIF's orientation by quarter turns to the left; then unmirrored, upside down, or left for right.
_ORIENTATIONS = ((1, 4, 2), (8, 5, 7), (3, 2, 4), (6, 7, 5))
_ALPHA_SIZE_REQUIRED, _SINGLE_IMAGE, _FULL_RANGE = 4, 2, 1
_BT601_MATRIX, _BT2020_MATRIX, _BT2020 = 6, 9, 9
_MASTERING = b"\0\0\0\x20mdcv"


def _bytes(block: Any) -> bytes | None:
    return ctypes.string_at(block.data, block.size) if block.size else None


def _rgb(library: Any, image: Any, pixels: NDArray) -> Any:
    rgb = libavif.RgbImage()
    library.avifRGBImageSetDefaults(byref(rgb), byref(image))
    rgb.layout, rgb.pixels = libavif.LAYOUTS[pixels.shape[2]], pixels.ctypes.data
    rgb.row_bytes = pixels[0].nbytes
    return rgb


class _File:
    def __init__(self, data: bytes, threads: int) -> None:
        self._library = library = libavif.loaded()
        self._data, self._lock = data, threading.Lock()
        self._handle = handle = library.avifDecoderCreate()
        weakref.finalize(self, library.avifDecoderDestroy, handle)
        self.decoder = libavif.Decoder.from_address(handle)
        # Files from older encoders break the other strict rules, and browsers show them.
        self.decoder.threads, self.decoder.strictness = threads, _ALPHA_SIZE_REQUIRED
        self.decoder.most_side = 0
        check(library.avifDecoderSetIOMemory(handle, data, len(data)))
        check(library.avifDecoderParse(handle))
        self.image = self.decoder.image.contents
        self._size = self.image.height, self.image.width, self.image.depth
        self.area = self._area()

    def _area(self) -> Rect:
        image, crop, remarks = self.image, (ctypes.c_uint32 * 4)(), ctypes.create_string_buffer(256)
        is_cropped = image.transforms & libavif.CROPS and (
            self._library.avifCropRectFromCleanApertureBox(
                crop, image.aperture, image.width, image.height, remarks
            )
        )
        return Rect(*crop) if is_cropped else Rect(0, 0, image.width, image.height)

    def orientation(self) -> int:
        image = self.image
        turns = image.quarter_turns & 3 if image.transforms & libavif.ROTATES else 0
        mirror = 1 + (image.mirror_axis & 1) if image.transforms & libavif.MIRRORS else 0
        return _ORIENTATIONS[turns][mirror]

    def metadata(self) -> Metadata:
        image, repetitions = self.image, self.decoder.repetitions
        icc, tags = _bytes(image.icc), (_bytes(image.exif) or b"").removeprefix(exif.PREFIX)
        points = colour_spaces.of_code_points(image.primaries, image.transfer)
        brands = self._data[8 : int.from_bytes(self._data[:4])]
        left_out = ["the gain map"] if b"tmap" in brands else []
        # The library passes over the box for the mastering display, which is among the headers.
        if image.peak_light or image.mean_light or _MASTERING in self._data.partition(b"mdat")[0]:
            left_out.append(colour_spaces.LIGHT_LEVELS)
        return Metadata(
            icc=icc,
            cicp=None if icc else points,
            exif=exif.with_orientation(tags or None, self.orientation()),
            xmp=_bytes(image.xmp),
            dpi=exif.dpi(tags),
            loops=max(repetitions + 1, 0) if self.decoder.count > 1 else None,
            full_chroma=image.yuv_format == libavif.YUV444,
            left_out=tuple(left_out),
        )

    def duration(self, index: int) -> float | None:
        if self.decoder.count == 1:
            return None
        timing = libavif.Timing()
        check(self._library.avifDecoderNthImageTiming(self._handle, index, byref(timing)))
        return float(1000 * timing.ticks / timing.timescale) if timing.timescale else None

    def pixels(self, spec: Spec, index: int) -> NDArray:
        with self._lock:
            check(self._library.avifDecoderNthImage(self._handle, index))
            image = self.decoder.image.contents
            if (image.height, image.width, image.depth) != self._size:
                raise ValueError("a frame is not of the size or depth that its header states")
            pixels = np.empty((*self._size[:2], spec.channels), spec.type.dtype)
            rgb = _rgb(self._library, image, pixels)
            check(self._library.avifImageYUVToRGB(byref(image), byref(rgb)))
        return pixels[self.area.slices]


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    file = _File(source.rest(), options.threads or machine.cores())
    image, count, alpha = file.image, file.decoder.count, bool(file.decoder.has_alpha)
    check_pixels(image.width, image.height, options.max_pixels)
    is_grey = image.yuv_format == libavif.YUV400 and not alpha and count == 1
    spec = Spec(file.area.width, file.area.height, 1 if is_grey else 3 + alpha, U8, alpha)
    if image.depth > 8:
        spec = spec._replace(type=U16, maximum=stated_maximum(image.depth))
    metadata, turn = file.metadata(), file.orientation()
    for index in range(count):
        timed = with_metadata(spec, metadata._replace(duration=file.duration(index)))
        yield Stored(decoded_once(timed, partial(file.pixels, spec, index)), turn, lossy=True)


class Writer(AnimationWriter):
    def close(self) -> None:
        library = libavif.loaded(encodes_deep=self.frames[0].spec.type is U16)
        handle, data = library.avifEncoderCreate(), libavif.Bytes()
        try:
            self._encode(library, handle)
            check(library.avifEncoderFinish(handle, byref(data)))
            self.file.write(_bytes(data) or b"")
        finally:
            library.avifRWDataFree(byref(data))
            library.avifEncoderDestroy(handle)

    def _encode(self, library: Any, handle: int) -> None:
        self.check_alike()
        encoder, options = libavif.Encoder.from_address(handle), self.options
        timing = self.timing().never_zero()
        encoder.quality, encoder.speed = options.quality or 95, 4 if options.preset else 6
        encoder.threads, encoder.picks_tiles = options.threads or machine.cores(), True
        encoder.timescale, encoder.repetitions = 1000, min(timing.loops, 2**31) - 1
        flags = _SINGLE_IMAGE if len(self.frames) == 1 else 0
        for frame, ticks in zip(self.frames, timing.in_ticks(1), strict=True):
            # For the same SSIM, AV1 takes fewer bytes with full chroma than with halved chroma.
            image = _image(library, frame, frame.spec.tags.full_chroma or bool(options.preset))
            try:
                _describe(library, image, self.frames[0].spec)
                # libavif 1.4 crashes on these, at the end.
                if len(self.frames) > 1 and image.transforms:
                    raise ValueError(
                        "an AVIF animation cannot be written with an orientation that has not been "
                        "applied; leave out --no-orient, or add --strip"
                    )
                rgb = _rgb(library, image, pixels := np.ascontiguousarray(frame.pixels()))
                check(library.avifImageRGBToYUV(byref(image), byref(rgb)))
                del pixels
                check(library.avifEncoderAddImage(handle, byref(image), max(ticks, 1), flags))
            finally:
                library.avifImageDestroy(byref(image))


def _image(library: Any, frame: Frame, full_chroma: bool) -> Any:
    spec = frame.spec
    layout = libavif.YUV444 if full_chroma else libavif.YUV420
    depth, layout = int(spec.white).bit_length(), libavif.YUV400 if spec.channels == 1 else layout
    return libavif.Image.from_address(
        library.avifImageCreate(spec.width, spec.height, depth, layout)
    )


def _describe(library: Any, image: Any, spec: Spec) -> None:
    icc, points = (spec.colour.icc, spec.colour.cicp) if spec.colour else (None, None)
    if points and not points.full_range:
        icc, points = colour_spaces.profile(spec.colour, spec.channels == 1), None
    plain = (colour_spaces.UNSPECIFIED,) * 2 if icc else (1, colour_spaces.SRGB_CURVE)
    image.primaries, image.transfer = points[:2] if points else plain
    image.matrix = _BT2020_MATRIX if image.primaries == _BT2020 else _BT601_MATRIX
    image.yuv_range = _FULL_RANGE
    # libavif takes the rotation and the mirroring from EXIF.
    tags = exif.with_orientation(spec.tags.exif, exif.orientation(spec.tags.exif, spec.tags.xmp))
    for setter, block in (
        (library.avifImageSetProfileICC, None if points else icc),
        (library.avifImageSetMetadataExif, tags),
        (library.avifImageSetMetadataXMP, spec.tags.xmp),
    ):
        if block:
            check(setter(byref(image), block, len(block)))
