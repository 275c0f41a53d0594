"""Every format, and what it can hold."""

from __future__ import annotations

from typing import Any

from clvision.core.image import ALL_TYPES, F32, S16, U8, U16, U32, PixelType
from clvision.io.formats.format import METADATA, Format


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
PBM = _pnm("PBM", rb"P[14][\s#]", (1,), U8)._replace(one_bit=True)
NPY = Format("NumPy", ("npy",), rb"\x93NUMPY", "npy", "npy", ALL_TYPES, frames=True, counts=True)
RAW = Format("raw", ("raw",), rb"(?!)", "raw", "raw", ALL_TYPES, frames=True, counts=True)
WEBP = Format(
    "WebP",
    ("webp",),
    rb"RIFF....WEBP",
    "webp",
    "webp",
    channels=(3, 4),
    frames=True,
    setting="quality",
    most_side=16383,
    keeps=("icc", "exif", "xmp", "timing"),
)
BMP = Format(
    "BMP",
    ("bmp", "dib"),
    rb"BM.{12}[\x0c-\x7c]\0",
    "bmp",
    "bmp",
    channels=(1, 3, 4),
    palette=True,
    keeps=("icc",),
    one_bit=True,
    resolution=True,
)
GIF = Format(
    "GIF",
    ("gif",),
    rb"GIF8[79]a",
    "gif_read",
    "gif_write",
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
    BMP,
    GIF,
    WEBP,
    PBM,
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
