"""The formats: their names, how to tell them apart, and what each can hold."""

from __future__ import annotations

import importlib
import os
import re
from typing import Any, NamedTuple

from clvision.core.errors import UsageError
from clvision.core.image import ALL_TYPES, F32, MAX_SIDE, U8, U16, PixelType
from clvision.io.options import Layout

MAGIC_LENGTH = 16
METADATA = ("icc", "cicp", "gamma", "exif", "xmp", "iptc", "comments", "text", "timing")

CAMERA_RAW = "it is camera raw, which clvision does not read; export a TIFF from a raw developer"
# Canon's three, Olympus's, Panasonic's, Fujifilm's, Minolta's and Sigma's. The rest are TIFFs.
CAMERA_RAW_MAGIC = (
    rb"II\*\0....CR|....ftypcrx |II.\0\0\0HEAPCCDR|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|\0MRM|FOVb"
)


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    magic: bytes
    """A pattern for the first bytes."""
    reader: str
    writer: str
    """Modules of this package, with `read(source, options)` and a class `Writer`."""
    types: tuple[PixelType, ...] = (U8,)
    channels: tuple[int, ...] = (1, 2, 3, 4)
    frames: bool = False
    """Whether one file holds several."""
    mixed: bool = False
    """Whether those may differ in size and type."""
    counts: bool = False
    """Whether it keeps 9- to 15-bit samples as they are."""
    palette: bool = False
    lossy: bool = False
    setting: str = ""
    """The option that tunes its coding: quality or compression."""
    most_side: int = MAX_SIDE
    marker: str = ""
    """If an image is a folder with this extension: the file in it that is read first, and
    written last."""
    keeps: tuple[str, ...] = ()
    """The metadata that its writer records, out of `METADATA`. Its writer gets no other:
    `conform` converts the rest, or drops it with a notice."""
    depths: tuple[int, ...] = ()
    """The numbers of bits between 8 and 16 that its header can state."""
    inks: bool = False
    """Whether it holds CMYK."""

    def module(self, name: str) -> Any:
        return importlib.import_module(f"{__name__}.{name}")


def _pnm(name: str, magic: bytes, channels: tuple[int, ...], *types: PixelType) -> Format:
    holds: dict[str, Any] = {"frames": True, "mixed": True, "counts": True, "channels": channels}
    return Format(name, (name.lower(),), magic, "pnm", "pnm", types=types or (U8, U16), **holds)


PNG = Format(
    "PNG",
    ("png",),
    rb"\x89PNG\r\n\x1a\n",
    "png_read",
    "png_write",
    (U8, U16),
    palette=True,
    setting="compression",
    keeps=METADATA,
)
JPEG = Format(
    "JPEG",
    ("jpg", "jpeg", "jpe", "jfif", "mpo"),
    rb"\xff\xd8\xff",
    "jpeg",
    "jpeg",
    channels=(1, 3),
    lossy=True,
    setting="quality",
    most_side=65500,
    keeps=("icc", "exif", "xmp", "iptc", "comments"),
    inks=True,
)
TIFF = Format(
    "TIFF",
    ("tif", "tiff", "btf"),
    rb"II[*+]\0|MM\0[*+]",
    "tiff_read",
    "tiff_write",
    ALL_TYPES,
    frames=True,
    mixed=True,
    counts=True,
    palette=True,
    setting="compression",
    keeps=("icc", "exif", "xmp", "iptc", "timing"),
    inks=True,
)
NPY = Format("NumPy", ("npy",), rb"\x93NUMPY", "npy", "npy", ALL_TYPES, frames=True, counts=True)
RAW = Format("raw", ("raw",), rb"(?!)", "raw", "raw", ALL_TYPES, frames=True, counts=True)
WEBP = Format(
    "WebP",
    ("webp",),
    rb"RIFF....WEBP",
    "pillow_read",
    "pillow_write",
    channels=(3, 4),
    frames=True,
    setting="quality",
    most_side=16383,
    keeps=("icc", "exif", "xmp", "timing"),
)
_BMP = Format(
    "BMP",
    ("bmp", "dib"),
    rb"BM.{12}[\x0c-\x7c]\0",
    "pillow_read",
    "pillow_write",
    channels=(1, 3, 4),
    palette=True,
    keeps=("icc",),
)
_GIF = Format(
    "GIF",
    ("gif",),
    rb"GIF8[79]a",
    "gif",
    "pillow_write",
    channels=(1, 3, 4),
    frames=True,
    palette=True,
    most_side=65535,
    keeps=("comments", "timing"),
)
_AVIF = Format(
    "AVIF",
    ("avif",),
    rb"....ftyp(avi[fs]|mif1)",
    "avif",
    "avif",
    channels=(1, 3, 4),
    frames=True,
    lossy=True,
    setting="quality",
    most_side=65535,
    keeps=("icc", "cicp", "exif", "xmp", "timing"),
    depths=(10, 12),
)
_JXL = Format(
    "JPEG XL",
    ("jxl",),
    rb"\xff\x0a|\0\0\0\x0cJXL ",
    "jxl_read",
    "jxl_write",
    (U8, U16, F32),
    frames=True,
    setting="quality",
    keeps=_AVIF.keeps,
    depths=tuple(range(9, 16)),
)

FORMATS = (
    PNG,
    JPEG,
    TIFF,
    _BMP,
    _GIF,
    WEBP,
    _pnm("PBM", rb"P[14][\s#]", (1,), U8),
    _pnm("PGM", rb"P[25][\s#]", (1,)),
    _pnm("PPM", rb"P[36][\s#]", (3,)),
    _pnm("PNM", rb"(?!)", (1, 3)),
    _pnm("PAM", rb"P7\s", (1, 2, 3, 4)),
    _pnm("PFM", rb"P[Ff]\s", (1, 3), F32),
    NPY,
    _AVIF,
    _JXL,
)
BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}


def sniff(start: bytes) -> Format | None:
    return next((f for f in FORMATS if re.match(f.magic, start, re.DOTALL)), None)


def extension_of(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def is_image_name(path: str) -> bool:
    return extension_of(path) in BY_EXTENSION


def claiming(name: str) -> Format | None:
    """The format whose images are folders named like this."""
    format = BY_EXTENSION.get(extension_of(name.rstrip("/")))
    return format if format and format.marker else None


def is_folder_of_images(path: str) -> bool:
    """As against a file, or a folder that is one image."""
    return os.path.isdir(path) and not claiming(path)


def named(text: str) -> Format:
    """From `--format`: an extension, or raw[:LAYOUT]. Raises ValueError."""
    name, _, layout = text.lower().removeprefix(".").partition(":")
    if name == "raw":
        if layout:
            Layout.parse(layout)
        return RAW
    if layout or name not in BY_EXTENSION:
        raise ValueError(f"{text!r} is not a format; use one of {listing()}, raw")
    return BY_EXTENSION[name]


def for_output(path: str, format: str | None) -> Format:
    if format is not None:
        try:
            return named(str(format))
        except ValueError as error:
            raise UsageError(f"--format: {error}") from None
    if not is_image_name(path):
        fault = f"unknown extension .{extension_of(path)}" if extension_of(path) else "no extension"
        raise UsageError(f"{path}: {fault}; use one of {listing()}, or --format")
    return BY_EXTENSION[extension_of(path)]


def listing() -> str:
    return ", ".join(format.extensions[0] for format in FORMATS)
