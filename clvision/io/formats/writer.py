"""What a format's writer is. It raises ValueError with the cause; `writing` adds the name."""

from __future__ import annotations

from collections.abc import Callable
from typing import BinaryIO, ClassVar

from clvision.core.frame import Frame
from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import show_bytes
from clvision.io import machine
from clvision.io.formats import Format, colours
from clvision.io.options import WriteOptions
from clvision.io.storage.location import Location


def as_bytes(pixels: NDArray, byte_order: str = "<") -> memoryview:
    samples = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(byte_order))  # type: ignore[arg-type]
    return samples.reshape(-1).view("uint8").data


def squeezed(pixels: NDArray) -> NDArray:
    """Without the axis of channels if there is only one, as most libraries take grey."""
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels


def check_room_for(frame: Spec) -> None:
    """For a format whose library takes a whole frame, and needs as much again."""
    if 2 * frame.bytes > machine.memory():
        raise ValueError(
            f"a {frame} frame needs {show_bytes(2 * frame.bytes)} of memory in this format, and "
            f"this machine has {show_bytes(machine.memory())}; TIFF and PNG are written in bands"
        )


class FormatWriter:
    """Gets only frames that its format can hold."""

    seeks: ClassVar[bool] = False
    """Whether it goes back in the file, so that for a pipe it must write elsewhere first."""

    def __init__(
        self, file: BinaryIO, format: Format, options: WriteOptions, location: Location
    ) -> None:
        self.file, self.format, self.options, self.location = file, format, options, location
        self.destination = location
        """A folder is written under `location`, and then put here."""

    @staticmethod
    def check_replaceable(folder: Location, notice: Callable[[str], None]) -> None:
        """Before a folder is written: raises ValueError if what is there now must stay."""

    def add(self, frame: Frame) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """After the last frame."""

    def committed(self) -> None:
        """After the output has been put in place."""

    def write_samples(self, pixels: NDArray, byte_order: str = "<") -> None:
        self.file.write(as_bytes(pixels, byte_order))

    def holds_mask(self, frame: Frame) -> bool:
        """Whether all samples are 0 or 255. One that is made in bands is not made twice to see."""
        if self.options.bits == 1 and self.format.one_bit:
            return True  # each band is checked as it is read
        if frame.spec.type != U8 or frame.band_height < frame.spec.height:
            return False
        return frame.spec.kind is not Kind.INDEXED and colours.is_mask(frame.pixels())
