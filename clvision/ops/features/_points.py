"""The option that takes a list of points."""

from __future__ import annotations

import csv
import os
import re
from typing import Any

from clvision.core.lazy import NDArray, np
from clvision.core.numbers import content_lines, number, numbers, read_text
from clvision.core.params import Param


class Points(Param[NDArray | None]):
    """(x, y) rows: from a file of `x y` lines or a table with a header, or from an array."""

    metavar = "FILE"
    annotation = "str | PathLike[str] | ArrayLike"

    def __init__(self, *, help: str) -> None:
        super().__init__(None, help=help)

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> NDArray:
        if isinstance(value, str | os.PathLike):
            value = _read(os.fspath(value))
        points = np.asarray(value)
        if points.dtype.names:
            points = np.column_stack([points["x"], points["y"]])
        if points.size and (points.ndim < 2 or points.shape[-1] != 2):
            raise ValueError(f"points are rows of x and y, not an array of shape {points.shape}")
        points = points.astype("float64").reshape(-1, 2)
        if not (np.abs(points) < 2**31).all():
            raise ValueError("a point has a coordinate that is not finite, or is too large")
        return points.astype("float32")

    def show(self, value: Any) -> str:
        return f"({len(value)} points)"


def _read(path: str) -> list[tuple[float, ...]]:
    text = read_text(path)
    lines = content_lines(text)
    header = re.split(r'[,;\s"]+', lines[0][1].strip(' "').lower()) if lines else []
    has_header = "x" in header and "y" in header
    # File names in a table may hold `#` and separators, so a table is read as CSV.
    separator = next((mark for mark in ",;\t" if has_header and mark in lines[0][1]), " ")
    raw_lines, points = text.splitlines(), []
    for line_number, line in lines[has_header:]:
        try:
            if has_header:
                row = [raw_lines[line_number - 1].strip()]
                cells = next(csv.reader(row, delimiter=separator, skipinitialspace=True))
                if len(cells) < len(header):
                    raise ValueError(f"it has {len(cells)} columns, but the header {len(header)}")
                point = tuple(number(cells[header.index(name)].partition("#")[0]) for name in "xy")
            elif len(point := numbers(line)) != 2:
                raise ValueError(f"it has {len(point)} numbers; give x and y, or add a header")
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{path}, line {line_number}: {error}") from None
        points.append(point)
    return points
