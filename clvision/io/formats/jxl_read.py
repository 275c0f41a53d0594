"""JPEG XL in, with its own depth, colour space, metadata and timing."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Generator, Iterator
from ctypes import byref
from functools import partial
from typing import Any

from clvision.core import colour_spaces, icc
from clvision.core.image import F32, U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io import machine
from clvision.io.formats import colours, libjxl
from clvision.io.formats.reader import Stored, check_pixels, decoded_once, stated_maximum
from clvision.io.metadata import exif
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source, check_memory

# The decoder's events.
_DONE, _ERROR, _NEEDS_INPUT, _NEEDS_PIXELS, _BOX_IS_FULL = 0, 1, 2, 5, 7
_INFO, _COLOUR, _FRAME, _PICTURE, _BOX = 0x40, 0x100, 0x400, 0x1000, 0x4000
_ORIGINAL, _AS_DECODED = 0, 1
_BLACK = 4
# In cd/m², what encoders write for HDR unless they are told otherwise.
_USUAL_PEAKS = {colour_spaces.PQ: 10000, colour_spaces.HLG: 1000}
_EXIF, _XMP, _MAX_BOX_BYTES = b"Exif", b"xml ", 1 << 24
_LEFT_OUT = {b"jhgm": "the gain map", b"jumb": "the content credentials"}


def _check(status: int) -> None:
    if status:
        raise ValueError("it is damaged")


class _File:
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        self._jxl, self._data, self._options = libjxl.loaded(), data, options
        self.info = libjxl.BasicInfo()
        self.metadata = Metadata()
        self.durations: list[float | None] = []
        self.black: int | None = None
        """Which of the extra channels is CMYK's last."""
        self._conversion: tuple[bytes, bytes] | None = None
        """The profile in which it is decoded, and its own."""
        self._lock = threading.Lock()
        self._pictures: Generator[NDArray] | None = None
        self._next = 0
        with libjxl.coder("Decoder", 1) as decoder:
            self._survey(decoder)

    def _events(self, decoder: int, wanted: int) -> Iterator[int]:
        jxl = self._jxl
        jxl.JxlDecoderSubscribeEvents(decoder, wanted | _COLOUR)
        jxl.JxlDecoderSetKeepOrientation(decoder, True)
        jxl.JxlDecoderSetUnpremultiplyAlpha(decoder, True)
        jxl.JxlDecoderSetDecompressBoxes(decoder, True)
        jxl.JxlDecoderSetInput(decoder, self._data, len(self._data))
        jxl.JxlDecoderCloseInput(decoder)
        while (event := jxl.JxlDecoderProcessInput(decoder)) != _DONE:
            if event in (_ERROR, _NEEDS_INPUT):
                raise ValueError(f"{CUT_SHORT} or damaged")
            if event == _COLOUR:
                self._ask_for_colour(decoder)
            yield event

    def _profile(self, decoder: int, which: int) -> bytes:
        size = ctypes.c_size_t()
        _check(self._jxl.JxlDecoderGetICCProfileSize(decoder, which, byref(size)))
        profile = ctypes.create_string_buffer(size.value)
        _check(self._jxl.JxlDecoderGetColorAsICCProfile(decoder, which, profile, size.value))
        return profile.raw

    def _ask_for_colour(self, decoder: int) -> None:
        """Where libjxl would not give a lossy picture's own space, it is converted to afterwards.

        libjxl can be asked to do that, but some builds then fail when they come to the pixels.
        """
        own = self._profile(decoder, _ORIGINAL)
        if self.info.keeps_values or own == self._profile(decoder, _AS_DECODED):
            return

        def ask_for(curve: int) -> None:
            wanted = libjxl.named_colour(self.info.colours == 1, 1, curve)
            _check(self._jxl.JxlDecoderSetOutputColorProfile(decoder, byref(wanted), None, 0))

        ask_for(colour_spaces.LINEAR)
        linear = self._profile(decoder, _AS_DECODED)
        if _can_convert(self.info.colours, linear, own):
            self._conversion = linear, own
        else:
            ask_for(colour_spaces.SRGB_CURVE)

    def _survey(self, decoder: int) -> None:
        """Goes through the headers and boxes, and past the pixels."""
        jxl, info, header = self._jxl, self.info, libjxl.FrameHeader()
        name, room = ctypes.create_string_buffer(4), np.empty(_MAX_BOX_BYTES, "uint8")
        for event in self._events(decoder, _INFO | _FRAME | _BOX):
            if event == _INFO:
                _check(jxl.JxlDecoderGetBasicInfo(decoder, byref(info)))
                check_pixels(info.width, info.height, self._options.max_pixels)
                check_memory(32 * info.width * info.height)
                self._note_extra_channels(decoder)
            elif event == _COLOUR:
                self._note_colour(decoder)
            elif event == _FRAME:
                _check(jxl.JxlDecoderGetFrameHeader(decoder, byref(header)))
                seconds = header.duration * info.in_seconds / (info.ticks or 1)
                self.durations.append(1000 * seconds if info.is_animated else None)
            elif event == _BOX_IS_FULL:
                raise ValueError(f"its metadata is over {_MAX_BOX_BYTES >> 20} MB")
            elif event == _BOX:
                self._note_box(decoder, name.raw, room)
                _check(jxl.JxlDecoderGetBoxType(decoder, name, True))
                if name.raw in (_EXIF, _XMP):
                    jxl.JxlDecoderSetBoxBuffer(decoder, room.ctypes.data, len(room))
        self._note_box(decoder, name.raw, room)

    def _note(self, **facts: Any) -> None:
        self.metadata = self.metadata._replace(**facts)

    def _note_box(self, decoder: int, name: bytes, room: NDArray) -> None:
        """The one that has just ended."""
        if name in (_EXIF, _XMP):
            body = room[: len(room) - self._jxl.JxlDecoderReleaseBoxBuffer(decoder)].tobytes()
            if name == _EXIF:  # which begins with the number of bytes to skip
                self._note(exif=body[4 + int.from_bytes(body[:4]) :] or None)
            else:
                self._note(xmp=body or None)
        elif name in _LEFT_OUT:
            self._note(left_out=(*self.metadata.left_out, _LEFT_OUT[name]))

    def _note_extra_channels(self, decoder: int) -> None:
        channel = libjxl.ExtraChannel()
        for index in range(self.info.extra_channels):
            _check(self._jxl.JxlDecoderGetExtraChannelInfo(decoder, index, byref(channel)))
            self.black = index if channel.type == _BLACK else self.black
        if self.info.extra_channels > bool(self.info.alpha_bits) + (self.black is not None):
            self._note(left_out=(*self.metadata.left_out, "a channel beside colour and alpha"))

    def _note_colour(self, decoder: int) -> None:
        if self._conversion:
            self._note(icc=self._conversion[1])
            return
        named = libjxl.ColourEncoding()
        if not self._jxl.JxlDecoderGetColorAsEncodedProfile(decoder, _AS_DECODED, byref(named)):
            if self.info.peak_nits != _USUAL_PEAKS.get(named.transfer, self.info.peak_nits):
                self._note(left_out=(*self.metadata.left_out, colour_spaces.LIGHT_LEVELS))
            points = {own: point for point, own in libjxl.PRIMARIES.items()}
            primaries = 1 if named.is_grey else points.get(named.primaries)
            if primaries and named.white_point == libjxl.D65 and named.transfer in libjxl.TRANSFERS:
                self._note(cicp=colour_spaces.of_code_points(primaries, named.transfer))
                return
        self._note(icc=self._profile(decoder, _AS_DECODED))

    def _decoded(self, spec: Spec, first: int) -> Generator[NDArray]:
        """The frames from `first` on. Black, if there is any, follows the three other inks."""
        jxl, layout = self._jxl, libjxl.pixel_format(spec)
        with libjxl.coder("Decoder", self._options.threads or machine.cores()) as decoder:
            jxl.JxlDecoderSkipFrames(decoder, first)
            for event in self._events(decoder, _PICTURE):
                if event == _NEEDS_PIXELS:
                    pixels = np.empty((spec.height, spec.width, spec.channels), spec.type.dtype)
                    place = decoder, byref(layout), pixels.ctypes.data, pixels.nbytes
                    _check(jxl.JxlDecoderSetImageOutBuffer(*place))
                    if spec.maximum:
                        _check(jxl.JxlDecoderSetImageOutBitDepth(decoder, byref(libjxl.counts())))
                    if self.black is not None:
                        black = np.empty(pixels.shape[:2], pixels.dtype)
                        place = decoder, byref(layout), black.ctypes.data, black.nbytes
                        _check(jxl.JxlDecoderSetExtraChannelBuffer(*place, self.black))
                elif event == _PICTURE:
                    yield pixels if self.black is None else np.insert(pixels, 3, black, axis=2)

    def pixels(self, spec: Spec, index: int) -> NDArray:
        with self._lock:
            pictures, self._pictures = self._pictures, None
            if pictures is None or index != self._next:
                light = Spec(spec.width, spec.height, spec.channels, F32, spec.alpha)
                pictures = self._decoded(light if self._conversion else spec, index)
            if (pixels := next(pictures, None)) is None:
                raise ValueError(CUT_SHORT)
            if index + 1 < len(self.durations):
                self._pictures, self._next = pictures, index + 1
        return _converted(pixels, spec, *self._conversion) if self._conversion else pixels


def _can_convert(colours: int, source: bytes, target: bytes) -> bool:
    if icc.space(source) != icc.space(target):
        return False
    try:
        icc.converted(np.zeros((1, colours), "float32"), source, target)
    except ValueError:
        return False
    return True


def _converted(light: NDArray, spec: Spec, source: bytes, target: bytes) -> NDArray:
    colours = light[..., : spec.channels - spec.alpha]
    colours[:] = icc.converted(colours, source, target)
    if spec.type.is_float:
        return light
    return np.asarray(light.clip(0, 1, out=light) * spec.white + 0.5, spec.type.dtype)


def _spec(info: Any, has_inks: bool) -> Spec:
    alpha, bits = bool(info.alpha_bits), info.bits
    spec = Spec(info.width, info.height, info.colours + alpha, U8 if bits <= 8 else U16, alpha)
    if has_inks:
        return spec
    if info.exponent_bits or bits > 16:
        return spec._replace(type=F32)
    return spec._replace(maximum=stated_maximum(bits))


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    file = _File(source.rest(), options)
    info, metadata, has_inks = file.info, file.metadata, file.black is not None
    metadata = metadata._replace(
        exif=exif.with_orientation(metadata.exif, info.orientation),
        dpi=exif.dpi(metadata.exif),
        loops=info.loops if info.is_animated else None,
    )
    spec = _spec(info, has_inks)
    press = colours.press_profile(metadata.icc, options.notice) if has_inks else None

    def decode(index: int) -> NDArray:
        pixels = file.pixels(spec, index)
        return colours.from_cmyk(pixels, True, press) if has_inks else pixels

    for index, duration in enumerate(file.durations):
        timed = with_metadata(spec, metadata._replace(duration=duration))
        timed = timed._replace(colour=colours.CONVERTED) if has_inks else timed
        frame = decoded_once(timed, partial(decode, index))
        yield Stored(frame, info.orientation, model="CMYK" if has_inks else None, profile=press)
