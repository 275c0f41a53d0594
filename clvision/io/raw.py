"""Frames without headers, as ffmpeg's rawvideo.

A YUV frame passes through here as one row of bytes: kernels turn that into RGB and back.
"""

from __future__ import annotations

from collections.abc import Iterator

from clvision.core.frame import Frame, Metadata
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import np
from clvision.io import colours
from clvision.io.options import PACKED_LAYOUTS, Layout, ReadOptions
from clvision.io.source import Source, Stored, check_pixels
from clvision.io.writer import FormatWriter


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    assert options.raw
    width, height, layout = options.raw
    check_pixels(width, height, options.max_pixels)
    if layout.is_yuv:
        from clvision.ops.tone._yuv import frame_bytes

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
        yield Stored(Frame.of(pixels.reshape(spec.height, spec.width, -1), spec, Metadata()))


class Writer(FormatWriter):
    def add(self, frame: Frame) -> None:
        spec, name = frame.spec, (self.options.format or "").partition(":")[2]
        if not name or Layout.parse(name).is_yuv:
            for band in frame.bands():
                self.write_samples(band)
            return
        channels, dtype = PACKED_LAYOUTS[name.lower()]
        colour = spec.channels - spec.alpha
        if spec.type.dtype != np.dtype(dtype).name:
            raise ValueError(f"{name} cannot hold {spec.type} values; end the steps with `depth`")
        if colour > max(channels, 1) or colour == 2:
            raise ValueError(f"{name} cannot hold {colour} channels; end the steps with `gray`")
        if spec.alpha and channels < 4:
            self.options.notice(f"{name} has no alpha, so the image is laid over white")
        for band in frame.bands():
            if spec.alpha and channels < 4:
                band = colours.over_white(band, spec.white)
            if band.shape[2] != channels:
                wider = np.full((*band.shape[:2], channels), 255, "uint8")
                wider[..., :3] = band[..., :colour]
                if spec.alpha and channels == 4:
                    wider[..., 3] = band[..., -1]
                band = wider
            self.write_samples(band)
