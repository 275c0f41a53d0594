"""The options of a whole run. Each parser loads what it needs, so that `--help` stays quick."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from clvision.core.params import integer
from clvision.core.sizes import parse_bytes, parse_file_size
from clvision.syntax.commands import flag, valued


def _shard(text: str) -> tuple[int, int]:
    index, slash, count = text.partition("/")
    if not slash:
        raise ValueError(f"{text!r} is not a part and a count such as 0/4")
    return integer(index, 0, integer(count, 1) - 1), integer(count)


def _raw(text: str) -> Any:
    from clvision.io.options import Raw

    return Raw.parse(text)


def _format(text: str) -> str:
    from clvision.io import formats

    extensions = [part.strip().lower().removeprefix(".") for part in text.split(",")]
    chosen = list(map(formats.named, extensions))
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"{text!r} names a format twice")
    if len(chosen) > 1 and formats.RAW in chosen:
        raise ValueError("raw cannot be one of several")
    return ",".join(extensions)


def _name(text: str) -> Any:
    from clvision.run.template import Template

    return Template(text)


def _preset(text: str) -> str:
    if text != "web":
        raise ValueError(f"{text!r} is not a preset; there is web")
    return text


def _quality(text: str) -> dict[str, int]:
    """By a format's name, and under "" for the rest."""
    from clvision.io import formats

    qualities: dict[str, int] = {}
    for part in text.split(","):
        extension, _, value = part.rpartition("=")
        format = formats.named(extension.strip()) if extension else None
        if format and format.setting != "quality":
            raise ValueError(f"{format.name} has no quality")
        if (name := format.name if format else "") in qualities:
            raise ValueError(f"there are two for {name or 'all formats'}; write jpg=80,webp=75")
        qualities[name] = integer(value, 1, 100)
    return qualities


def _keep(text: str) -> tuple[str, ...]:
    from clvision.io.options import parse_kept

    return parse_kept(text)


def _dpi(text: str) -> float:
    from clvision.io.options import parse_dpi

    return parse_dpi(text)


def _fps(text: str) -> float:
    from clvision.io.options import parse_fps

    return parse_fps(text)


def _nodata(text: str) -> float | str:
    from clvision.io.options import parse_nodata

    return parse_nodata(text)


def _bits(text: str) -> int:
    from clvision.io.options import parse_bits

    return parse_bits(text)


def _include(text: str) -> frozenset[str]:
    from clvision.io import formats

    return formats.requested(text)


def _suffix(text: str) -> str:
    if "/" in text or "\\" in text:
        raise ValueError("it is part of a file's name, and cannot hold a slash")
    return text


def _integer(low: int, high: int = 2**63) -> Callable[[str], int]:
    return lambda text: integer(text, low, high)


# For completion, which must not load the formats.
_EXTENSIONS = (
    *("png", "jpg", "tif", "bmp", "gif", "webp", "pnm", "pam", "pfm", "npy", "avif", "jxl"),
    *("jp2", "j2k", "tga", "ico", "hdr", "exr", "pdf", "mp4", "mov", "mkv", "webm", "zarr", "raw"),
)
RUN = click.Command(
    "clvision",
    add_help_option=False,
    params=[
        valued("-o", "DIR", "Write a batch into this folder.", name="output"),
        valued(
            "--format",
            "EXT",
            "The output format; several, as in jpg,webp; or raw[:LAYOUT].",
            _format,
            _EXTENSIONS,
        ),
        valued(
            "--name",
            "TEMPLATE",
            "Name a batch's outputs from {stem}, {ext}, {dir}, {width}, {height} and {frame}.",
            _name,
        ),
        valued("--suffix", "TEXT", "Put before each output's extension.", _suffix),
        valued(
            "--files-from",
            "FILE",
            "Read the inputs' names, one a line or NUL-separated, from FILE or from -.",
        ),
        flag("--in-place", "Let a batch replace its inputs."),
        flag("--no-clobber", "Skip outputs that exist."),
        flag("--resume", "Skip outputs that the same steps made from the same inputs."),
        valued(
            "--jobs", "N", "How many processes or threads. [default: one a core]", _integer(1, 1024)
        ),
        valued("--report", "FILE", "Write each input's outcome as JSON lines."),
        flag("--json", "Tables as JSON lines, not CSV."),
        valued("--table", "FILE", "Write the table here, not to standard output."),
        flag("--units", "Give lengths and areas in the file's unit, in tables and from distance."),
        flag("--3d", "Take z, or a plain stack's frames, as a third dimension.", "volumes"),
        flag("--sequence", "Take all inputs as the frames of one image."),
        flag("--split", "Write a file a frame, NAME-0000.EXT."),
        valued(
            "--quality",
            "1-100",
            "For JPEG [default: 95] and WebP [default: lossless]; or jpg=80,webp=75.",
            _quality,
        ),
        valued(
            "--max-bytes",
            "SIZE",
            "Lower the quality until a file fits, as in 60K.",
            parse_file_size,
        ),
        valued(
            "--preset",
            "web",
            "For publishing: sRGB, lossy and small, with no metadata but the copyright.",
            _preset,
            ("web",),
        ),
        valued("--dpi", "N", "The outputs' resolution, and how finely PDF pages are drawn.", _dpi),
        valued("--fps", "N", "Show this many frames a second, such as 25 or 30000/1001.", _fps),
        valued("--bits", "1", "Store black and white in one bit a pixel.", _bits, ("1",)),
        valued(
            "--include",
            "EXT,...",
            "Also take these documents and videos from folders.",
            _include,
            ("pdf", "mp4", "mov", "mkv", "webm"),
        ),
        flag("--progressive", "Write progressive JPEG."),
        valued("--compression", "0-9", "Effort for PNG and TIFF.", _integer(0, 9)),
        flag("--no-orient", "Keep the stored order of pixels."),
        flag("--strip", "Drop metadata."),
        valued(
            "--keep",
            "WHAT",
            "What --strip leaves: icc, copyright, orientation, date, camera, dpi, exif, xmp, iptc.",
            _keep,
        ),
        valued("--series", "N", "Read only this image of a file that has several.", _integer(0)),
        valued(
            "--level", "N", "Read this level of a pyramid. [default: 0, the largest]", _integer(0)
        ),
        valued("--nodata", "V|none", "The value that marks a pixel as missing.", _nodata),
        flag("--indexed", "Work on palette indices, and keep the palette."),
        valued("--raw", "WxH:LAYOUT", "Read headerless frames, such as 640x480:rgb24.", _raw),
        valued(
            "--device",
            "NAME",
            "auto, cpu, gpu, all, an index or a name.",
            str,
            ("auto", "cpu", "gpu", "all"),
        ),
        valued("--max-memory", "SIZE", "Budget for pixel buffers, such as 512M.", parse_bytes),
        valued(
            "--max-pixels", "N", "The largest frame to read or make. [default: 4e9]", _integer(1)
        ),
        valued("--shard", "I/N", "Take the I-th of N parts of a batch, from 0.", _shard),
        valued("--scheduler", "ADDRESS", "Run a batch on a Dask cluster."),
        valued("--recipe", "FILE", "Take the steps from this file."),
        flag("--explain", "Print the plan, and stop."),
        flag("--profile", "Print where the time went."),
        flag("--quiet", "No progress and no notices."),
        flag("--debug", "Show tracebacks."),
    ],
)
