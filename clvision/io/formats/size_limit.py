"""`--max-bytes`: the best quality at which a file fits."""

from __future__ import annotations

import io
from typing import BinaryIO

from clvision.core.frame import Frame
from clvision.core.lazy import np
from clvision.io.formats import PNG, Format
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.options import WriteOptions
from clvision.io.storage.location import Location


class LimitedWriter(FormatWriter):
    """Tries the format's own writer in memory: as it is, and then at lower qualities."""

    def __init__(
        self, file: BinaryIO, format: Format, options: WriteOptions, location: Location
    ) -> None:
        super().__init__(file, format, options, location)
        self._frames: list[Frame] = []

    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        held = Frame.of(np.array(frame.pixels()), frame.spec)
        held.jpeg = frame.jpeg
        self._frames.append(held)
        # In a stream, each picture is a file of its own.
        if not self.format.frames or (self.format is PNG and self.location.is_stream()):
            self.close()

    def close(self) -> None:
        if self._frames:
            self.file.write(self._fitting())
            self._frames = []

    def _encoded(self, quality: int | None) -> bytes:
        file, kind = io.BytesIO(), self.format.module(self.format.writer).Writer
        writer = kind(file, self.format, self.options._replace(quality=quality), self.location)
        for frame in self._frames:
            writer.add(frame)
        writer.close()
        return file.getvalue()

    def _fitting(self) -> bytes:
        limit, name = self.options.max_bytes or 0, self.format.name
        if len(data := self._encoded(self.options.quality)) <= limit:
            return data
        if self.format.setting != "quality":
            raise ValueError(
                f"it takes {len(data)} bytes, over --max-bytes {limit}, and {name} has no quality "
                "to lower; use .jpg or .webp, or `resize` it"
            )
        fits, too_high, best = 0, self.options.quality or 101, None
        while too_high - fits > 1:
            quality = (fits + too_high) // 2
            if len(data := self._encoded(quality)) <= limit:
                fits, best = quality, data
            else:
                too_high = quality
        if best is None:
            raise ValueError(
                f"it takes {len(data)} bytes even at quality 1, over --max-bytes {limit}; "
                f"`resize` it{'' if self.options.strip else ', or add --strip'}"
            )
        if fits < 30:
            self.options.notice(f"it fits only at quality {fits}; `resize` it to raise that")
        return best
