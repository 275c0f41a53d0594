"""The quantisation and Huffman tables of a JPEG's header. A damaged one is a ValueError."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

QUANTISATION, HUFFMAN = 0xDB, 0xC4
AC = 0x10
"""Added to a Huffman table's number."""


class Huffman(NamedTuple):
    counts: bytes
    """Of the codes of each length, from 1 to 16."""
    symbols: bytes

    def codes(self) -> Iterator[tuple[int, int]]:
        """Each symbol's code and length."""
        code = 0
        for length, count in enumerate(self.counts, 1):
            yield from ((each, length) for each in range(code, code + count))
            code = 2 * (code + count)


def quantisation_tables(segments: Iterable[tuple[int, bytes]]) -> dict[int, tuple[int, ...]]:
    tables = {}
    for body in (body for marker, body in segments if marker == QUANTISATION):
        while body:
            layout = struct.Struct(">64H" if body[0] >> 4 else "64B")
            if len(body) <= layout.size:
                raise ValueError("a quantisation table is cut short")
            tables[body[0] & 15], body = layout.unpack_from(body, 1), body[1 + layout.size :]
    return tables


def huffman_tables(segments: Iterable[tuple[int, bytes]]) -> dict[int, Huffman]:
    tables = {}
    for body in (body for marker, body in segments if marker == HUFFMAN):
        while body:
            number, counts = body[0], body[1:17]
            end = 17 + sum(counts)
            # The code of all ones must stay free, since ones pad the last byte.
            is_full = sum(count << 15 - n for n, count in enumerate(counts)) >= 1 << 16
            if len(body) < end or end > 17 + 256 or is_full:
                raise ValueError("a Huffman table is damaged")
            tables[number], body = Huffman(counts, body[17:end]), body[end:]
            if number < AC and max(tables[number].symbols, default=0) > 15:
                raise ValueError("a DC table has a run of zeros")
    return tables
