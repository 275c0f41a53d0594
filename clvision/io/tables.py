"""Tables as CSV or JSON lines. File names stay text, whatever they hold."""

from __future__ import annotations

import csv
import io
import json
import math
from typing import Any, NamedTuple

from clvision.core.lazy import NDArray
from clvision.core.text import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Table(NamedTuple):
    """One frame's rows, as plain values."""

    frame: int
    columns: list[str]
    rows: list[Any]

    @classmethod
    def of(cls, frame: int, table: NDArray) -> Table:
        names = list(table.dtype.names or ())
        # Through text, so that an f32 of 0.1 is 0.1 and not 0.10000000149.
        columns = (table[name] for name in names)
        plain = (c.astype(str).astype(float) if c.dtype == "float32" else c for c in columns)
        return cls(frame, names, list(zip(*(column.tolist() for column in plain), strict=True)))

    @property
    def header(self) -> list[str]:
        return ["file", "frame", *self.columns]


def file_cell(name: str) -> str:
    return f"./{name}" if name.startswith(_FORMULA_STARTS) and name != "-" else name


def as_csv(file: str, table: Table, with_header: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if with_header:
        writer.writerow(table.header)
    start = printable(file_cell(file), keep="\n\t"), table.frame
    writer.writerows((*start, *row) for row in table.rows)
    return text.getvalue()


def as_json(file: str, table: Table) -> str:
    def finite(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    header, start = table.header, (file_cell(file), table.frame)
    records = (dict(zip(header, (*start, *map(finite, row)), strict=True)) for row in table.rows)
    return "".join(json.dumps(record) + "\n" for record in records)
