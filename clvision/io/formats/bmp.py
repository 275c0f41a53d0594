"""BMP whose channels are given by bit masks, of which Pillow knows only a few layouts."""

from __future__ import annotations

import struct

from clvision.core.frame import Frame
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io.formats import colours
from clvision.io.metadata.resolution import from_per_metre
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, check_pixels, decoded_once

_MASKS, _MASKS_WITH_ALPHA = 3, 6
_FIELDS = struct.Struct("<10xIIiiHHI4xii8x4I")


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

    return decoded_once(with_metadata(spec, Metadata(dpi=from_per_metre(*rest[:2]))), decode)
