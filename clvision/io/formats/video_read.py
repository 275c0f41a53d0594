"""MP4, QuickTime, Matroska and WebM in, through PyAV, a frame at a time."""

from __future__ import annotations

import contextlib
import io
import itertools
import shutil
import tempfile
import threading
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from clvision.core.colour_spaces import LIGHT_LEVELS
from clvision.core.description import Cicp, Text
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io.formats import colours, video
from clvision.io.formats.reader import Stored, check_pixels, decoded_once
from clvision.io.metadata import exif
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

_MATROSKA, _SEGMENT = b"\x1aE\xdf\xa3", b"\x18\x53\x80\x67"
_LIGHT_LEVELS = (
    "MASTERING_DISPLAY_METADATA",
    "CONTENT_LIGHT_LEVEL",
    "DYNAMIC_HDR_PLUS",
    "DOVI_METADATA",
)
_LEFT_OUT = {"audio": "the sound", "subtitle": "the subtitles", "video": "the other video tracks"}
# Tags that describe the file that they are in, and not its pictures.
_OWN_TAGS = ("major_brand", "minor_version", "compatible_brands", "encoder", "duration")
# Primaries and transfer functions that players show as they show sRGB.
_PLAIN_PRIMARIES, _PLAIN_TRANSFERS = (0, 1, 2), (0, 1, 2, 6, 13)
_TALLEST_SD, _WIDEST_SD = 576, 1279


class _Bytes(io.RawIOBase):
    """A source as the file that FFmpeg reads."""

    def __init__(self, source: Source) -> None:
        self.source, self.start, self.at = source, source.position, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.source.size is not None

    def tell(self) -> int:
        return self.at

    def seek(self, offset: int, whence: int = 0) -> int:
        self.at = offset + (0, self.at, (self.source.size or 0) - self.start)[whence]
        return self.at

    def read(self, size: int = -1) -> bytes:
        source = self.source
        if source.size is None:
            data = source.buffered(1)[:size]
            source.skip(len(data))
        else:
            offset = min(self.start + self.at, source.size)
            data = source.at(offset, min(size, source.size - offset)).tobytes()
        self.at += len(data)
        return data


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    is_matroska = source.peek(len(_MATROSKA)) == _MATROSKA
    length = _stated_length(source.peek(256)) if is_matroska else 0
    source.require(source.position + length)
    with contextlib.ExitStack() as stack:
        file: Any = _Bytes(source)
        if source.size is None and not is_matroska:
            # The index of an MP4 may come last.
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        try:
            # With the format named, FFmpeg tries no other, such as a playlist of further files.
            demuxer = "matroska" if is_matroska else "mov"
            container = av.open(file, "r", format=demuxer, metadata_errors="replace")
            stack.enter_context(container)
            yield from Clip(container, source.size, options).frames()
        except av.FFmpegError as error:
            raise ValueError(f"it is damaged or cut short ({error.strerror})") from None
        if source.size is None and is_matroska and file.tell() < length:
            raise ValueError(CUT_SHORT)


def _stated_length(start: bytes) -> int:
    """Of a Matroska file, which FFmpeg reads without complaint up to wherever it is cut."""
    before, found, after = start.partition(_SEGMENT)
    if not after:
        return 0
    count = 9 - after[0].bit_length()
    unknown = (1 << 7 * count) - 1
    size = int.from_bytes(after[:count]) & unknown
    return 0 if size == unknown else len(before + found) + count + size


class Clip:
    def __init__(self, container: Any, size: int | None, options: ReadOptions) -> None:
        self.options = options
        cover = av.stream.Disposition.attached_pic
        tracks = [track for track in container.streams if not track.disposition & cover]
        stream = next((track for track in tracks if track.type == "video"), None)
        if stream is None:
            raise ValueError("it has no video in it")
        if stream.codec_context is None:
            raise ValueError("its video is in a codec that FFmpeg does not decode")
        if stream.width:
            check_pixels(stream.width, stream.height, options.max_pixels)
        if size and any(entry.pos + entry.size > size for entry in stream.index_entries):
            raise ValueError(CUT_SHORT)
        self.stream, self.rate = stream, stream.guessed_rate or Fraction(video.DEFAULT_FPS)
        self.reformatter, self._converting = VideoReformatter(), threading.Lock()
        self._packets, self._seen = container.demux(stream), 0
        self._has_begun = False
        others = {track.type for track in tracks if track is not stream}
        tags = {
            key: text for key, text in container.metadata.items() if key.lower() not in _OWN_TAGS
        }
        comments = [tags.pop(key).encode() for key in list(tags) if key.lower() == "comment"]
        self.metadata = Metadata(
            comments=tuple(comments),
            text=tuple(Text(key, text) for key, text in tags.items()),
            left_out=tuple(words for kind, words in _LEFT_OUT.items() if kind in others),
        )

    def frames(self) -> Iterator[Stored]:
        pictures = self._pictures()
        if (picture := next(pictures, None)) is None:
            return
        start, duration = picture.pts, 1 / self.rate
        if self.options.headers_only:
            first = self._stored(picture, self._time(picture.duration or 0) or duration)
            yield from itertools.repeat(first, self._count())
            return
        for following in pictures:
            if None not in (start, picture.pts, following.pts) and following.pts > picture.pts:
                duration = self._time(following.pts - start) - self._time(picture.pts - start)
            yield self._stored(picture, duration)
            picture = following
        yield self._stored(picture, self._time(picture.duration or 0) or duration)

    def _time(self, ticks: int) -> Fraction:
        """In seconds. Matroska rounds to milliseconds, so 30 frames a second would be uneven."""
        tick = self.stream.time_base
        regular = round(ticks * tick * self.rate) / self.rate
        return Fraction(regular if abs(regular - ticks * tick) < tick else ticks * tick)

    def _decoder(self) -> Any:
        stream = self.stream
        decoder = stream.codec_context
        is_clear = any(key.lower() == "alpha_mode" for key in stream.metadata)
        if is_clear and decoder.name in ("vp8", "vp9"):
            # FFmpeg's own decoders leave WebM's alpha out.
            decoder = av.CodecContext.create({"vp8": "libvpx"}.get(decoder.name, "libvpx-vp9"), "r")
        decoder.thread_type, decoder.thread_count = "AUTO", self.options.threads or 0
        # Otherwise FFmpeg paints over what is damaged, and carries on.
        most = str(min(self.options.max_pixels + (1 << 20), 2**31 - 1))
        decoder.options = {"err_detect": "explode", "max_pixels": most}
        return decoder

    def _pictures(self) -> Iterator[Any]:
        decoder = self._decoder()
        for packet in self._packets:
            if packet.size and not (self._has_begun or packet.is_keyframe):
                self.options.notice("the frames before its first key frame are left out")
                continue
            self._has_begun = True
            self._seen += packet.size > 0 and not packet.is_discard
            if packet.is_corrupt:
                raise ValueError(CUT_SHORT)
            for picture in decoder.decode(packet):
                if picture.is_corrupt:
                    raise ValueError("a frame is damaged")
                yield picture

    def _count(self) -> int:
        """Of all the frames, by their packets, which need no decoding."""
        return self._seen + sum(p.size > 0 and not p.is_discard for p in self._packets)

    def _stored(self, picture: Any, seconds: Fraction) -> Stored:
        options, layout = self.options, picture.format
        alpha = any(component.is_alpha for component in layout.components)
        is_grey = len(layout.components) == 1 and not layout.has_palette
        is_deep = layout.components[0].bits > 8
        width, shape = picture.width, self.stream.sample_aspect_ratio
        if shape and options.orient and (shown := max(round(width * shape), 1)) != width:
            options.notice(f"its pixels are not square, so it is stretched from {width} to {shown}")
            width = shown
        if picture.interlaced_frame:
            options.notice("it is interlaced, and each frame holds two fields")
        spec = Spec(
            width, picture.height, 1 if is_grey else 3 + alpha, U16 if is_deep else U8, alpha
        )
        turn = video.orientation(picture)
        metadata = self.metadata._replace(
            duration=float(1000 * seconds), cicp=_code_points(picture)
        )
        if any(kind.name in _LIGHT_LEVELS for kind in picture.side_data):
            metadata = metadata._replace(left_out=(*metadata.left_out, LIGHT_LEVELS))
        if not options.orient:
            metadata = metadata._replace(exif=exif.with_orientation(None, turn))
        is_yuv = not (is_grey or layout.is_rgb or layout.has_palette)
        if is_yuv and picture.colorspace == video.UNSPECIFIED:
            is_sd = picture.height <= _TALLEST_SD and picture.width <= _WIDEST_SD
            picture.colorspace, name = (video.BT601, "BT.601") if is_sd else (video.BT709, "BT.709")
            options.notice(f"it states no colour matrix, so {name} is assumed, as players do")
        spec = with_metadata(spec, metadata)
        frame = decoded_once(spec, partial(self._pixels, picture, spec, is_yuv))
        return Stored(frame, turn, lossy=is_yuv)

    def _pixels(self, picture: Any, spec: Spec, is_yuv: bool) -> NDArray:
        with self._converting:
            converted = self.reformatter.reformat(
                picture,
                width=spec.width,
                format=video.layout_of(spec),
                dst_color_range=video.FULL_RANGE,
                interpolation=video.ACCURATE,
                threads=self.options.threads or 0,
            )
        pixels = np.ascontiguousarray(converted.to_ndarray())
        if spec.type == U16 and is_yuv and picture.color_range != video.FULL_RANGE:
            pixels[..., :3] = colours.rescaled(pixels[..., :3], video.DEEP_WHITE, "uint16")
        if spec.type == U16 and is_yuv and spec.alpha:
            # FFmpeg only shifts alpha up, which leaves an opaque pixel a little clear.
            opaque = 65536 - (65536 >> picture.format.components[-1].bits)
            pixels[..., 3] = colours.rescaled(pixels[..., 3], opaque, "uint16")
        return pixels


def _code_points(picture: Any) -> Cicp | None:
    primaries, transfer = int(picture.color_primaries), int(picture.color_trc)
    if primaries in _PLAIN_PRIMARIES and transfer in _PLAIN_TRANSFERS:
        return None
    return Cicp(primaries or video.UNSPECIFIED, transfer or video.UNSPECIFIED)
