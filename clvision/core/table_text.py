"""Reads a table from a text file, as a person, a spreadsheet or clvision itself saved it."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from clvision.core.lazy import NDArray, np
from clvision.core.numbers import content_lines, number, numbers, read_text
from clvision.core.table import table_of

_TEXT_COLUMNS = ("file", "extreme", "unit")
Record = tuple[int, Mapping[str, Any]]
"""A line's number, and its cells by column."""


def read_table(path: str, wanted: Collection[str]) -> NDArray:
    """Those of the `wanted` columns that a file has. Raises ValueError with the line.

    The file is JSON lines, a table with a header, or bare lines of x and y.
    """
    text = read_text(path)
    is_json = text.lstrip().startswith("{")
    try:
        header, records = _json_records(text) if is_json else _records(text, wanted)
        columns: dict[str, list[Any]] = {name: [] for name in header if name in wanted}
        for line_number, record in records:
            for name, column in columns.items():
                column.append(_cell(line_number, record, name))
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None
    types = {name: str if name in _TEXT_COLUMNS else "float64" for name in columns}
    return table_of({name: np.array(column, types[name]) for name, column in columns.items()})


def _cell(line_number: int, record: Mapping[str, Any], name: str) -> str | float:
    try:
        value = record[name]
        if name in _TEXT_COLUMNS:
            return str(value).strip()
        return math.nan if value is None else float(number(re.split(r"\s#", str(value))[0]))
    except KeyError:
        raise ValueError(f"line {line_number}: it has no {name}") from None
    except (ValueError, OverflowError) as error:
        advice = "; write decimals with a point" if re.search(r"\d,\d", str(value)) else ""
        raise ValueError(f"line {line_number}: in the column {name}, {error}{advice}") from None


def _json_records(text: str) -> tuple[list[str], list[Record]]:
    records: list[Record] = []
    for line_number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                cells = json.loads(line).items()
                records.append((line_number, {name.lower(): cell for name, cell in cells}))
        except (ValueError, AttributeError, RecursionError):
            raise ValueError(f"line {line_number}: it is not one whole JSON object") from None
    return list(dict.fromkeys(name for _, record in records for name in record)), records


def _records(text: str, wanted: Collection[str]) -> tuple[list[str], Iterator[Record]]:
    lines = content_lines(text)
    # A title may stand above the header, which is the line that names the most columns.
    known, separator, start = 0, " ", 0
    for index, (_, line) in enumerate(lines):
        if _is_numbers(line):
            break
        for mark in ",;\t| ":
            count = len(set(_header(line, mark)).intersection(wanted))
            if count > known:
                known, separator, start = count, mark, index
        if known > 1:
            break
    if not known:
        return ["x", "y"], map(_point, lines)
    line_number, line = lines[start]
    header = _header(line, separator)
    if twice := [name for name in wanted if header.count(name) > 1]:
        raise ValueError(f"line {line_number}: there are two columns named {twice[0]}")
    return header, _rows(text.splitlines(), lines[start + 1 :], header, separator)


def _is_numbers(line: str) -> bool:
    return not re.search(r"[^-+\d.,;eE\s]", line)


def _header(line: str, separator: str) -> list[str]:
    cells = line.split() if separator == " " else line.split(separator)
    return [cell.strip(" \t\xa0\"'").lower() for cell in cells]


def _rows(
    raw_lines: list[str], lines: list[tuple[int, str]], header: list[str], separator: str
) -> Iterator[Record]:
    width = max(place for place, name in enumerate(header, 1) if name)
    # File names in a table may hold `#` and separators, so its raw lines are read as CSV.
    if separator == " ":
        raw_lines = [raw.replace("\t", " ").strip() for raw in raw_lines]
    read_up_to = 0
    for line_number, line in lines:
        # A quoted cell may go on for some lines, and tables may have been joined end to end.
        if line_number <= read_up_to or _header(line, separator) == header:
            continue
        rest = map(raw_lines.__getitem__, range(line_number - 1, len(raw_lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise ValueError(f"line {line_number}: {error}") from None
        read_up_to = line_number + reader.line_num - 1
        if reader.line_num > 1 and "".join(raw_lines[line_number - 1 : read_up_to]).count('"') % 2:
            raise ValueError(f"line {line_number}: a quotation mark is never closed")
        # More cells are a comment, or else a decimal comma that has split one.
        extra = "".join(cells[len(header) :]).strip()
        if len(cells) < width or (extra and not extra.startswith("#")):
            raise ValueError(
                f"line {line_number}: it has {len(cells)} columns, but the header {len(header)}"
            )
        yield line_number, dict(zip(header, cells, strict=False))


def _point(numbered: tuple[int, str]) -> Record:
    line_number, line = numbered
    try:
        if len(point := numbers(line)) != 2:
            raise ValueError(f"it has {len(point)} numbers; give x and y, or add a header")
    except ValueError as error:
        is_header = not re.search(r"\d", line)
        cause = (
            "the header has no column x or y, nor another that is of use" if is_header else error
        )
        raise ValueError(f"line {line_number}: {cause}") from None
    return line_number, {"x": point[0], "y": point[1]}
