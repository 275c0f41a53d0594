"""TIFF's directories of tags, which EXIF uses too. The libraries that we decode with can neither
edit EXIF in place, which keeps makers' notes whole, nor put it into a TIFF file."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, LONG8 = 1, 2, 3, 4, 5, 7, 16
# Each type's bytes a number, and numbers a value.
_SIZES = {1: (1, 1), 2: (1, 1), 3: (2, 1), 4: (4, 1), 5: (4, 2), 6: (1, 1), 7: (1, 1), 8: (2, 1)}
_SIZES |= {9: (4, 1), 10: (4, 2), 11: (4, 1), 12: (8, 1), 13: (4, 1), 16: (8, 1), 18: (8, 1)}
_SIZES |= {17: (8, 1), 129: (1, 1)}  # signed, and EXIF 3's UTF-8
_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_FLOATS = {11: "<f", 12: "<d"}
EXIF, GPS, INTEROPERABILITY = 34665, 34853, 40965
_MAX_BYTES = 1 << 24


class Field(NamedTuple):
    type: int
    data: bytes
    """Little-endian."""
    offset: int = 0
    """Where the data was found."""

    @classmethod
    def of(cls, type: int, *numbers: int) -> Field:
        return cls(type, struct.pack(f"<{len(numbers)}{_CODES[_SIZES[type][0]]}", *numbers))

    @classmethod
    def text(cls, text: str) -> Field:
        return cls(ASCII, text.encode() + b"\0")

    @classmethod
    def rational(cls, value: float) -> Field:
        value = min(max(value, 2.0**-31), 2.0**31)
        fraction = Fraction(value).limit_denominator(int(2**31 / max(value, 1)))
        return cls.of(RATIONAL, fraction.numerator, fraction.denominator)

    @property
    def number(self) -> float:
        """The first value, or 0."""
        size, parts = _SIZES[self.type]
        if self.type == ASCII:
            digits = self.data.rstrip(b"\0")
            return int(digits) if digits.isdigit() and len(digits) < 10 else 0
        if self.type in _FLOATS:
            value: float = struct.unpack(_FLOATS[self.type], self.data[:size].ljust(size, b"\0"))[0]
            return value if math.isfinite(value) else 0
        first = int.from_bytes(self.data[:size], "little")
        return (
            first / (int.from_bytes(self.data[4:8], "little") or math.inf) if parts > 1 else first
        )

    def holding(self, value: float) -> bytes:
        """`value` in this field's type, or 0 if that is too small for it."""
        size, parts = _SIZES[self.type]
        if self.type == ASCII:
            return b"%d" % value
        if self.type in _FLOATS:
            return struct.pack(_FLOATS[self.type], value)
        if parts > 1:
            return Field.rational(value).data
        return (int(value) if value < 1 << 8 * size else 0).to_bytes(size, "little")


Directory = dict[int, "Field | Directory"]


def swapped(data: bytes, type: int) -> bytes:
    size = _SIZES[type][0]
    if size == 1:
        return data
    return b"".join(data[at : at + size][::-1] for at in range(0, len(data), size))


class Reader:
    """Raises ValueError for anything that lies outside the data."""

    def __init__(self, fetch: Callable[[int, int], bytes]) -> None:
        self._fetch = fetch
        self._budget = _MAX_BYTES
        self.is_damaged = False
        """Whether `directory` has left anything out."""
        header = self._bytes(0, 8)
        if header[:2] not in (b"II", b"MM"):
            raise ValueError("no TIFF header")
        self.big_endian = header[:2] == b"MM"
        self.word = 8 if self.number(2, 2) == 43 else 4
        self.first = self.number(self.word, self.word)

    def _bytes(self, offset: int, count: int) -> bytes:
        data = self._fetch(offset, count) if count <= self._budget else b""
        self._budget -= len(data)
        if len(data) != count:
            raise ValueError("a tag lies outside the data")
        return data

    def number(self, offset: int, size: int) -> int:
        return int.from_bytes(self._bytes(offset, size), "big" if self.big_endian else "little")

    def _entries(self, offset: int) -> range:
        counter, entry = (8, 20) if self.word == 8 else (2, 12)
        count = min(self.number(offset, counter), 4096)
        return range(offset + counter, offset + counter + count * entry, entry)

    def link(self, offset: int) -> int:
        """Where the directory at `offset` holds the next one's offset."""
        return self._entries(offset).stop

    def beyond_end(self, offset: int, end: int) -> list[int]:
        """The tags of the directory at `offset` whose values do not lie before `end`."""
        entries, word = self._entries(offset), "Q" if self.word == 8 else "I"
        table = self._bytes(entries.start, entries.stop - entries.start)
        layout = f"{'>' if self.big_endian else '<'}HH{word}{word}"
        return [
            tag
            for tag, type, count, place in struct.iter_unpack(layout, table)
            if (size := count * math.prod(_SIZES.get(type, (0,)))) > self.word
            and place + size > end
        ]

    def directory(
        self, offset: int, wanted: Sequence[int] | None = None, depth: int = 0
    ) -> Directory:
        """With its EXIF and GPS directories. A damaged tag is left out."""
        found: Directory = {}
        for entry in self._entries(offset):
            try:
                tag, type = self.number(entry, 2), self.number(entry + 2, 2)
                if wanted is None or tag in wanted:
                    found[tag] = self._field(entry, type)
            except ValueError:
                self.is_damaged = True
        # These come last, so that junk in them cannot use up the budget for the rest.
        for tag in (EXIF, GPS, INTEROPERABILITY):
            if isinstance(link := found.pop(tag, None), Field) and link.number and depth < 2:
                try:
                    if inner := self.directory(abs(int(link.number)), None, depth + 1):
                        found[tag] = inner
                except ValueError:
                    self.is_damaged = True
        return found

    def _field(self, entry: int, type: int) -> Field:
        if type not in _SIZES:
            raise ValueError("a tag has no known type")
        size = self.number(entry + 4, self.word) * _SIZES[type][0] * _SIZES[type][1]
        place = entry + 4 + self.word
        place = self.number(place, self.word) if size > self.word else place
        data = self._bytes(place, size)
        return Field(type, swapped(data, type) if self.big_endian else data, place)


def header(first: int, big: bool = False) -> bytes:
    return (
        struct.pack("<2sHHHQ", b"II", 43, 8, 0, first)
        if big
        else struct.pack("<2sHI", b"II", 42, first)
    )


def serialised(
    directory: Mapping[int, Field | Directory], offset: int, big: bool = False, last: bool = True
) -> bytes:
    """The directory and its data, to go at the even `offset`. Unless `last`, another follows."""
    word, counter = ("Q", "Q") if big else ("I", "H")
    inline = struct.calcsize(word)
    start = offset + struct.calcsize(counter) + len(directory) * (4 + 2 * inline) + inline
    entries, data = struct.pack("<" + counter, len(directory)), b""
    for tag, field in sorted(directory.items()):
        if isinstance(field, dict):
            nested = serialised(field, start + len(data), big)
            field = Field.of(LONG8 if big else LONG, start + len(data))
            data += nested
        count = len(field.data) // (_SIZES[field.type][0] * _SIZES[field.type][1])
        entries += struct.pack(f"<HH{word}", tag, field.type, count)
        if len(field.data) <= inline:
            entries += field.data.ljust(inline, b"\0")
        else:
            entries += struct.pack("<" + word, start + len(data))
            data += field.data + b"\0" * (len(field.data) % 2)
    return entries + struct.pack("<" + word, 0 if last else start + len(data)) + data
