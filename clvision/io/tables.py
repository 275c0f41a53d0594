"""Tables as CSV or JSON lines. File names stay text, whatever they hold."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from clvision.core.lazy import NDArray, np
from clvision.core.text import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_BLOCK_CELLS = 1 << 15


class Table(NamedTuple):
    """One frame's rows."""

    frame: int
    values: NDArray
    """A structured array."""

    @classmethod
    def of(cls, frame: int, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Table:
        """From what `plain` gave."""
        values = np.empty(len(rows), [(name, object) for name in columns])
        values[:] = list(map(tuple, rows))
        return cls(frame, values)

    def plain(self) -> tuple[int, list[str], list[Any]]:
        return self.frame, self.columns, list(self.rows())

    @property
    def columns(self) -> list[str]:
        return list(self.values.dtype.names or ())

    @property
    def header(self) -> list[str]:
        return ["file", "frame", *self.columns]

    def blocks(self) -> Iterator[Table]:
        """At least one. As Python's objects and as text, rows take many times their own memory."""
        length = max(_BLOCK_CELLS // len(self.columns), 1)
        for start in range(0, max(len(self.values), 1), length):
            yield Table(self.frame, self.values[start : start + length])

    def rows(self) -> Iterator[tuple[Any, ...]]:
        columns = (self.values[name] for name in self.columns)
        # Through text, so that an f32 of 0.1 is 0.1 and not 0.10000000149.
        plain = (c.astype(str).astype(float) if c.dtype == "float32" else c for c in columns)
        return zip(*(column.tolist() for column in plain), strict=True)


def file_cell(name: str) -> str:
    return f"./{name}" if name.startswith(_FORMULA_STARTS) and name != "-" else name


def csv_file_cell(name: str) -> str:
    return printable(file_cell(name), keep="\n\t")


def _as_text(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    return printable(f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell)


def as_csv(file: str, table: Table, with_header: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if with_header:
        writer.writerow(table.header)
    start = csv_file_cell(file), table.frame
    rows = table.rows()
    # The only cells whose text comes from a file.
    if "unit" in table.columns:
        rows = (tuple(map(_as_text, row)) for row in rows)
    writer.writerows((*start, *row) for row in rows)
    return text.getvalue()


def as_json(file: str, table: Table) -> str:
    def finite(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    header, start = table.header, (file_cell(file), table.frame)
    records = (dict(zip(header, (*start, *map(finite, row)), strict=True)) for row in table.rows())
    return "".join(json.dumps(record) + "\n" for record in records)
