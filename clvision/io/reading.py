"""Opens an image file of any format, and applies what all formats share."""

from __future__ import annotations

import contextlib
import itertools
import weakref
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from clvision.core.errors import FileError
from clvision.core.frame import Frame
from clvision.core.image import MAX_CHANNELS, MAX_SIDE, Kind, Spec
from clvision.core.lazy import NDArray
from clvision.core.region import Rect
from clvision.io import formats
from clvision.io.blame import Blaming
from clvision.io.formats import Format
from clvision.io.formats.reader import Stored, check_pixels
from clvision.io.metadata import exif
from clvision.io.options import STANDARD_STREAM, ReadOptions
from clvision.io.orientation import turned_upright
from clvision.io.storage.location import Location, located
from clvision.io.storage.parts import CHANGED, Opened
from clvision.io.storage.source import Source

_DEFAULTS = ReadOptions()


class ImageFile(NamedTuple):
    format: Format
    lossy: bool
    frames: Iterator[Frame]
    """Their pixels can be had while the file is open. There is at least one."""
    is_pipe: bool
    orientation: int
    """As EXIF numbers it; the first frame's."""
    model: str | None = None
    profile: bytes | None = None
    """The first frame's, as `Stored` has them."""


def shown(path: str) -> str:
    return "standard input" if path == STANDARD_STREAM else path


def blaming(name: str, format: Format | None = None) -> Blaming:
    return Blaming(_explained, name, format)


def _explained(error: Exception, name: str, format: Format | None) -> FileError:
    """Decoders raise all kinds of exceptions for a damaged file."""
    if isinstance(error, MemoryError):
        return FileError(f"{name}: there is not enough memory to read it")
    if isinstance(error, OSError) and error.strerror:
        return FileError(
            f"{name}: cannot be read: {error.strerror[:1].lower()}{error.strerror[1:]}"
        )
    cause = " ".join(str(error).split())[:200] or "it is damaged"
    kind = f" as {format.name}" if format else ""
    return FileError(f"{name}: cannot be read{kind}: {cause}")


@contextlib.contextmanager
def open_image(place: str | Location, options: ReadOptions = _DEFAULTS) -> Iterator[ImageFile]:
    """The format is found from the content. Only headers are read until pixels are asked for."""
    location = located(place)
    name, claimant = shown(location.name), formats.claiming(location.name)
    with blaming(name):
        opened = _marker(location, claimant) if claimant else _file_or_slice(location)
    with opened.file:
        with blaming(name):
            source = Source(opened, location)
            format = claimant or _format(source, name, options)
            reader = format.module(format.reader)
        notice, told = options.notice, set()

        def tell_once(text: str) -> None:
            if text not in told:
                told.add(text)
                notice(f"{name}: {text}")

        options = options._replace(notice=tell_once)
        with blaming(name, format):
            stored = iter(reader.read(source, options))
            first = [next(stored, None)]
        if first[0] is None:
            raise FileError(f"{name}: cannot be read as {format.name}: it holds no picture")
        if options.level or options.series:
            _check_has_several(first[0], name, format, options)

        def frames() -> Iterator[Frame]:
            with blaming(name, format):
                if head := first.pop():
                    yield _finished(head, name, format, options)
                del head
                for each in stored:
                    yield _finished(each, name, format, options)

        orientation, lossy, model, profile = first[0][1:5]
        yield ImageFile(format, lossy, frames(), source.size is None, orientation, model, profile)


def _check_has_several(first: Stored, name: str, format: Format, options: ReadOptions) -> None:
    """The formats that can have several levels or series check the numbers themselves."""
    if format is formats.TIFF or format.markers:
        return
    if options.level:
        raise FileError(f"{name}: --level {options.level} is not there: it has no pyramid")
    if not first.frame.spec.stack:
        raise FileError(f"{name}: --series {options.series} is not there: it has one image")


def _file_or_slice(location: Location) -> Opened:
    try:
        return location.open()
    except (IsADirectoryError, FileNotFoundError, PermissionError):  # as each store has a folder
        if first := formats.first_slice(location):
            return first.open()
        raise


def _marker(folder: Location, format: Format) -> Opened:
    for name in format.markers:
        with contextlib.suppress(FileNotFoundError):
            return folder.child(name).open()
    if not folder.is_folder():
        raise FileNotFoundError(0, "No such folder")
    raise ValueError(
        f"it has no {' or '.join(format.markers)}, so it is unfinished, or is not {format.name}"
    )


def is_dicom_slice(path: str) -> bool:
    from clvision.io.formats.dicom import folders

    return not located(path).is_stream() and folders.is_slice(located(path))


class SelfClosing:
    """A file that stays open while any of its frames is in use, as one of thousands in a row."""

    def __init__(self, path: str, options: ReadOptions) -> None:
        files = contextlib.ExitStack()
        self._file = files.enter_context(open_image(path, options))
        self.close = weakref.finalize(self, files.close)

    def frames(self) -> Iterator[Frame]:
        return map(self._holding, self._file.frames)

    def _holding(self, frame: Frame) -> Frame:
        held = frame.changed(read=partial(self._read, frame))
        held.decode_on, held.jpeg = frame.decode_on, frame.jpeg
        return held

    def _read(self, frame: Frame, box: Rect) -> NDArray:
        return frame.read(box)


def closed_frame(path: str, options: ReadOptions) -> Frame | None:
    """A file's only frame, which opens the file for each read: thousands may be in use at once."""
    if located(path).is_stream():
        return None
    with open_image(path, options) as file:
        first, *others = itertools.islice(file.frames, 2)
    spec = first.spec

    def read(box: Rect) -> NDArray:
        with open_image(path, options) as file:
            if (frame := next(file.frames)).spec != spec:
                raise FileError(f"{shown(path)}: {CHANGED}")
            return frame.read(box)

    return None if others else Frame(spec, read, reads_boxes=first.reads_boxes)


def _format(source: Source, name: str, options: ReadOptions) -> Format:
    if not source.peek(1):
        raise FileError(f"{name}: it is empty")
    if options.raw:
        return formats.RAW
    return formats.format_of(source, name)


def _finished(stored: Stored, name: str, format: Format, options: ReadOptions) -> Frame:
    """Checked against the limits, upright, and blaming its file for a failure to decode."""
    frame = stored.frame
    spec = frame.spec
    check_pixels(spec.width, spec.height, options.max_pixels)
    if max(spec.width, spec.height) > MAX_SIDE:
        raise ValueError(f"it is {spec.width}x{spec.height}, and a side can be {MAX_SIDE} at most")
    if spec.channels > MAX_CHANNELS:
        raise ValueError(f"it has {spec.channels} channels, and at most 4 are supported")
    if options.indexed and spec.kind is not Kind.INDEXED:
        if spec.channels > 1 or stored.lossy or spec.type.is_float:
            raise ValueError("it has no palette, so --indexed has no indices to work on")
        frame.spec = spec._replace(kind=Kind.INDEXED)
    if options.nodata is not None:
        frame.spec = _with_nodata(frame.spec, options.nodata, name)
    if spec.tags.exif and (damage := exif.damage(spec.tags.exif)):
        options.notice(damage)
    if options.orient:
        frame = turned_upright(frame, stored.orientation)

    def read(box: Rect) -> NDArray:
        with blaming(name, format):
            return frame.read(box)

    blamed = frame.changed(read=read)
    blamed.decode_on, blamed.jpeg = frame.decode_on, frame.jpeg
    return blamed


def _with_nodata(spec: Spec, value: float | str, name: str) -> Spec:
    try:
        return spec._replace(nodata=None) if isinstance(value, str) else spec.with_nodata(value)
    except ValueError as error:
        raise FileError(f"{name}: --nodata {error}") from None
