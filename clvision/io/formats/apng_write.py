"""The chunks that make a PNG an animation.

A writer learns of a second frame only after it has written the first as a plain PNG. The first
frame's pixels are then moved back, to make room for the chunks that must come before them.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable
from fractions import Fraction
from typing import BinaryIO

from clvision.core.image import Spec
from clvision.io.formats.animation_write import Timing
from clvision.io.formats.png_chunks import chunk

_MOVED_AT_ONCE = 1 << 22
_MOST = 0xFFFF


class Animation:
    def __init__(self, file: BinaryIO, first: Spec, pixels_at: int) -> None:
        """The file ends with the first frame's pixels, which begin at `pixels_at`."""
        self._file, self._count_at = file, pixels_at
        self._frames, self._chunks = 1, 0
        self._plays = min(Timing.of([first.tags]).loops, 2**31 - 1)
        self._insert(self._counts() + self._control(first), pixels_at)

    def add(self, spec: Spec, deflated: Iterable[tuple[bytes, ...]]) -> None:
        self._frames += 1
        self._file.write(self._control(spec))
        for pieces in deflated:
            self._file.writelines(chunk(b"fdAT", self._next_number(), *pieces))

    def close(self) -> None:
        end = self._file.tell()
        self._file.seek(self._count_at)
        self._file.write(self._counts())
        self._file.seek(end)

    def _next_number(self) -> bytes:
        self._chunks += 1
        return (self._chunks - 1).to_bytes(4)

    def _counts(self) -> bytes:
        return b"".join(chunk(b"acTL", struct.pack(">II", self._frames, self._plays)))

    def _control(self, spec: Spec) -> bytes:
        """Each frame replaces all of the last."""
        (duration,) = Timing.of([spec.tags]).milliseconds
        seconds = min(max(Fraction(duration) / 1000, Fraction(0)), Fraction(_MOST))
        seconds = seconds.limit_denominator(_MOST // max(math.ceil(seconds), 1))
        fields = struct.pack(">II8xHH2x", spec.width, spec.height, *seconds.as_integer_ratio())
        return b"".join(chunk(b"fcTL", self._next_number(), fields))

    def _insert(self, data: bytes, at: int) -> None:
        file, end = self._file, self._file.tell()
        for start in reversed(range(at, end, _MOVED_AT_ONCE)):
            file.seek(start)
            piece = file.read(min(_MOVED_AT_ONCE, end - start))
            file.seek(start + len(data))
            file.write(piece)
        file.seek(at)
        file.write(data)
        file.seek(end + len(data))
