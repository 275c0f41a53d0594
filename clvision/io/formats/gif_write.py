"""GIF out. Pillow codes each frame.

Its own writer of animations drops a frame that equals the last, and mixes up transparent entries,
so those are put together here.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from typing import Any

from PIL import GifImagePlugin, Image

from clvision.core.frame import Frame
from clvision.core.lazy import np
from clvision.core.region import Rect
from clvision.io.formats import pillow
from clvision.io.formats.animation_write import AnimationWriter, Timing, changed_areas
from clvision.io.palette import as_rgba

_KEEP, _CLEAR = 1, 2


class Writer(AnimationWriter):
    seeks = True

    def close(self) -> None:
        images, comments = list(map(self._paletted, self.frames)), self.frames[0].spec.tags.comments
        if len(images) > 1:
            self.file.writelines(_animation(images, self._timing(), comments))
        else:
            images[0].save(self.file, "GIF", optimize=False, comment=b"\n".join(comments))

    def _timing(self) -> Timing:
        timing = self.timing()
        if any(time % 10 for time in timing.milliseconds):
            self.options.notice("GIF counts hundredths of a second, so frames' times are rounded")
        if any(10 < time < 20 or 0 < time < 10 for time in timing.milliseconds):
            self.options.notice("browsers slow down GIF frames of under 20 ms; .webp keeps them")
        return timing

    def _paletted(self, frame: Frame) -> Any:
        """Exact for up to 256 colours; GIF's one transparent entry stands for all alpha."""
        pixels, palette = frame.pixels(), frame.metadata.palette
        if palette:
            entries, indices = np.frombuffer(palette, "uint8").reshape(-1, 4), pixels[..., 0]
            if (alphas := entries[entries[:, 3] < 255, 3]).any() or len(alphas) > 1:
                self.options.notice("GIF has one transparent entry, so the others become opaque")
        elif frame.spec.channels == 1:
            return Image.fromarray(pixels[..., 0])
        else:
            rgba = as_rgba(pixels)
            clear = rgba[..., 3] < 128
            if ((rgba[..., 3] + np.uint8(1)) > 1).any():
                self.options.notice("GIF has no partial transparency, so alpha is rounded")
            rgba[..., 3], rgba[clear] = 255, 0
            distinct, indices = np.unique(rgba.view("<u4")[..., 0], return_inverse=True)
            entries = distinct.view("uint8").reshape(-1, 4)
            if len(entries) > 256:
                self.options.notice("GIF holds 256 colours, so the image's are reduced")
                reduced = Image.fromarray(rgba[..., :3]).quantize(256 - int(clear.any()))
                entries = np.zeros((256, 4), "uint8")
                rgb = np.reshape(reduced.getpalette("RGB") or [], (-1, 3))
                entries[: len(rgb), :3], entries[: 256 - int(clear.any()), 3] = rgb, 255
                indices = np.where(clear, 255, np.asarray(reduced))
        image = pillow.paletted(indices.reshape(pixels.shape[:2]), entries)
        if (entries[:, 3] == 0).any():
            image.info["transparency"] = int(entries[:, 3].argmin())
        return image


def _comment(text: bytes) -> bytes:
    blocks = (text[at : at + 255] for at in range(0, len(text), 255))
    return b"!\xfe" + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def _animation(images: Sequence[Any], timing: Timing, comments: Sequence[bytes]) -> Iterator[bytes]:
    """From Pillow's images of palette indices, or of greys."""
    yield b"GIF89a" + struct.pack("<HHBBB", *images[0].size, 0x70, 0, 0)
    if timing.loops != 1:  # GIF counts the plays after the first
        repeats = min(max(timing.loops - 1, 0), 0xFFFF)
        yield b"!\xff\x0bNETSCAPE2.0\3\1" + struct.pack("<HB", repeats, 0)
    yield from map(_comment, comments)
    # Nothing can be drawn over a pixel to make it transparent, so such frames each start afresh.
    has_holes = any("transparency" in image.info for image in images)
    areas = [Rect(0, 0, *images[0].size)] * len(images)
    if not has_holes:
        areas = list(changed_areas([np.asarray(image.convert("RGB")) for image in images]))
    for image, area, ticks in zip(images, areas, timing.in_ticks(10), strict=True):
        part = image.crop((area.left, area.top, area.right, area.bottom)).convert("P")
        settings = {"duration": 10 * min(ticks, 0xFFFF), "disposal": _CLEAR if has_holes else _KEEP}
        palette = bytes(part.getpalette())
        if "transparency" in image.info:
            settings["transparency"] = image.info["transparency"]
        elif has_holes and len(palette) < 3 * 256:
            # Some readers clear a frame to a colour unless it has a transparent entry.
            settings["transparency"] = len(palette) // 3
            part.putpalette(palette + bytes(3))
        offset = area.left, area.top
        yield from GifImagePlugin.getdata(part, offset, include_color_table=True, **settings)
    yield b";"
