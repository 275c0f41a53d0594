"""What Pillow lacks of BMP: profiles, and most layouts of channels by bit masks."""

from __future__ import annotations

import struct

from clvision.core import colour_spaces
from clvision.core.description import Colour
from clvision.core.frame import Frame
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io.formats import colours
from clvision.io.formats.reader import check_pixels, decoded_once
from clvision.io.metadata.resolution import from_per_metre
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT

_MASKS, _MASKS_WITH_ALPHA = 3, 6
_FIELDS = struct.Struct("<10xIIiiHHI4xii8x4I")
# Places in a file whose header is of version 5: its start and end, the colour space, the profile.
_HEADER, _HEADER_END, _SPACE, _PROFILE = 14, 138, 70, 126
_CALIBRATED, _EMBEDDED, _PERCEPTUAL = 0, b"DEBM", 4
_D65 = 0.3127, 0.329


def profile(data: bytes) -> bytes | None:
    is_version_5 = _HEADER + int.from_bytes(data[_HEADER : _HEADER + 4], "little") == _HEADER_END
    if not is_version_5 or len(data) < _HEADER_END or not data.startswith(_EMBEDDED, _SPACE):
        return None
    start, size = struct.unpack_from("<II", data, _PROFILE)
    return data[_HEADER + start : _HEADER + start + size] or None


def calibration(data: bytes) -> tuple[tuple[bytes, bytes], ...]:
    """A header's primaries and gamma, from version 4 on, as PNG's chunks."""
    if int.from_bytes(data[_HEADER : _HEADER + 4], "little") < 108 or len(data) < _HEADER + 108:
        return ()
    space, *ends, gamma = struct.unpack_from("<I9i4xI", data, _SPACE)
    primaries = np.reshape(ends, (3, 3)) / 2**30
    sums = primaries.sum(1, keepdims=True)
    if space != _CALIBRATED or not (sums > 0).all():
        return ()
    # They should be X, Y and Z, but many programs write x, y and z, and then white is D65.
    white = _D65 if np.allclose(sums, 1, atol=0.001) else primaries.sum(0)[:2] / sums.sum()
    return colour_spaces.png_chunks([*white, *(primaries / sums)[:, :2].flat], gamma / 2**16)


def with_profile(data: bytes, colour: Colour | None) -> bytes:
    """The file with a header of version 5, if it needs one. Its greys are RGB too."""
    if colour_spaces.is_srgb(colour):
        return data
    icc = colour_spaces.profile(colour)
    start, length = struct.unpack_from("<II", data, 10)
    has_masks_after = length == 40 and data[30] in (_MASKS, _MASKS_WITH_ALPHA)
    end = _HEADER + length + (0 if not has_masks_after else 12 if data[30] == _MASKS else 16)
    result = bytearray(data[:end].ljust(_HEADER_END, b"\0") + data[end:])
    size, start = len(result), start + _HEADER_END - end
    struct.pack_into("<IIII", result, 2, size + len(icc), 0, start, _HEADER_END - _HEADER)
    struct.pack_into("<III", result, _PROFILE - 4, _PERCEPTUAL, size - _HEADER, len(icc))
    result[_SPACE : _SPACE + 4] = _EMBEDDED
    return bytes(result) + icc


def with_masks(data: bytes, options: ReadOptions) -> Frame | None:
    """None if the file is of another kind."""
    start, header, width, height, _, bits, scheme, *rest = _FIELDS.unpack(
        data[:70].ljust(70, b"\0")
    )
    if header < 40 or scheme not in (_MASKS, _MASKS_WITH_ALPHA) or bits not in (16, 32):
        return None
    check_pixels(width, abs(height), options.max_pixels)
    pitch = (width * bits + 31) // 32 * 4
    if start + pitch * abs(height) > len(data):
        raise ValueError(CUT_SHORT)
    alpha = bool(rest[5]) and (header >= 56 or scheme == _MASKS_WITH_ALPHA)
    masks = rest[2 : 5 + alpha]
    shifts = [max((mask & -mask).bit_length() - 1, 0) for mask in masks]
    tops = [mask >> shift for mask, shift in zip(masks, shifts, strict=True)]
    if max(tops) > U16.highest:
        raise ValueError("it has more than 16 bits a channel")
    spec = Spec(width, abs(height), len(masks), U16 if max(tops) > U8.highest else U8, alpha)

    def decode() -> NDArray:
        rows = np.frombuffer(data, "uint8", pitch * spec.height, start).reshape(-1, pitch)
        words = rows.view(f"<u{bits // 8}")[:: -1 if height > 0 else 1, :width].astype("uint32")
        channels = (
            colours.rescaled(words >> shift & top, top or 1, spec.type.dtype)
            for shift, top in zip(shifts, tops, strict=True)
        )
        return np.stack(list(channels), axis=2)

    metadata = Metadata(
        icc=profile(data), png_colour=calibration(data), dpi=from_per_metre(*rest[:2])
    )
    return decoded_once(with_metadata(spec, metadata), decode)
