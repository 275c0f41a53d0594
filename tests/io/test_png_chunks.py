"""PNGs whose data is cut into many chunks, as libpng writes them."""

import struct
import zlib

import pytest

import clvision
from tests.support.images import assert_same, noise


def chunk(kind, data):
    return struct.pack(">I4s", len(data), kind) + data + struct.pack(">I", zlib.crc32(kind + data))


def chunks_of(image, lengths):
    stream = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, 0, 0, 0, 0)
    chunks, start = [b"\x89PNG\r\n\x1a\n", chunk(b"IHDR", header)], 0
    while start < len(stream):
        length = lengths[len(chunks) % len(lengths)]
        chunks.append(chunk(b"IDAT", stream[start : start + length]))
        start += length
    return [*chunks, chunk(b"IEND", b"")]


@pytest.mark.parametrize("side", [40, 300])
@pytest.mark.parametrize("lengths", [(1,), (8192,), (0, 0, 0, 50), (7, 7, 7, 7, 9, 9), (33, 34)])
def test_chunks_of_any_lengths(rng, tmp_path, side, lengths):
    image = noise(rng, side, side)
    (tmp_path / "a.png").write_bytes(b"".join(chunks_of(image, lengths)))
    assert_same(clvision.read(tmp_path / "a.png"), image)


@pytest.mark.parametrize("side", [40, 300])
def test_a_bad_checksum_is_found_in_any_chunk(rng, tmp_path, side):
    chunks = chunks_of(noise(rng, side, side), (side * side // 90,))
    for index in range(2, len(chunks)):
        damaged = bytearray(chunks[index])
        damaged[-1 - index % 4] ^= 1 << index % 8
        (tmp_path / "a.png").write_bytes(b"".join([*chunks[:index], damaged, *chunks[index + 1 :]]))
        with pytest.raises(clvision.FileError, match=r"(?i)checksum|CRC"):
            clvision.read(tmp_path / "a.png")
