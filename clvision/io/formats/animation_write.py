"""Animations' timing; and GIF and WebP, put together from frames that Pillow has coded one by one.

Its own animation writers drop a frame that equals the last, and mix up GIF's transparent entries.
"""

from __future__ import annotations

import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from clvision.core.description import Tags
from clvision.core.frame import Frame
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.io.formats.writer import FormatWriter, check_room_for

DEFAULT_DURATION = 100
_KEEP, _CLEAR = 1, 2
_REPLACE = 0b10
_WEBP_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}
_WEBP_ALPHA, _WEBP_ANIMATION = 0x10, 0x02


class Timing(NamedTuple):
    milliseconds: Sequence[float]
    loops: int
    """How often it plays in all; 0 is for ever."""

    @classmethod
    def of(cls, frames: Sequence[Tags]) -> Timing:
        durations, loops = [frame.duration for frame in frames], frames[0].loops
        # An animation that says nothing of loops plays once; a stack of pages is made to repeat.
        if loops is None:
            loops = 0 if durations[0] is None else 1
        return cls([DEFAULT_DURATION if time is None else time for time in durations], loops)

    def in_ticks(self, tick: float) -> list[int]:
        """Each frame ends at the nearest tick to its true end, so that the whole keeps its pace."""
        ends = [round(end / tick) for end in itertools.accumulate(self.milliseconds, initial=0)]
        return [end - start for start, end in itertools.pairwise(ends)]

    def never_zero(self) -> Timing:
        """For formats that would not show a frame of no length. Browsers give it the default."""
        return self._replace(milliseconds=[time or DEFAULT_DURATION for time in self.milliseconds])


class AnimationWriter(FormatWriter):
    """Holds the frames until `close`, for a library that must know of them all at the start."""

    @cached_property
    def frames(self) -> list[Frame]:
        return []

    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        self.frames.append(Frame.of(np.array(frame.pixels()), frame.spec))

    def check_alike(self) -> None:
        if len({(frame.spec.channels, frame.spec.white) for frame in self.frames}) > 1:
            raise ValueError("the frames differ in their channels or depth; use .tif, or --split")

    def timing(self) -> Timing:
        return Timing.of([frame.spec.tags for frame in self.frames])


def _changed_areas(frames: Sequence[NDArray], grid: int = 1) -> Iterator[Rect]:
    """What each frame must draw over the last: at least a pixel, from a multiple of `grid`."""
    yield Rect(0, 0, frames[0].shape[1], frames[0].shape[0])
    for before, frame in itertools.pairwise(frames):
        changed = (before != frame).reshape(*frame.shape[:2], -1).any(axis=2)
        changed[0, 0] |= not changed.any()
        columns, rows = (np.flatnonzero(changed.any(axis=axis)).tolist() for axis in (0, 1))
        left, top = columns[0] // grid * grid, rows[0] // grid * grid
        yield Rect.between(left, top, columns[-1] + 1, rows[-1] + 1)


def _gif_comment(text: bytes) -> bytes:
    blocks = (text[at : at + 255] for at in range(0, len(text), 255))
    return b"!\xfe" + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0"


def gif(images: Sequence[Any], timing: Timing, comments: Sequence[bytes]) -> Iterator[bytes]:
    """From Pillow's images of palette indices, or of greys."""
    from PIL import GifImagePlugin

    yield b"GIF89a" + struct.pack("<HHBBB", *images[0].size, 0x70, 0, 0)
    if timing.loops != 1:  # GIF counts the plays after the first
        repeats = min(max(timing.loops - 1, 0), 0xFFFF)
        yield b"!\xff\x0bNETSCAPE2.0\3\1" + struct.pack("<HB", repeats, 0)
    yield from map(_gif_comment, comments)
    # Nothing can be drawn over a pixel to make it transparent, so such frames each start afresh.
    has_holes = any("transparency" in image.info for image in images)
    areas = [Rect(0, 0, *images[0].size)] * len(images)
    if not has_holes:
        areas = list(_changed_areas([np.asarray(image.convert("RGB")) for image in images]))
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
    chunks.append(_chunk(b"ANIM", struct.pack("<IH", 0, min(timing.loops, 0xFFFF))))
    areas = _changed_areas(frames, grid=2)
    for frame, area, duration in zip(frames, areas, timing.in_ticks(1), strict=True):
        still = encode(frame[area.top : area.bottom, area.left : area.right])
        coded = still[30:] if still[12:16] == b"VP8X" else still[12:]
        place = _three_bytes(area.left // 2, area.top // 2, area.width - 1, area.height - 1)
        chunks.append(_chunk(b"ANMF", place + _three_bytes(duration) + bytes([_REPLACE]) + coded))
    chunks += [_chunk(name, metadata[name]) for name in (b"EXIF", b"XMP ") if name in metadata]
    return _chunk(b"RIFF", b"WEBP" + b"".join(chunks))
