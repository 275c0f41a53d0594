"""Video out, through PyAV, a frame at a time: VP9 in WebM, and H.264 in the others."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, ClassVar

import av
from av.video.reformatter import VideoReformatter

from clvision.core.description import Cicp
from clvision.core.frame import Frame
from clvision.core.image import U8, Spec
from clvision.core.lazy import np
from clvision.io.formats import video
from clvision.io.formats.animation_write import DEFAULT_DURATION
from clvision.io.formats.writer import FormatWriter, check_room_for, squeezed

_MUXERS = {"MP4": "mp4", "QuickTime": "mov", "Matroska": "matroska", "WebM": "webm"}
_DEFAULT_QUALITY = 90


class Writer(FormatWriter):
    seeks: ClassVar[bool] = True
    _container: Any = None
    _stream: Any
    _time = Fraction(0)
    _end = 0
    """`_time`, in ticks."""

    def add(self, frame: Frame) -> None:
        spec = frame.spec
        check_room_for(spec)
        if spec.tags.duration is None:
            self.options.notice(
                f"the frames have no timing, so {video.DEFAULT_FPS} are shown a second; "
                "--fps sets that"
            )
            seconds = Fraction(1, video.DEFAULT_FPS)
        else:
            # Browsers give the default to a frame of an animation whose time is 0.
            seconds = Fraction(spec.tags.duration or DEFAULT_DURATION) / 1000
        if self._container is None:
            self._open(spec, seconds)
        stream, pixels = self._stream, np.ascontiguousarray(squeezed(frame.pixels()))
        if spec.type != U8:
            pixels = np.rint(pixels * np.float32(video.DEEP_WHITE / 65535)).astype("uint16")
        picture = self._reformatter.reformat(
            av.VideoFrame.from_ndarray(pixels, video.layout_of(spec)),
            format=stream.pix_fmt,
            src_color_range=video.FULL_RANGE,
            dst_color_range=video.LIMITED_RANGE,
            dst_colorspace=stream.colorspace,
            interpolation=video.ACCURATE,
        )
        picture.color_primaries, picture.color_trc = stream.color_primaries, stream.color_trc
        # Each time is rounded once, so that the errors do not add up.
        start, self._time = self._end, self._time + seconds
        self._end = max(round(self._time / self._tick), start + math.ceil(1 / (1000 * self._tick)))
        picture.pts, picture.time_base = start, self._tick
        self._durations[start] = self._end - start
        self._mux(picture)

    def _open(self, spec: Spec, seconds: Fraction) -> None:
        name, tags = self.format.name, spec.tags
        flags = ["use_metadata_tags"] if tags.text else []
        if not self.seeks:
            flags += ["frag_keyframe", "delay_moov", "default_base_moof"]
        settings = {"movflags": "+".join(flags)} if flags and name in ("MP4", "QuickTime") else {}
        container = av.open(self.file, "w", format=_MUXERS[name], container_options=settings)
        self._container = container
        container.metadata.update({keyword: text for keyword, text, *_ in tags.text})
        if tags.comments:
            container.metadata["comment"] = b"\n".join(tags.comments).decode(errors="replace")
        if tags.loops not in (None, 1):
            self.options.notice(f"{name} has no number of plays, so it plays once")

        rate = min(max(1 / seconds, Fraction(1, 1000)), Fraction(1000)).limit_denominator(1001)
        # A whole number of ticks for a frame of this rate, and for a millisecond if that is cheap.
        ticks = math.lcm(rate.numerator, 1000)
        self._tick = Fraction(1, ticks if ticks <= 1_000_000 else 90_000)
        loss = 100 - (self.options.quality or _DEFAULT_QUALITY)
        if name == "WebM":
            codec, tuning = "libvpx-vp9", {"b": "0", "cpu-used": "5", "row-mt": "1"}
            tuning["crf"] = str(round(18 + 0.45 * loss))
        else:
            codec, tuning = "libx264", {"preset": "veryfast", "crf": str(14 + 0.37 * loss)}
            # With frames out of order, an MP4 of uneven timing loses its last frame's time.
            tuning["bf"] = "0"
        stream: Any = container.add_stream(codec, rate, tuning)
        stream.width, stream.height = spec.width, spec.height
        stream.time_base = stream.codec_context.time_base = self._tick
        stream.thread_type, stream.thread_count = "AUTO", self.options.threads or 0
        stream.pix_fmt = self._layout(spec, codec)
        points = (spec.colour and spec.colour.cicp) or Cicp(video.BT709, video.BT709)
        stream.color_primaries, stream.color_trc = points.primaries, points.transfer
        stream.colorspace = video.BT2020 if points.primaries == video.BT2020 else video.BT709
        stream.color_range = video.LIMITED_RANGE
        self._stream, self._reformatter = stream, VideoReformatter()
        self._durations: dict[int, int] = {}

    def _layout(self, spec: Spec, codec: str) -> str:
        layout = "yuv420p"
        if codec == "libx264" and (spec.width % 2 or spec.height % 2):
            self.options.notice(
                f"{spec.width}x{spec.height} has an odd side, so colour is stored in full, which "
                "some players cannot show; crop or resize to even sides for those"
            )
            layout = "yuv444p"
        if spec.type == U8:
            return layout
        self.options.notice("16-bit values are stored in 10 bits")
        return layout + "10le"

    def _mux(self, picture: Any) -> None:
        for packet in self._stream.encode(picture):
            # The encoders pass on no durations, and the last frame's is not found from the next.
            packet.duration = self._durations.pop(packet.pts, 0)
            self._container.mux(packet)

    def close(self) -> None:
        self._mux(None)
        self._container.close()


class StreamWriter(Writer):
    """Each part of the file goes out as soon as it is made."""

    seeks = False
