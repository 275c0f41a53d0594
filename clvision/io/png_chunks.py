"""What reading and writing PNG share."""

from __future__ import annotations

from zlib_ng import zlib_ng

SIGNATURE = b"\x89PNG\r\n\x1a\n"
XMP_KEY = b"XML:com.adobe.xmp\0"
COLOUR_CHUNKS = (b"cICP", b"sRGB", b"gAMA", b"cHRM")


def checksum(kind: bytes, *data: bytes | memoryview) -> int:
    result = zlib_ng.crc32(kind)
    for piece in data:
        # Beyond 5 KB the library gives up the interpreter's lock, and a file of a thousand small
        # chunks would wait a thousand times to get it back.
        step = 5000 if len(piece) <= 1 << 16 else len(piece)
        for start in range(0, len(piece), step):
            result = zlib_ng.crc32(piece[start : start + step], result)
    return int(result)


def chunk(kind: bytes, *data: bytes | memoryview) -> list[bytes | memoryview]:
    """A chunk's pieces, with `data` not copied."""
    return [sum(map(len, data)).to_bytes(4), kind, *data, checksum(kind, *data).to_bytes(4)]
