"""Encodes an image on the device as a baseline JPEG."""

from __future__ import annotations

import struct
from functools import lru_cache

import simplejpeg

from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, View
from clvision.io.formats.jpeg_gpu import tables
from clvision.io.formats.jpeg_segments import scan_data_start, split_header
from clvision.ops.common.tables import on_device

# A unit's 1, 3, 4 or 6 blocks divide the group. Noise at quality 100 takes 100 bytes a block.
_GROUP, _BYTES_A_BLOCK = 192, 128
_SLOT_WORDS = _GROUP * _BYTES_A_BLOCK // 4
_STUFFING_GROUP = 64
_MAX_BLOCKS = 1 << 22
_LUMA_BLOCKS = {"Gray": (1, 1), "444": (1, 1), "422": (2, 1), "420": (2, 2)}
_BASELINE = 0xC0
# Below this quality the host's library takes its fast transform.
_ACCURATE_FROM = 96


def encode(run: Run, image: View, quality: int, sampling: str) -> bytes | None:
    """The file that `simplejpeg.encode_jpeg` gives for these pixels."""
    wide, tall = _LUMA_BLOCKS[sampling]
    units = ceil_div(image.width, 8 * wide) * ceil_div(image.height, 8 * tall)
    unit_blocks = wide * tall + image.channels - 1
    if units * unit_blocks > _MAX_BLOCKS:
        return None
    count = ceil_div(units, _GROUP // unit_blocks - 1)
    slots = run.array("uint32", count * _SLOT_WORDS)
    slot_bits, sizes = run.array("int32", count), run.array("int32", count)
    coding = on_device(run, _tables, quality, sampling)
    kernel = run.kernel(
        "jpeg/encode_blocks.cl", "encode_blocks", GROUP=_GROUP, SLOT_WORDS=_SLOT_WORDS
    )
    how = coding, wide, tall, quality < _ACCURATE_FROM
    kernel.launch((count * _GROUP,), (_GROUP,), slots, slot_bits, image, *how)

    stuff = run.kernel(
        "jpeg/encode_bytes.cl", "stuff", GROUP=_STUFFING_GROUP, SLOT_WORDS=_SLOT_WORDS
    )
    shape = (count * _STUFFING_GROUP,), (_STUFFING_GROUP,)
    stuff.launch(*shape, sizes, sizes, slots, slot_bits, count, 0)
    lengths = run.read(sizes).tolist()
    if min(lengths) < 0:
        return None
    scan = run.array("uint8", sum(lengths))
    stuff.launch(*shape, scan, sizes, slots, slot_bits, count, 1)
    before, after = _header(quality, sampling)
    size = struct.pack(">HH", image.height, image.width)
    return b"".join([before, size, after, run.read(scan).data, b"\xff\xd9"])


@lru_cache(maxsize=16)
def _host_file(quality: int, sampling: str) -> bytes:
    """Of one pixel. Its header and its tables serve for any size."""
    channels, space = (1, "GRAY") if sampling == "Gray" else (3, "RGB")
    return bytes(
        simplejpeg.encode_jpeg(np.zeros((1, 1, channels), "uint8"), quality, space, sampling)
    )


@lru_cache(maxsize=16)
def _header(quality: int, sampling: str) -> tuple[bytes, bytes]:
    """All before the height and width, and all between them and the scan's bits."""
    data = _host_file(quality, sampling)
    segments = split_header(data)
    size_at = data.index(dict(segments.found)[_BASELINE]) + 1
    return data[:size_at], data[size_at + 4 : scan_data_start(data, segments.scan)]


def _tables(run: Run, quality: int, sampling: str) -> Array:
    """As kernels/jpeg/encode_blocks.cl takes them."""
    segments = split_header(_host_file(quality, sampling)).found
    huffman, parts = tables.huffman_tables(segments), list[NDArray]()
    for number, steps in sorted(tables.quantisation_tables(segments).items()):
        divisors = (np.array(steps) * _gains(quality) + 1024) >> 11
        parts += divisors // 2, (1 << 31) // divisors + 1
        for table in (huffman[number], huffman[tables.AC + number]):
            parts.append(np.zeros(256, "int64"))
            parts[-1][list(table.symbols)] = [code << 8 | length for code, length in table.codes()]
    return run.upload(np.concatenate(parts).astype("uint32"))


def _gains(quality: int) -> NDArray:
    """By which the transform leaves each coefficient too large, in units of 2^-11."""
    gains = (
        np.cos(np.arange(8) * np.pi / 16) * np.sqrt(2) if quality < _ACCURATE_FROM else np.ones(8)
    )
    gains[0] = 1
    places = [(y, x) for y in range(8) for x in range(8)]
    zigzag = sorted(places, key=lambda at: (sum(at), at[0] if sum(at) % 2 else at[1]))
    return np.array([round(gains[y] * gains[x] * 2**14) for y, x in zigzag])
