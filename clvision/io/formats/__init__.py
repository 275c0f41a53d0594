"""The formats: their names, how to tell them apart, and what each can hold."""

from __future__ import annotations

import contextlib
import importlib
import os
import re
import zlib
from functools import cache
from typing import Any, NamedTuple

from clvision.core.errors import UsageError
from clvision.core.image import ALL_TYPES, F32, MAX_SIDE, S16, U8, U16, U32, PixelType
from clvision.core.paths import is_url, split_extension
from clvision.io.options import Layout
from clvision.io.storage.location import Location, located

MAGIC_LENGTH = 64
LONG_MAGIC_LENGTH = 1024
"""For the few formats that the first bytes do not tell."""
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
    """Modules of this package, with `read(source, options)` and a class `Writer`. A format that is
    only read has no writer."""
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
    markers: tuple[str, ...] = ()
    """If an image is a folder with this extension: the files of which one is in it. That is read
    first, and written last."""
    keeps: tuple[str, ...] = ()
    """The metadata that its writer records, out of `METADATA`. Its writer gets no other:
    `conform` converts the rest, or drops it with a notice."""
    depths: tuple[int, ...] = ()
    """The numbers of bits between 8 and 16 that its header can state."""
    inks: bool = False
    """Whether it holds CMYK."""
    one_bit: bool = False
    """Whether it can store black and white in one bit a pixel."""
    resolution: bool = False
    """Whether it has a place of its own for dots an inch."""
    extra: str = ""
    """The extra of the package that brings its library, if a default install lacks that."""
    on_request: bool = False
    """Whether a folder's files are passed over without `--include`: documents and videos."""
    gives_way: bool = False
    """Whether a folder's file yields to those in other formats when their names clash. Scripts
    count on those names, from before clvision read this format."""

    written_as: str = ""
    """For one that is only read: the extension of its outputs in a batch, if that is fixed."""

    def is_installed(self) -> bool:
        return not self.extra or _is_importable(self.reader)

    def module(self, name: str) -> Any:
        """Raises ValueError if its library is missing."""
        try:
            return _module(name)
        except ModuleNotFoundError as error:
            lacking = f"the extra `{self.extra}`" if self.extra else f"the library {error.name}"
            package = f'"clvision[{self.extra}]"' if self.extra else "clvision"
            raise ValueError(
                f"{self.name} needs {lacking}; install it with: pip install {package}"
            ) from error


@cache
def _module(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")


@cache
def _is_importable(name: str) -> bool:
    try:
        return bool(_module(name))
    except ModuleNotFoundError:
        return False


def _pnm(name: str, magic: bytes, channels: tuple[int, ...], *types: PixelType) -> Format:
    holds: dict[str, Any] = {"frames": True, "mixed": True, "counts": True, "channels": channels}
    if name != "PFM":
        holds["keeps"] = ("comments",)
    return Format(name, (name.lower(),), magic, "pnm", "pnm", types=types or (U8, U16), **holds)


PNG = Format(
    "PNG",
    ("png",),
    rb"\x89PNG\r\n\x1a\n",
    "png_read",
    "png_write",
    (U8, U16),
    frames=True,
    palette=True,
    one_bit=True,
    resolution=True,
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
    resolution=True,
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
    one_bit=True,
    resolution=True,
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
    one_bit=True,
    resolution=True,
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
    rb"....ftyp(....){0,13}avi[fs]",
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
_HEIC = Format(
    "HEIC",
    ("heic", "heif", "hif"),
    rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "heif",
    "",
    lossy=True,
    gives_way=True,
)
JPEG_2000 = Format(
    "JPEG 2000",
    ("jp2", "jpx", "jpf"),
    rb"\0\0\0\x0cjP  ",
    "jpeg2000",
    "jpeg2000",
    (U8, U16, S16),
    counts=True,
    setting="quality",
    keeps=("icc", "exif", "xmp", "iptc"),
    resolution=True,
    gives_way=True,
)
_CODESTREAM = JPEG_2000._replace(
    name="J2K",
    extensions=("j2k", "j2c", "jpc"),
    magic=rb"\xff\x4f\xff\x51",
    keeps=(),
    resolution=False,
)
_TGA = Format(
    "TGA",
    ("tga",),
    # It has no signature, so this is every sound header: with no palette, or with one.
    rb".(\x00[\x02\x03\x0a\x0b]\x00{4}.|\x01[\x01-\x03\x09-\x0b].{4}[\x0f\x10\x18\x20])"
    rb".{8}[\x01\x08\x0f\x10\x18\x20][\x00-\x3f]",
    "tga",
    "tga",
    most_side=65535,
    keeps=("comments",),
    gives_way=True,
)
_ICO = Format(
    "ICO",
    ("ico",),
    rb"\0\0\x01\0[^\0]\0",
    "ico",
    "ico",
    frames=True,
    mixed=True,
    most_side=256,
    gives_way=True,
)
RADIANCE = Format(
    "Radiance HDR",
    ("hdr",),
    rb"#\?(RADIANCE|RGBE)",
    "radiance",
    "radiance",
    (F32, U8, U16),
    channels=(3,),
    keeps=("icc", "cicp", "gamma", "comments"),
    gives_way=True,
)
_EXR = Format(
    "OpenEXR",
    ("exr",),
    rb"v/1\x01",
    "exr",
    "exr",
    (F32, U8, U16, U32),
    keeps=("icc", "cicp", "gamma", "comments", "text"),
    resolution=True,
    gives_way=True,
)
PDF = Format(
    "PDF",
    ("pdf",),
    rb"(\xef\xbb\xbf)?\s*%PDF-",
    "pdf_read",
    "pdf_write",
    channels=(1, 3),
    frames=True,
    mixed=True,
    one_bit=True,
    resolution=True,
    setting="quality",
    keeps=("icc", "xmp", "text"),
    on_request=True,
)

OME_ZARR = Format(
    "OME-Zarr",
    ("zarr",),
    rb"(?!)",
    "ome_zarr.read",
    "ome_zarr.write",
    ALL_TYPES,
    frames=True,
    mixed=True,  # its writer refuses those, in its own words
    counts=True,
    setting="compression",
    markers=("zarr.json", ".zattrs"),
    extra="science",
)
_ZARR_VERSIONS = ("0.4", "0.5")
_READ_ONLY: dict[str, Any] = {"extra": "science", "gives_way": True, "written_as": "tif"}
DICOM = Format("DICOM", ("dcm", "ima", "dicom"), rb".{128}DICM", "dicom.read", "", **_READ_ONLY)
NIFTI = Format("NIfTI", ("nii", "nii.gz"), rb".{344}n\+1\0|....n\+2\0", "nifti", "", **_READ_ONLY)


def _video(name: str, extensions: tuple[str, ...], magic: bytes) -> Format:
    return Format(
        name,
        extensions,
        magic,
        "video_read",
        "video_write",
        (U8, U16),
        channels=(1, 3),
        frames=True,
        lossy=True,
        setting="quality",
        most_side=16384,
        keeps=("cicp", "comments", "text", "timing"),
        extra="video",
        on_request=True,
    )


# A file is in the first whose pattern it matches.
FORMATS = (
    PNG,
    JPEG,
    TIFF,
    _BMP,
    _GIF,
    WEBP,
    _pnm("PBM", rb"P[14][\s#]", (1,), U8)._replace(one_bit=True),
    _pnm("PGM", rb"P[25][\s#]", (1,)),
    _pnm("PPM", rb"P[36][\s#]", (3,)),
    _pnm("PNM", rb"(?!)", (1, 3)),
    _pnm("PAM", rb"P7\s", (1, 2, 3, 4)),
    _pnm("PFM", rb"P[Ff]\s", (1, 3), F32),
    NPY,
    _AVIF,
    _JXL,
    _HEIC,
    JPEG_2000,
    _CODESTREAM,
    RADIANCE,
    _EXR,
    PDF,
    _video("QuickTime", ("mov",), rb"....(ftypqt  |(moov|mdat|wide).)"),
    _video("MP4", ("mp4", "m4v"), rb"....ftyp(?!crx )...."),
    _video("WebM", ("webm",), rb"\x1aE\xdf\xa3.{4,40}webm")._replace(types=(U8,)),
    _video("Matroska", ("mkv",), rb"\x1aE\xdf\xa3.{5}"),
    OME_ZARR,
    DICOM,
    NIFTI,
    _ICO,
    _TGA,
)
BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}
# A label image, a series, or the well or field of a plate.
_PART_OF_ZARR = re.compile(r"\.zarr(/\w+)*/(\d+|labels/[^/]+)/?$")


def sniff(start: bytes) -> Format | None:
    for format in FORMATS:
        if _pattern(format.magic).match(start):
            return format
    return None


def sniff_further(start: bytes) -> Format | None:
    """From `LONG_MAGIC_LENGTH` bytes. Only NIfTI is read through gzip."""
    if not start.startswith(b"\x1f\x8b"):
        return sniff(start)
    with contextlib.suppress(zlib.error):
        if _pattern(NIFTI.magic).match(zlib.decompressobj(31).decompress(start, len(start) + 348)):
            return NIFTI
    return None


@cache
def _pattern(magic: bytes) -> re.Pattern[bytes]:
    return re.compile(magic, re.DOTALL)


def extension_of(path: str) -> str:
    return split_extension(path)[1][1:].lower()


def is_image_name(path: str) -> bool:
    return extension_of(path) in BY_EXTENSION or claiming(path) is not None


def claiming(name: str) -> Format | None:
    """The format whose images are folders named like this."""
    format = BY_EXTENSION.get(extension_of(name.rstrip("/")))
    if format:
        return format if format.markers else None
    return OME_ZARR if ".zarr/" in name and _PART_OF_ZARR.search(name) else None


def first_slice(folder: Location) -> Location | None:
    """Of a folder that is a DICOM series, and so is one image."""
    from clvision.io.formats.dicom import folders

    return folders.first_slice(folder, lambda n: BY_EXTENSION.get(extension_of(n), DICOM) != DICOM)


def is_one_image(folder: str) -> bool:
    return bool(claiming(folder) or first_slice(located(folder)))


def is_folder_of_images(path: str) -> bool:
    """As against a file, or a folder that is one image."""
    if is_url(path):
        # A request is spared, since few folders there are named like an image.
        return not is_image_name(path) and located(path).is_folder() and not is_one_image(path)
    return os.path.isdir(path) and not is_one_image(path)


def named(text: str) -> Format:
    """From `--format`: an extension, zarr:VERSION or raw[:LAYOUT]. Raises ValueError."""
    name, _, layout = text.lower().removeprefix(".").partition(":")
    if name == "raw":
        if layout:
            Layout.parse(layout)
        return RAW
    if name == "zarr" and layout in _ZARR_VERSIONS:
        return OME_ZARR
    if layout or name not in BY_EXTENSION:
        raise ValueError(f"{text!r} is not a format; use one of {listing()}, zarr:0.4, raw")
    return _written(BY_EXTENSION[name])


def _written(format: Format) -> Format:
    if not format.writer:
        instead = "tif or zarr" if format.written_as else "jpg, avif or png"
        raise ValueError(f"{format.name} is read, but not written; use {instead}")
    return format


def requested(text: str) -> frozenset[str]:
    """From `--include`: the names of the formats. Raises ValueError."""
    offered = {name: format for name, format in BY_EXTENSION.items() if format.on_request}
    words = [word.strip().removeprefix(".") for word in text.lower().split(",")]
    if unknown := [word for word in words if word not in offered]:
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(offered)}")
    return frozenset(offered[word].name for word in words)


def for_output(path: str, format: str | None) -> Format:
    if format is not None:
        try:
            return named(str(format))
        except ValueError as error:
            raise UsageError(f"--format: {error}") from None
    if not is_image_name(path):
        fault = f"unknown extension .{extension_of(path)}" if extension_of(path) else "no extension"
        raise UsageError(f"{path}: {fault}; use one of {listing()}, or --format")
    try:
        return _written(claiming(path) or BY_EXTENSION[extension_of(path)])
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def listing(with_unwritten: bool = False) -> str:
    return ", ".join(each.extensions[0] for each in FORMATS if each.writer or with_unwritten)
