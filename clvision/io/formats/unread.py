"""Formats that clvision knows and does not read, so that an error can name them."""

from __future__ import annotations

import re
from typing import NamedTuple

CAMERA_RAW = "it is camera raw, which clvision does not read; export a TIFF from a raw developer"


class Unread(NamedTuple):
    name: str
    extensions: str
    magic: bytes
    advice: str = "save it as PNG or TIFF"


_DRAW = "draw it to a PNG or a PDF first"
_REPACK = "repack it with `ffmpeg -i IN -c copy OUT.mkv`"
_KNOWN = (
    Unread("SVG", "svg svgz", rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg[\s>:]", _DRAW),
    Unread("PostScript", "ps eps", rb"%!PS|\xc5\xd0\xd3\xc6", _DRAW),
    Unread("a Windows metafile", "wmf emf", rb"\xd7\xcd\xc6\x9a|\x01\0\0\0.{36} EMF", _DRAW),
    Unread("a Photoshop document", "psd psb", rb"8BPS"),
    Unread("a GIMP document", "xcf", rb"gimp xcf"),
    Unread("DjVu", "djvu djv", rb"AT&TFORM", "convert it to PDF or TIFF"),
    Unread("FITS", "fits fit fts", rb"SIMPLE  =", "convert it to TIFF"),
    Unread("JPEG XR", "jxr wdp", rb"II\xbc"),
    Unread("a DirectDraw texture", "dds", rb"DDS \x7c"),
    Unread("QOI", "qoi", rb"qoif"),
    Unread("PCX", "pcx", rb"(?!)"),
    Unread("an Apple icon", "icns", rb"icns"),
    Unread("AVI video", "avi", rb"RIFF....AVI ", _REPACK),
    Unread("MPEG video", "mpg mpeg mts m2ts", rb"\0\0\x01[\xb3\xba]", _REPACK),
    Unread("Windows Media or Flash video", "wmv flv", rb"0&\xb2u|FLV\x01", _REPACK),
)
_RAW_EXTENSIONS = "3fr arw cr2 cr3 crw dng iiq mrw nef nrw orf pef raf rw2 srw x3f"
LOOK_AHEAD = 4096
"""An SVG may begin with a long comment."""


def refusal(start: bytes, extension: str) -> str | None:
    """For a file in none of the formats that are read. Its content counts before its name."""
    found = [each for each in _KNOWN if re.match(each.magic, start, re.DOTALL)]
    if found := found or [each for each in _KNOWN if extension in each.extensions.split()]:
        return f"it is {found[0].name}, which clvision does not read; {found[0].advice}"
    return CAMERA_RAW if extension in _RAW_EXTENSIONS.split() else None
