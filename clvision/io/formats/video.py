"""What reading and writing video share: FFmpeg's names for layouts, colours and turns."""

from __future__ import annotations

from typing import Any

from av.video.reformatter import Interpolation

from clvision.core.image import U8, Spec
from clvision.core.lazy import np

DEFAULT_FPS = 25
# Code points of ITU-T H.273.
BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9
FULL_RANGE, LIMITED_RANGE = 2, 1
DEEP_WHITE = 255 << 8
"""What FFmpeg takes for white in 16-bit RGB, to and from YUV of limited range."""
# FFmpeg's quick conversions are off by a few levels, and differ from one processor to the next.
ACCURATE = (
    Interpolation.BILINEAR
    | Interpolation.ACCURATE_RND
    | Interpolation.FULL_CHR_H_INT
    | Interpolation.FULL_CHR_H_INP
    | Interpolation.BITEXACT
)
# A display matrix's a, b, c and d, which take (x, y) to (ax + cy, bx + dy), by EXIF's number.
_TURNS = {
    1: (1, 0, 0, 1),
    2: (-1, 0, 0, 1),
    3: (-1, 0, 0, -1),
    4: (1, 0, 0, -1),
    5: (0, 1, 1, 0),
    6: (0, 1, -1, 0),
    7: (0, -1, -1, 0),
    8: (0, -1, 1, 0),
}


def layout_of(spec: Spec) -> str:
    # FFmpeg's accurate conversion to packed 16-bit RGB overflows in bright colours.
    layouts = {1: ("gray", "gray16le"), 3: ("rgb24", "gbrp16le"), 4: ("rgba", "gbrap16le")}
    return layouts[spec.channels][spec.type != U8]


def orientation(picture: Any) -> int:
    """The nearest to the picture's display matrix."""
    if (matrix := picture.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    stated = np.frombuffer(bytes(matrix), "int32")[[0, 1, 3, 4]].astype("float64")
    return max(_TURNS, key=lambda turn: float(stated @ _TURNS[turn]))
