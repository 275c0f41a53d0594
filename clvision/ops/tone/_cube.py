"""Colour look-up tables in the .cube format, as Adobe and DaVinci Resolve write it."""

from __future__ import annotations

import os
import zlib
from typing import Any, NamedTuple

from clvision.core.image import Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.lazy import NDArray, np
from clvision.core.numbers import number, read_text
from clvision.core.params import Given, Param, integer

_MAX_SIZE = {1: 65536, 3: 256}
_UNIT = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)


class Table(NamedTuple):
    dimensions: int
    size: int
    low: tuple[float, ...]
    high: tuple[float, ...]
    """With `low`, the red, green and blue that its first and last entries are for."""
    entries: NDArray
    """(entries, 3) f32. In three dimensions, red changes fastest."""


class CubeFile(Param[tuple[Table, ...] | None]):
    """One table; or Resolve's pair, in which one of one dimension shapes the other's input."""

    metavar = "FILE"
    annotation = "str | PathLike[str]"

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> tuple[Table, ...]:
        path = os.fspath(value)
        lines = (line.partition("#")[0].strip() for line in read_text(path).splitlines())
        try:
            return _tables([(at, line) for at, line in enumerate(lines, 1) if line])
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    def show(self, value: Any) -> str:
        entries = value[-1].entries
        return f"({len(entries)} colours {zlib.crc32(entries.tobytes()):08x})"


def _tables(lines: list[tuple[int, str]]) -> tuple[Table, ...]:
    sizes: dict[int, int] = {}
    domains = {dimensions: list(_UNIT) for dimensions in _MAX_SIZE}
    count = next((n for n, (_, line) in enumerate(lines) if not line[0].isalpha()), len(lines))
    for at, line in lines[:count]:
        try:
            _take_keyword(line, sizes, domains)
        except ValueError as error:
            raise ValueError(f"line {at}: {error}") from None
    if not sizes:
        raise ValueError("it has no LUT_3D_SIZE or LUT_1D_SIZE line, so it is not a .cube file")
    entries, wanted = _entries(lines[count:]), sum(size**n for n, size in sizes.items())
    if len(entries) != wanted:
        raise ValueError(f"its size calls for {wanted} lines of colours, and it has {len(entries)}")
    tables = []
    for dimensions, size in sorted(sizes.items()):
        low, high = domains[dimensions]
        if not all(1e-30 < end - start < 1e30 for start, end in zip(low, high, strict=True)):
            raise ValueError("its domain's minimum is not below its maximum")
        own, entries = np.split(entries, [size**dimensions])
        tables.append(Table(dimensions, size, low, high, own))
    return tuple(tables)


def _take_keyword(line: str, sizes: dict[int, int], domains: dict[int, list[Any]]) -> None:
    keyword, *words = line.upper().split()

    def numbers(count: int) -> tuple[float, ...]:
        if len(words) != count:
            raise ValueError(f"{keyword} has {len(words)} numbers, and takes {count}")
        return tuple(float(number(word)) for word in words)

    if keyword in ("LUT_1D_SIZE", "LUT_3D_SIZE"):
        dimensions = int(keyword[4])
        numbers(1)  # checks their count
        sizes[dimensions] = integer(words[0], 2, _MAX_SIZE[dimensions])
    elif keyword in ("LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE"):
        domains[int(keyword[4])] = [(end,) * 3 for end in numbers(2)]
    elif keyword in ("DOMAIN_MIN", "DOMAIN_MAX"):
        for domain in domains.values():
            domain[keyword == "DOMAIN_MAX"] = numbers(3)
    elif keyword in ("LUT_IN_VIDEO_RANGE", "LUT_OUT_VIDEO_RANGE"):
        raise ValueError(f"{keyword} is not supported; export the table for full range")
    elif keyword != "TITLE":
        raise ValueError(f"{line.split()[0][:40]!r} is not a keyword of the .cube format")


def _entries(lines: list[tuple[int, str]]) -> NDArray:
    entries = np.empty((len(lines), 3), "float32")
    with np.errstate(over="ignore"):
        for row, (at, line) in enumerate(lines):
            try:
                red, green, blue = map(float, line.split())
            except ValueError:
                raise ValueError(
                    f"line {at}: {line[:60]!r} is not three numbers, with decimal points and "
                    "with spaces between"
                ) from None
            entries[row] = red, green, blue
    if len(faults := np.flatnonzero(~np.isfinite(entries).all(axis=1))):
        raise ValueError(f"line {lines[faults[0]][0]}: a number is not finite")
    return entries


class LookUpColours(PixelOp):
    """RGB through a table, as the type `to`."""

    name = "lut"
    mixes_channels = True
    table: Given[Table] = Given()
    to: Given[Spec] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.with_own_white(self.to.type)._replace(maximum=self.to.maximum)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        dimensions, size, low, high, entries = self.table
        starts = [start * image.white for start in low]
        steps = [(size - 1) / ((b - a) * image.white) for a, b in zip(low, high, strict=True)]
        args = size, *starts, *steps, float(result.white)
        defines = {"DIMENSIONS": dimensions}
        return PixelFunction("tone/cube.cl", (entries, *args), defines, all_channels=True)
