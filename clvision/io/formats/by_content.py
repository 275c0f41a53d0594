"""Finds a file's format from its first bytes."""

from __future__ import annotations

import contextlib
import re
import zlib
from functools import cache

from clvision.core.errors import FileError
from clvision.io.formats import unread
from clvision.io.formats.by_name import extension_of, listing
from clvision.io.formats.format import Format
from clvision.io.formats.table import DICOM, FORMATS, NIFTI, TIFF
from clvision.io.storage.source import Source

# The second is for the few formats that the first bytes do not tell.
MAGIC_LENGTH, _LONG_MAGIC_LENGTH = 64, 1024

# Canon's three, Olympus's, Panasonic's, Fujifilm's, Minolta's and Sigma's. The rest are TIFFs.
_CAMERA_RAW_MAGIC = (
    rb"II\*\0....CR|....ftypcrx |II.\0\0\0HEAPCCDR|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD|\0MRM|FOVb"
)


def format_of(source: Source, name: str) -> Format:
    """Raises FileError for a file that is in none. It leaves the source where it was."""
    # A tiny picture in a live stream may be shorter than the longest signature.
    found = sniff(source.peek(8)) if source.size is None else None
    found = found or sniff(source.peek(MAGIC_LENGTH))
    if found in (None, TIFF) and _pattern(_CAMERA_RAW_MAGIC).match(source.peek(MAGIC_LENGTH)):
        raise FileError(f"{name}: {unread.CAMERA_RAW}")
    # DICOM's first bytes are free, and often hold what is left of a TIFF header.
    is_named_tiff = extension_of(name) in TIFF.extensions
    if found is TIFF and not is_named_tiff and source.peek(132)[128:] == b"DICM":
        return DICOM
    found = found or _sniff_unzipped(source.peek(_LONG_MAGIC_LENGTH))
    if not found:
        if refusal := unread.refusal(source.peek(unread.LOOK_AHEAD), extension_of(name)):
            raise FileError(f"{name}: {refusal}")
        raise FileError(
            f"{name}: it is not an image in a known format "
            f"({listing(with_unwritten=True)}); for headerless frames, use --raw"
        )
    return found


def sniff(start: bytes) -> Format | None:
    for format in FORMATS:
        if _pattern(format.magic).match(start):
            return format
    return None


def _sniff_unzipped(start: bytes) -> Format | None:
    """Only NIfTI is read through gzip."""
    if not start.startswith(b"\x1f\x8b"):
        return sniff(start)
    with contextlib.suppress(zlib.error):
        if _pattern(NIFTI.magic).match(zlib.decompressobj(31).decompress(start, len(start) + 348)):
            return NIFTI
    return None


@cache
def _pattern(magic: bytes) -> re.Pattern[bytes]:
    return re.compile(magic, re.DOTALL)
