"""Photoshop's image resources, in which JPEG, TIFF and PNG files carry IPTC."""

from __future__ import annotations

import struct

PREFIX = b"Photoshop 3.0\0"
_SIGNATURE, _IPTC, _PATHS = b"8BIM", 0x0404, range(2000, 2998)


def resources(data: bytes) -> dict[int, bytes]:
    found: dict[int, bytes] = {}
    at = 0
    while data.startswith(_SIGNATURE, at) and at + 12 <= len(data):
        start = at + 12 + data[at + 6] // 2 * 2  # after a name, which is padded to an even length
        size = int.from_bytes(data[start - 4 : start])
        found.setdefault(int.from_bytes(data[at + 4 : at + 6]), data[start : start + size])
        at = start + size + size % 2
    return found


def iptc(data: bytes) -> bytes | None:
    """From resources, or from bare datasets."""
    data = data if data.startswith(b"\x1c") else resources(data).get(_IPTC, b"")
    # TIFF pads them with zeros, which are cut off where the last dataset ends.
    end = 0
    while data.startswith(b"\x1c", end):
        end += 5 + int.from_bytes(data[end + 3 : end + 5])
    return (data if any(data[end:]) else data[:end]) or None


def left_out(data: bytes) -> tuple[str, ...]:
    """Of the owner's work. The other resources are previews and Photoshop's own settings."""
    return ("Photoshop's path",) if any(number in _PATHS for number in resources(data)) else ()


def wrapped(iptc: bytes) -> bytes:
    return _SIGNATURE + struct.pack(">HHI", _IPTC, 0, len(iptc)) + iptc + bytes(len(iptc) % 2)
