"""Decodes a JPEG on the device: one scan of grey or YCbCr, at the full or a reduced size."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import simplejpeg

from clvision.core.image import Spec
from clvision.core.launch import Device
from clvision.core.lazy import np
from clvision.core.sizes import ceil_div, round_up
from clvision.core.view import View
from clvision.io.formats.jpeg_gpu import tables
from clvision.io.formats.jpeg_segments import RESTART_INTERVAL, scan_data_start

_GROUP, _RUN_IN, _PIECE_BYTES = 128, 8, 512
# A photograph falls into step in 3 to 7 rounds. A flat stretch may take a round for each piece.
_SCAN = {"GROUP": _GROUP, "RUN_IN": _RUN_IN, "PIECE_BYTES": _PIECE_BYTES, "MAX_ROUNDS": 64}
_RECORD_WORDS = 8
# These keep every index within 31 bits.
_MAX_BLOCKS, _MAX_SCAN_BYTES = 1 << 24, 1 << 28
# Of a smaller picture, several reductions give one size, and only the host knows which it takes.
_MIN_REDUCED_SIDE = 64

_SEQUENTIAL = 0xC0, 0xC1
_LUMA_SAMPLINGS = (0x11, 0x21, 0x12, 0x22, 0x41, 0x14)


class _Layout(NamedTuple):
    """Of the scan, and of the planes that the inverse transform makes."""

    blocks: int
    plane_bytes: int
    packed: bytes
    """The start of kernels/jpeg/picture.h's struct, but for the scan's length."""


def decode(
    device: Device, data: bytes, segments: Sequence[tuple[int, bytes]], scan: int, spec: Spec
) -> View | None:
    """`scan` is where that segment begins, and `spec` has the size that is wanted."""
    start = scan_data_start(data, scan)
    length = data.rfind(b"\xff\xd9") - start
    try:
        # The library's own word that the header is sound, and on what the components mean.
        space = simplejpeg.decode_jpeg_header(data, strict=True)[2]
        if space not in ("Gray", "YCbCr") or not 0 < length <= _MAX_SCAN_BYTES:
            return None
        [frame] = [body for marker, body in segments if marker in _SEQUENTIAL]
        coding = tuple([each for each in segments if 0xC2 <= each[0] < 0xE0])
        packed_tables, interval = _coding(frame[5:], data[scan + 4 : start], coding)
        layout = _layout(frame, interval, spec.width, spec.height)
    except (ValueError, KeyError):
        return None

    header = struct.pack("=i", length) + layout.packed + packed_tables
    picture = device.upload(np.frombuffer(header, "uint8"))
    bits = device.upload(np.frombuffer(data, "uint8", length + 2, start))
    pieces = ceil_div(length, _PIECE_BYTES)
    groups = ceil_div(pieces, _GROUP - _RUN_IN)
    records = device.array("int32", _RECORD_WORDS * (1 + pieces + groups))
    coefficients = device.array("int16", 64 * layout.blocks)
    planes, result = device.array("uint8", layout.plane_bytes), device.image(spec)
    for name, items in (("find_starts", groups * _GROUP), ("write_coefficients", pieces)):
        kernel = device.kernel("jpeg/decode_scan.cl", name, **_SCAN)
        kernel.launch((items,), (_GROUP,), picture, bits, records, coefficients)
    kernel = device.kernel("jpeg/decode_pixels.cl", "make_planes")
    kernel.launch((layout.blocks,), (_GROUP,), picture, coefficients, planes, records)
    kernel = device.kernel("jpeg/decode_pixels.cl", "make_pixels")
    kernel.launch((ceil_div(spec.width, 8), spec.height), (32, 4), result, picture, planes)
    del picture, bits, coefficients, planes
    is_left_to_host = device.read(records, 1)[0]
    return None if is_left_to_host else result


@lru_cache(maxsize=64)
def _coding(
    components: bytes, scan: bytes, segments: tuple[tuple[int, bytes], ...]
) -> tuple[bytes, int]:
    """Each component's tables as the kernels take them, and the units between restart markers."""
    names, steps = components[1::3], components[3::3]
    is_one_scan = scan[0] == components[0] and scan[1:-3:2] == names and scan[-3:] == b"\0\x3f\0"
    markers = {marker for marker, _ in segments}
    others = markers - {tables.QUANTISATION, tables.HUFFMAN, RESTART_INTERVAL}
    if not is_one_scan or others or len(set(names)) < len(names):
        raise ValueError("it is not one sequential scan")
    quantisation, huffman = tables.quantisation_tables(segments), tables.huffman_tables(segments)
    packed = b"".join(struct.pack("=64H", *quantisation[n]) for n in steps).ljust(3 * 128, b"\0")
    for numbers in scan[2:-3:2]:
        for table in (huffman[numbers >> 4], huffman[tables.AC + numbers % 16]):
            packed += table.counts + table.symbols.ljust(256, b"\0")
    interval = int.from_bytes(dict(segments).get(RESTART_INTERVAL, b""))
    return packed.ljust(3 * 128 + 6 * (16 + 256), b"\0"), interval


@lru_cache(maxsize=1024)
def _layout(frame: bytes, interval: int, result_width: int, result_height: int) -> _Layout:
    precision, height, width, components = struct.unpack_from(">BHHB", frame)
    sampling, *chroma_samplings = frame[7::3] if components > 1 else [0x11]
    if precision != 8 or sampling not in _LUMA_SAMPLINGS or set(chroma_samplings) - {0x11}:
        raise ValueError("its sampling is unusual")
    wide, tall = divmod(sampling, 16)
    across, down = ceil_div(width, 8 * wide), ceil_div(height, 8 * tall)
    unit_blocks = wide * tall + components - 1
    sizes = {(ceil_div(width * n, 8), ceil_div(height * n, 8)): n for n in (1, 2, 4, 8)}
    size = sizes[result_width, result_height]
    is_tiny = size < 8 and min(width, height) < _MIN_REDUCED_SIDE
    if is_tiny or across * down * unit_blocks > _MAX_BLOCKS:
        raise ValueError("it is too small or too large")

    # A reduced picture's chroma is reduced less where that spares interpolating it.
    growth = 2 if size < 8 and wide == tall == 2 else 1
    chroma_size, cover_x, cover_y = size * growth, wide // growth, tall // growth
    chroma_width = ceil_div(width * chroma_size, 8 * wide)
    chroma_height = ceil_div(height * chroma_size, 8 * tall)
    is_smooth = size > 1 and max(cover_x, cover_y) == 2 and (cover_x == 1 or chroma_width > 2)

    pitch, chroma_pitch = round_up(across * wide * size, 8), round_up(across * chroma_size, 8)
    luma_bytes = pitch * down * tall * size
    chroma_bytes = chroma_pitch * down * chroma_size if components > 1 else 0
    packed = struct.pack(
        "=21i",
        *(across * down * unit_blocks, interval * unit_blocks, components, wide, tall, across),
        *(0, pitch, size),
        *(luma_bytes, chroma_pitch, chroma_size),
        *(luma_bytes + chroma_bytes, chroma_pitch, chroma_size),
        *(chroma_width, chroma_height, cover_x.bit_length() - 1, cover_y.bit_length() - 1),
        *(is_smooth and cover_x == 2, is_smooth and cover_y == 2),
    )
    return _Layout(across * down * unit_blocks, luma_bytes + 2 * chroma_bytes, packed)
