"""Raw YUV video frames, laid out as ffmpeg does. A frame's bytes travel as an image of one row.

Chroma is repeated on the way in. On the way out it is the mean over its pixels, rounded once.
An odd width or height has a last chroma sample to itself.
"""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import U8, Kind, Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Define, Kernel, Run
from clvision.core.op import Alpha
from clvision.core.params import REQUIRED, Choice, Flag, Integer
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.ycbcr import WEIGHTS, Coding, in_byte_units


class Layout(NamedTuple):
    across: int
    down: int
    """With `across`, the pixels that share a chroma sample."""
    luma_step: int
    chroma_step: int
    """With `luma_step`, the bytes from one sample to the next."""
    swapped: bool = False
    """Whether V comes before U; or, where luma is interleaved too, chroma before luma."""


LAYOUTS = {
    "nv12": Layout(2, 2, 1, 2),
    "nv21": Layout(2, 2, 1, 2, swapped=True),
    "yuv420p": Layout(2, 2, 1, 1),
    "yuv444p": Layout(1, 1, 1, 1),
    "yuyv422": Layout(2, 1, 2, 4),
    "uyvy422": Layout(2, 1, 2, 4, swapped=True),
}


class Places(NamedTuple):
    """Where each component starts, its bytes from row to row, and the frame's length."""

    y: int
    u: int
    v: int
    luma_pitch: int
    chroma_pitch: int
    length: int


def _places(name: str, width: int, height: int) -> Places:
    across, down, luma_step, chroma_step, swapped = LAYOUTS[name]
    pitch = ceil_div(width, across) * chroma_step
    luma, chroma = width * height, pitch * ceil_div(height, down)
    if luma_step > 1:
        return Places(int(swapped), 1 - swapped, 3 - swapped, pitch, pitch, chroma)
    if chroma_step > 1:
        return Places(0, luma + swapped, luma + 1 - swapped, width, pitch, luma + chroma)
    return Places(0, luma, luma + chroma, width, pitch, luma + 2 * chroma)


def frame_bytes(layout: str, width: int, height: int) -> int:
    return _places(layout, width, height).length


class _Frames(KernelOp):
    types = (U8,)
    layout = Choice(REQUIRED, tuple(LAYOUTS), help="The order of a frame's bytes.")
    matrix = Choice("bt709", tuple(WEIGHTS), help="The weights of red, green and blue.")
    full = Flag(help="Values use all of 0 to 255.")

    def kernel(self, run: Run, name: str, channels: int, decoding: bool) -> Kernel:
        layout, coding = LAYOUTS[self.layout], Coding.of(self.matrix, self.full, U8, U8.white)
        weights = in_byte_units(coding.decoding() if decoding else coding.encoding())
        defines: dict[str, Define] = {
            "CHANNELS": channels,
            "ACROSS": layout.across,
            "ROWS": layout.down,
            "LUMA_STEP": layout.luma_step,
            "CHROMA_STEP": layout.chroma_step,
            "BLACK": int(coding.black),
            "WEIGHTS": ",".join(map(str, weights)),
            "LANES": run.target.yuv_lanes,
        }
        return run.kernel(f"tone/{name}.cl", name, **defines)


class FromYuv(_Frames):
    """One frame's bytes as an RGB image."""

    width = Integer(REQUIRED, low=1, help="The frame's width.")
    height = Integer(REQUIRED, low=1, help="The frame's height.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        length = frame_bytes(self.layout, self.width, self.height)
        if (image.width, image.height, image.channels) != (length, 1, 1):
            raise ImageError(
                f"a {self.width}x{self.height} {self.layout} frame is one row of {length} bytes, "
                f"not {image}"
            )
        return Spec(self.width, self.height, 3, U8)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        places = _places(self.layout, dst.width, dst.height)
        kernel = self.kernel(run, "from_yuv", 3, decoding=True)
        kernel.over_vectors(dst.width, dst.height, dst, src, *places[:5])


class ToYuv(_Frames):
    """A grey or RGB image as one frame's bytes. Alpha is left out."""

    alpha = Alpha.CHANNEL
    gives = Kind.PICTURE

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if image.channels - image.alpha not in (1, 3):
            raise ImageError(
                f"{self.layout} needs grey or RGB, not {image.channels} channels; "
                "choose some with `channel`"
            )
        return Spec(frame_bytes(self.layout, image.width, image.height), 1, 1, U8)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        places = _places(self.layout, src.width, src.height)
        kernel = self.kernel(run, "to_yuv", src.channels, decoding=False)
        kernel.over_vectors(src.width, src.height, dst, src, *places[:5])
