"""A PNG's filtered rows, through libdeflate, which inflates twice as fast as libpng does."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from imagecodecs import DeflateError, deflate_decode, delta_decode
from zlib_ng import zlib_ng

from clvision.core.image import U8, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.io.formats.png_chunks import joined_data

# Smaller images gain nothing, and larger ones should not be in memory three times.
_MIN_BYTES, _MAX_BYTES = 1 << 16, 1 << 28
_STORED_BLOCK = 65535
_SUB, _LAST_FILTER = 1, 4


def inflated(data: Sequence[memoryview], height: int, row_bytes: int) -> NDArray | None:
    """Each row after its filter's number. None leaves the image, and any verdict, to libpng."""
    size = height * (1 + row_bytes)
    if not _MIN_BYTES <= size <= _MAX_BYTES:
        return None
    rows = np.empty(size, "uint8")
    try:
        length = len(deflate_decode(joined_data(data), out=rows))
    except DeflateError:
        return None
    return rows.reshape(height, -1) if length == size else None


def decoded_on(run: Run, data: Sequence[memoryview], image: Spec) -> View | None:
    """For plain 8-bit samples. The kernel undoes the filters several times as fast as libpng."""
    if not run.target.unfilters_png:
        return None
    try:
        rows = inflated(data, image.height, image.row_bytes)
    except ValueError:
        return None
    if rows is None or rows[:, 0].max() > _LAST_FILTER:
        return None
    result = run.image(image)
    filtered = run.upload_image(rows[..., None], Spec(rows.shape[1], len(rows), 1, U8))
    run.kernel("common/unfilter_png.cl", "unfilter").launch((1,), None, result, filtered)
    run.finish()  # which frees the rows
    return result


def all_differences(rows: NDArray) -> bool:
    """Whether every row has the Sub filter, as in the files of OpenCV and other fast writers."""
    return bool((rows[:, 0] == _SUB).all())


def summed(rows: NDArray, channels: int) -> NDArray:
    pixels = rows[:, 1:].reshape(len(rows), -1, channels).copy()
    return np.asarray(delta_decode(pixels, axis=1, out=pixels))


def stored(rows: NDArray) -> bytes:
    """As a zlib stream with no compression, for libpng to undo the filters."""
    data = rows.reshape(-1).data
    pieces: list[bytes | memoryview] = [b"\x78\x01"]
    for start in range(0, len(data), _STORED_BLOCK):
        block, is_last = data[start : start + _STORED_BLOCK], start + _STORED_BLOCK >= len(data)
        pieces += struct.pack("<BHH", is_last, len(block), ~len(block) & 0xFFFF), block
    return b"".join([*pieces, zlib_ng.adler32(data).to_bytes(4)])


def unfiltered(data: Sequence[memoryview], height: int, row_bytes: int, step: int) -> NDArray:
    """The rows as bytes, through Pillow, which takes any size. A pixel has `step` bytes."""
    from PIL import Image

    stream = bytes(joined_data(data))

    def decoded(mode: str, layout: str) -> NDArray:
        size = row_bytes // step, height
        return np.asarray(Image.frombytes(mode, size, stream, "zip", layout))

    if step <= 4:
        mode = ("L", "LA", "RGB", "RGBA")[step - 1]
        return decoded(mode, mode).reshape(height, row_bytes)
    # Of 16-bit colour it gives one byte a sample at a time.
    mode = "RGB" if step == 6 else "RGBA"
    halves = [decoded(mode, f"{mode};16{order}") for order in "BL"]
    return np.stack(halves, axis=-1).reshape(height, row_bytes)
