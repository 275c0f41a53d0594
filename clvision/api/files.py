"""Images to and from files and bytes, by the command's own readers and writers."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from clvision.api.arrays import WARNER, as_path, frames_of
from clvision.api.image import Held, Image
from clvision.core.errors import UsageError
from clvision.core.frame import Frame
from clvision.core.params import integer
from clvision.core.sizes import parse_file_size

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Buffer

    from clvision.core.op import Op
    from clvision.io import WriteOptions
    from clvision.io.storage.location import Location

Value = TypeVar("Value")
# What errors and notices call bytes, which have no name.
_BYTES = "<bytes>"


def read(
    path: str | os.PathLike[str],
    *,
    orient: bool = True,
    indexed: bool = False,
    max_pixels: int | None = None,
    dpi: float | None = None,
    series: int | None = None,
    level: int = 0,
    nodata: float | str | None = None,
) -> Image:
    """Read every frame of a file, as the command does. A PDF's pages are drawn at `dpi`."""
    return _read(as_path(path), orient, indexed, max_pixels, dpi, series, level, nodata)


def decode(
    data: Buffer,
    *,
    orient: bool = True,
    indexed: bool = False,
    max_pixels: int | None = None,
    dpi: float | None = None,
    series: int | None = None,
    level: int = 0,
    nodata: float | str | None = None,
) -> Image:
    """As `read`, from the bytes of a file."""
    from clvision.io.storage.location import InMemory

    try:
        content = data if isinstance(data, bytes) else memoryview(data).tobytes()
    except TypeError:
        kind = type(data).__name__
        raise UsageError(f"decode takes a file's bytes, not {kind}; `read` takes a path") from None
    return _read(
        InMemory({_BYTES: content}, _BYTES), orient, indexed, max_pixels, dpi, series, level, nodata
    )


def info(path: str | os.PathLike[str], *, orient: bool = True) -> dict[str, Any]:
    """What a file's headers say: the record that `clvision info --json` prints."""
    from clvision.io.summary import summary

    return summary(as_path(path), orient)


def write(
    path: str | os.PathLike[str],
    image: Image | ArrayLike,
    *,
    format: str | None = None,
    quality: int | None = None,
    compression: int | None = None,
    strip: bool = False,
    keep: str | Sequence[str] = (),
    progressive: bool = False,
    max_bytes: int | str | None = None,
    preset: str | None = None,
    dpi: float | None = None,
    fps: float | str | None = None,
    bits: int | None = None,
) -> None:
    """Write a file atomically, as the command does. The format is the extension's, unless given."""
    options = _write_options(
        format, quality, compression, strip, keep, progressive, max_bytes, preset, dpi, fps, bits
    )
    _write(as_path(path), image, options)


def encode(
    image: Image | ArrayLike,
    format: str,
    *,
    quality: int | None = None,
    compression: int | None = None,
    strip: bool = False,
    keep: str | Sequence[str] = (),
    progressive: bool = False,
    max_bytes: int | str | None = None,
    preset: str | None = None,
    dpi: float | None = None,
    fps: float | str | None = None,
    bits: int | None = None,
) -> bytes:
    """The bytes of the file that `write` would make. `format` is an extension, such as "png"."""
    from clvision.io.storage.location import InMemory

    if not isinstance(format, str):
        raise UsageError(f"format is an extension such as 'png', not {type(format).__name__}")
    options = _write_options(
        format, quality, compression, strip, keep, progressive, max_bytes, preset, dpi, fps, bits
    )
    place = InMemory({}, _BYTES)
    _write(place, image, options)
    return place.objects[_BYTES]


def _checked(name: str, parse: Callable[[Any], Value], value: Any) -> Value | None:
    try:
        return None if value is None else parse(value)
    except (ValueError, TypeError, OverflowError) as error:
        raise UsageError(f"{name}: {error}") from None


def _read(
    place: str | Location,
    orient: bool,
    indexed: bool,
    max_pixels: int | None,
    dpi: float | None,
    series: int | None,
    level: int,
    nodata: float | str | None,
) -> Image:
    from clvision import io
    from clvision.io.options import parse_dpi, parse_nodata

    dpi = _checked("dpi", parse_dpi, dpi)
    options = io.ReadOptions(orient=orient, indexed=indexed, notice=WARNER.notice, dpi=dpi)
    options = options._replace(
        series=_checked("series", lambda value: integer(value, 0), series),
        level=_checked("level", lambda value: integer(value, 0), level) or 0,
        nodata=_checked("nodata", parse_nodata, nodata),
    )
    if most := _checked("max_pixels", lambda value: integer(value, 1, 2**63), max_pixels):
        options = options._replace(max_pixels=most)
    with io.open_image(place, options) as file:
        return Image._of([Held(frame.loaded()) for frame in file.frames])


def _write(place: str | Location, image: Image | ArrayLike, options: WriteOptions) -> None:
    from clvision import io
    from clvision.io import writing

    frames = (
        [held.frame() for held in image._held] if isinstance(image, Image) else frames_of(image)
    )
    format = writing.format_for(place, options)
    if options.progressive and format is not io.formats.JPEG:
        raise UsageError("progressive= has no use here: it is for JPEG")
    if options.bits and format and not format.one_bit:
        raise UsageError("bits= has no use here: it is for PNG, TIFF, PDF, BMP and PBM")
    if options.fps and format and "timing" not in format.keeps:
        raise UsageError("fps= has no use here: it is for animations, videos and TIFF")
    with io.Output(place, options) as output:
        for frame in frames:
            if options.dpi and frame.spec.tags.is_page:
                # Unlike the command's, this dpi is not also the one at which the page was drawn.
                tags = frame.spec.tags._replace(is_page=False)
                frame = frame.changed(frame.spec._replace(tags=tags))
            step = writing.last_step(frame.spec, options)
            output.add(_through(step, frame) if step else frame)


def _write_options(
    format: str | None,
    quality: int | None,
    compression: int | None,
    strip: bool,
    keep: str | Sequence[str],
    progressive: bool,
    max_bytes: int | str | None,
    preset: str | None,
    dpi: float | None,
    fps: float | str | None,
    bits: int | None,
) -> WriteOptions:
    from clvision.io import WriteOptions
    from clvision.io.options import PRESETS, parse_bits, parse_dpi, parse_fps, parse_kept

    if preset not in (None, *PRESETS):
        raise UsageError(f"preset: {preset!r} is not one of {', '.join(PRESETS)}")
    if keep and not (strip or preset):
        raise UsageError("keep= has no use without strip=True or a preset")
    return WriteOptions(
        format=format,
        quality=quality,
        compression=compression,
        strip=strip,
        notice=WARNER.notice,
        keep=_checked("keep", parse_kept, keep) or (),
        progressive=progressive,
        max_bytes=_checked("max_bytes", parse_file_size, max_bytes),
        preset=preset,
        dpi=_checked("dpi", parse_dpi, dpi),
        fps=_checked("fps", parse_fps, fps),
        bits=_checked("bits", parse_bits, bits),
    )


def _through(op: Op, frame: Frame) -> Frame:
    from clvision.device.choice import choose
    from clvision.run.engine import engine_for

    engine = engine_for(choose(), WARNER)
    return engine.frame(engine.apply(op, frame))
