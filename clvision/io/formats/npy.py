"""NumPy's .npy, a band at a time. Nothing is ever unpickled."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Iterator
from functools import partial

from numpy.lib import format as npy_format

from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.samples import frames_shape
from clvision.io.formats.reader import Stored, check_pixels, loaded_samples, loaded_type
from clvision.io.formats.writer import FormatWriter
from clvision.io.options import ReadOptions
from clvision.io.storage.source import Source

_MAGIC = b"\x93NUMPY"
_HEADER_BYTES = 128
_LONGEST_HEADER = 10000
# NumPy reads the header with Python's parser, which now and then fails if two threads use it.
_parsing = threading.Lock()


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    for _ in source.pictures(_MAGIC):
        old = source.read(8)[6] == 1
        length = source.read(2 if old else 4)
        if int.from_bytes(length, "little") > _LONGEST_HEADER:
            raise ValueError("its header is too long")
        text = io.BytesIO(length + source.read(int.from_bytes(length, "little")))
        parse = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
        with _parsing:
            shape, by_columns, dtype = parse(text)
        if options.volumes and len(shape) == 3:
            shape = (*shape, 1)
        try:
            frames, height, width, channels = frames_shape(shape)
        except ValueError as error:
            raise ValueError(f"it {error}") from None
        spec = Spec(width, height, channels, loaded_type(dtype))
        check_pixels(width, height, options.max_pixels)
        if frames < 1 or channels < 1:
            raise ValueError("its header is damaged")
        row_bytes = width * channels * dtype.itemsize
        source.require(source.position + frames * height * row_bytes)
        if by_columns:
            stack = source.array(frames * height * row_bytes).view(dtype).reshape(shape, order="F")
            for pixels in stack.reshape(frames, height, width, channels):
                yield Stored(Frame.of(loaded_samples(pixels, options), spec))
            continue
        for _ in range(frames):
            stored = source.rows(height, row_bytes)
            yield Stored(Frame.by_rows(spec, partial(_rows, stored, dtype.str, spec, options)))


def _rows(
    stored: Callable[[int, int], NDArray],
    dtype: str,
    spec: Spec,
    options: ReadOptions,
    top: int,
    bottom: int,
) -> NDArray:
    return loaded_samples(
        stored(top, bottom).view(dtype).reshape(-1, spec.width, spec.channels), options
    )


def _header(spec: Spec, frames: int) -> bytes:
    """Always of one length, so that it can be written again when the frames have been counted."""
    shape = frames, spec.height, spec.width, spec.channels
    layout = shape if frames > 1 else shape[1:] if spec.channels > 1 else shape[1:3]
    descr = np.dtype(spec.type.dtype).newbyteorder("<").str
    text = repr({"descr": descr, "fortran_order": False, "shape": layout}).encode()
    length = _HEADER_BYTES - len(_MAGIC) - 4
    return _MAGIC + b"\1\0" + length.to_bytes(2, "little") + text.ljust(length - 1) + b"\n"


class StreamWriter(FormatWriter):
    """An array for each frame."""

    def add(self, frame: Frame) -> None:
        self.file.write(_header(frame.spec, 1))
        for band in frame.bands():
            self.write_samples(band)


class Writer(FormatWriter):
    """One array of all the frames."""

    seeks = True
    _spec: Spec | None = None
    _frames = 0

    def add(self, frame: Frame) -> None:
        if self._spec is None:
            self._spec = frame.spec
            self.file.write(_header(frame.spec, 1))
        elif frame.spec.channels != self._spec.channels:
            raise ValueError("the frames differ in their channels; use .tif, or --split")
        for band in frame.bands():
            self.write_samples(band)
        self._frames += 1

    def close(self) -> None:
        if self._spec and self._frames > 1:
            self.file.seek(0)
            self.file.write(_header(self._spec, self._frames))
