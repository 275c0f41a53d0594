"""An output file or stream, which takes frames one at a time."""

from __future__ import annotations

import shutil
import tempfile
from types import TracebackType
from typing import BinaryIO, Self

from clvision.core.errors import ClosedPipeError, FileError, UsageError
from clvision.core.frame import Frame
from clvision.core.image import U8, U16, Kind, Spec
from clvision.core.op import Op
from clvision.io import formats
from clvision.io.blame import Blaming
from clvision.io.conform import conformed
from clvision.io.formats import Format, raw
from clvision.io.formats.writer import FormatWriter
from clvision.io.options import STANDARD_STREAM, WriteOptions
from clvision.io.storage.location import Location, located
from clvision.io.storage.parts import Sink

_LABELS = (Kind.LABELS, Kind.CLASSES)


def shown(path: str) -> str:
    return "standard output" if path == STANDARD_STREAM else path


def blaming(path: str) -> Blaming:
    return Blaming(_explained, path)


def _explained(error: Exception, path: str) -> FileError | None:
    if isinstance(error, BrokenPipeError):
        return ClosedPipeError(f"{shown(path)}: its reader has gone")
    if not isinstance(error, OSError | ValueError | RuntimeError | MemoryError):
        return None
    cause = getattr(error, "strerror", None) or str(error) or "there is not enough memory"
    if isinstance(error, OSError):
        cause = f"cannot be written: {cause[:1].lower()}{cause[1:]}"
    return FileError(f"{shown(path)}: {cause}")


def format_for(place: str | Location, options: WriteOptions) -> Format | None:
    """None for a stream whose format follows from its frames. Raises UsageError."""
    location = located(place)
    if options.format is None and not formats.is_image_name(location.name) and location.is_stream():
        return None
    return formats.for_output(location.name, options.format)


def for_side_file(path: str, options: WriteOptions) -> WriteOptions:
    """For a file that `save` writes: its own extension comes before `--format`."""
    return options._replace(format=None) if formats.is_image_name(path) else options


def last_step(image: Spec, options: WriteOptions) -> Op | None:
    """What a picture must go through on the device before it is written with `options`."""
    if options.preset and image.colour and not image.kind.is_classes:
        from clvision.ops.tone.color import Color

        return Color(to="srgb")
    return raw.encoder(options)


def check_not_terminal(is_terminal: bool) -> None:
    if is_terminal:
        raise UsageError("image bytes are not sent to a terminal; redirect them, or name a file")


def _setting(name: str, value: int | None, low: int, high: int) -> int | None:
    if value is not None and value not in range(low, high + 1):
        raise UsageError(f"--{name} {value} is not from {low} to {high}")
    return None if value is None else int(value)


def _png_holds(spec: Spec) -> bool:
    plain = spec.type in (U8, U16) and spec.maximum is None and spec.kind not in _LABELS
    return plain and spec.alpha == (spec.channels in (2, 4))


class Output:
    """A file appears, whole, when the `with` block ends well; a stream flows at once."""

    def __init__(self, place: str | Location, options: WriteOptions) -> None:
        self._location = located(place)
        self.path, self.is_durable = self._location.name, options.durable
        self._format = format_for(place, options)
        self._told: set[str] = set()
        self.notice_once = options.notice
        self._options = options._replace(
            quality=_setting("quality", options.quality, 1, 100),
            compression=_setting("compression", options.compression, 0, 9),
            notice=self._tell_once,
            notice_once=options.notice,
        )
        self._target: Sink | None = None
        self._writer: FormatWriter | None = None
        self._spool: BinaryIO | None = None
        self._first: Spec | None = None
        self._held: Frame | None = None
        self._is_finished = False

    @property
    def lossless_by_default(self) -> Format | None:
        """Its format, if `--quality` would have made it smaller."""
        format, options = self._format, self._options
        has_choice = format and format.setting == "quality" and not format.lossy
        return format if has_choice and not (options.quality or options.max_bytes) else None

    def _tell_once(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self.notice_once(f"{shown(self.path)}: {text}")

    def add(self, frame: Frame) -> None:
        with blaming(self.path):
            if self._format is None and not self._writer:
                if _png_holds(frame.spec) and not self._held:
                    self._open(formats.PNG)
                elif not self._held:
                    # TIFF if it is the only one, else a stream of .npy: the next frame will tell.
                    self._held = frame
                    return
                else:
                    self._open(formats.NPY)
                    self._write(self._held)
                    self._held = None
            self._write(frame)

    def writer(self) -> FormatWriter:
        return self._writer or self._open(self._format or formats.TIFF)

    def _open(self, format: Format) -> FormatWriter:
        location = self._location
        module = format.module(format.writer)
        if format.markers and self._options.max_bytes:
            raise ValueError(f"--max-bytes is for a file, and {format.name} is a folder")
        if not format.markers:
            self._target = location.create(self._options.durable)
        elif location.is_stream():
            raise ValueError(f"{format.name} is a folder of files, which a pipe cannot hold")
        else:
            module.Writer.check_replaceable(location, self._options.notice)
            self._target = folder = location.create_folder(format.markers)
            location = folder.location
        target = self._target
        check_not_terminal(target.is_stream and target.file.isatty())
        kind = getattr(module, "StreamWriter", module.Writer) if target.is_stream else module.Writer
        self._options = self._options.for_format(format.name)
        if self._options.max_bytes:
            kind = format.module("size_limit").LimitedWriter
        if kind.seeks and target.is_stream:
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._writer = writer = kind(self._spool or target.file, format, self._options, location)
        assert isinstance(writer, FormatWriter)
        writer.destination = self._location
        return writer

    def _write(self, frame: Frame) -> None:
        writer = self.writer()
        assert self._target
        format, spec, first = writer.format, frame.spec, self._first
        streams = self._target.is_stream and format in (formats.PNG, formats.NPY, formats.JPEG)
        if first and not streams:
            if not format.frames:
                raise ValueError(
                    f"{format.name} holds one frame, and there are more; use .tif, or --split"
                )
            if not format.mixed and (spec.rect, spec.type) != (first.rect, first.type):
                raise ValueError(
                    f"{format.name} needs frames of one size and type, and got {first} and {spec}; "
                    "use .tif, or --split"
                )
        self._first = first or spec
        writer.add(conformed(frame, format, self._options))
        if self._target.is_stream:
            self._target.file.flush()

    def finish(self) -> BinaryIO | None:
        """Write all that is left. Gives the file, which has yet to be put in place, unless
        it is a stream or a folder."""
        with blaming(self.path):
            if self._held:
                self._write(self._held)
                self._held = None
            if self._writer and self._target and not self._is_finished:
                self._is_finished = True
                self._writer.close()
                if self._spool:
                    self._spool.seek(0)
                    shutil.copyfileobj(self._spool, self._target.file)
                self._target.file.flush()
        target, is_folder = self._target, self._format and self._format.markers
        return target.file if target and not (target.is_stream or is_folder) else None

    def commit(self) -> None:
        if self._writer or self._held:
            self.finish()
        if self._target and self._writer:
            with blaming(self.path):
                self._target.commit()
                self._writer.committed()

    def discard(self) -> None:
        """Whatever has not been committed."""
        if self._spool:
            self._spool.close()
        if self._target:
            self._target.discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.commit()
        finally:
            self.discard()
