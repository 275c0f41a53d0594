"""Frames without headers, as ffmpeg's rawvideo.

A YUV frame passes through here as one row of bytes. `decoder` and `encoder` give the ops that
turn it into RGB and back, for whoever has a device.
"""

from __future__ import annotations

from collections.abc import Iterator

from clvision.core.frame import Frame
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import np
from clvision.core.op import Op
from clvision.io.formats import colours
from clvision.io.formats.reader import Stored, check_pixels
from clvision.io.formats.writer import FormatWriter
from clvision.io.options import PACKED_LAYOUTS, ReadOptions, WriteOptions
from clvision.io.storage.source import Source


def decoder(options: ReadOptions) -> Op | None:
    """What makes pictures of the frames that `options` read, if they are none yet."""
    if not (options.raw and options.raw.layout.is_yuv):
        return None
    from clvision.ops.common.yuv import FromYuv

    width, height, (name, matrix, full, _) = options.raw
    return FromYuv(layout=name, width=width, height=height, matrix=matrix, full=full)


def encoder(options: WriteOptions) -> Op | None:
    """What a picture must go through before it is written with `options`."""
    if not ((layout := options.layout) and layout.is_yuv):
        return None
    from clvision.ops.common.yuv import ToYuv

    return ToYuv(layout=layout.name, matrix=layout.matrix, full=layout.full)


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    assert options.raw
    width, height, layout = options.raw
    check_pixels(width, height, options.max_pixels)
    layout.tell_assumptions(options.notice)
    if layout.is_yuv:
        from clvision.ops.common.yuv import frame_bytes

        spec, dtype = Spec(frame_bytes(layout.name, width, height), 1, 1, U8), "uint8"
    else:
        channels, dtype = PACKED_LAYOUTS[layout.name]
        spec = Spec(width, height, channels, U8 if dtype == "uint8" else U16, channels == 4)
    while source.peek(1):
        try:
            data = source.array(spec.bytes)
        except ValueError:
            raise ValueError(
                f"it ends inside a frame of {spec.bytes} bytes; check the size and layout of --raw"
            ) from None
        pixels = data.view(dtype).astype(spec.type.dtype, copy=False)
        yield Stored(Frame.of(pixels.reshape(spec.height, spec.width, -1), spec))


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        spec, layout = frame.spec, self.options.layout
        if layout:
            layout.tell_assumptions(self.options.notice)
        if not layout or layout.is_yuv:
            for band in frame.bands():
                self.write_samples(band)
            return
        name = layout.name
        channels, dtype = PACKED_LAYOUTS[name]
        colour = spec.channels - spec.alpha
        if spec.type.dtype != np.dtype(dtype).name:
            raise ValueError(f"{name} cannot hold {spec.type} values; end the steps with `depth`")
        if colour > channels or colour == 2:
            raise ValueError(f"{name} cannot hold {colour} channels; end the steps with `gray`")
        if spec.alpha and channels < 4:
            self.options.notice(f"{name} has no alpha, so the image is laid over white")
        for band in frame.bands():
            if spec.alpha and channels < 4:
                band = colours.over_white(band, spec.opaque)
            if band.shape[2] != channels:
                wider = np.full((*band.shape[:2], channels), 255, "uint8")
                wider[..., :3] = band[..., :colour]
                if spec.alpha and channels == 4:
                    wider[..., 3] = band[..., -1]
                band = wider
            self.write_samples(band)
