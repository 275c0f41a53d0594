"""GIF and WebP animations, put together from frames that Pillow has coded one by one.

Its own animation writers drop a frame that equals the last, and mix up GIF's transparent entries.
"""

from __future__ import annotations

import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect

_KEEP, _CLEAR = 1, 2
_REPLACE = 0b10
_WEBP_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_WEBP_ALPHA, _WEBP_ANIMATION = 0x10, 0x02


class Timing(NamedTuple):
    milliseconds: Sequence[int]
    loops: int | None
    """0 is for ever. None leaves a GIF to play once."""


def _changed_areas(frames: Sequence[NDArray], grid: int = 1) -> Iterator[Rect]:
    """What each frame must draw over the last: at least a pixel, from a multiple of `grid`."""
    yield Rect(0, 0, frames[0].shape[1], frames[0].shape[0])
    for before, frame in itertools.pairwise(frames):
        changed = (before != frame).reshape(*frame.shape[:2], -1).any(axis=2)
        changed[0, 0] |= not changed.any()
        columns, rows = (np.flatnonzero(changed.any(axis=axis)).tolist() for axis in (0, 1))
        left, top = columns[0] // grid * grid, rows[0] // grid * grid
        yield Rect.between(left, top, columns[-1] + 1, rows[-1] + 1)


def gif(images: Sequence[Any], timing: Timing) -> Iterator[bytes]:
    """From Pillow's images of palette indices, or of greys."""
    from PIL import GifImagePlugin

    yield b"GIF89a" + struct.pack("<HHBBB", *images[0].size, 0x70, 0, 0)
    if timing.loops is not None:
        yield b"!\xff\x0bNETSCAPE2.0\3\1" + struct.pack("<HB", min(timing.loops, 0xFFFF), 0)
    # Nothing can be drawn over a pixel to make it transparent, so such frames each start afresh.
    has_holes = any("transparency" in image.info for image in images)
    areas = [Rect(0, 0, *images[0].size)] * len(images)
    if not has_holes:
        areas = list(_changed_areas([np.asarray(image.convert("RGB")) for image in images]))
    for image, area, duration in zip(images, areas, timing.milliseconds, strict=True):
        part = image.crop((area.left, area.top, area.right, area.bottom)).convert("P")
        settings = {"duration": min(duration, 655350), "disposal": _CLEAR if has_holes else _KEEP}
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


def _chunk(kind: bytes, body: bytes) -> bytes:
    return kind + len(body).to_bytes(4, "little") + body + bytes(len(body) % 2)


def _three_bytes(*numbers: int) -> bytes:
    return b"".join(min(number, 0xFFFFFF).to_bytes(3, "little") for number in numbers)


def webp(
    frames: Sequence[NDArray],
    timing: Timing,
    encode: Callable[[NDArray], bytes],
    metadata: dict[bytes, bytes],
) -> bytes:
    """`encode` gives a WebP file of one picture. `metadata` has chunks by their names."""
    height, width, channels = frames[0].shape
    is_clear = channels == 4 and any(frame[..., 3].min() < 255 for frame in frames)
    flags = _WEBP_ANIMATION | _WEBP_ALPHA * is_clear | sum(_WEBP_FLAGS[name] for name in metadata)
    chunks = [_chunk(b"VP8X", struct.pack("<I", flags) + _three_bytes(width - 1, height - 1))]
    if b"ICCP" in metadata:
        chunks.append(_chunk(b"ICCP", metadata[b"ICCP"]))
    chunks.append(_chunk(b"ANIM", struct.pack("<IH", 0, min(timing.loops or 0, 0xFFFF))))
    areas = _changed_areas(frames, grid=2)
    for frame, area, duration in zip(frames, areas, timing.milliseconds, strict=True):
        still = encode(frame[area.top : area.bottom, area.left : area.right])
        coded = still[30:] if still[12:16] == b"VP8X" else still[12:]
        place = _three_bytes(area.left // 2, area.top // 2, area.width - 1, area.height - 1)
        chunks.append(_chunk(b"ANMF", place + _three_bytes(duration) + bytes([_REPLACE]) + coded))
    chunks += [_chunk(name, metadata[name]) for name in (b"EXIF", b"XMP ") if name in metadata]
    return _chunk(b"RIFF", b"WEBP" + b"".join(chunks))
