"""The option that takes a list of points."""

from __future__ import annotations

import os
from typing import Any

from clvision.core.lazy import NDArray, np
from clvision.core.params import Param
from clvision.core.table import as_table
from clvision.core.table_text import read_table


class Points(Param[NDArray | None]):
    """(x, y) rows: from a file of `x y` lines or a table with a header, or from an array."""

    metavar = "FILE"
    annotation = "str | PathLike[str] | ArrayLike"

    def __init__(self, *, help: str) -> None:
        super().__init__(None, help=help)

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> NDArray:
        is_path = isinstance(value, str | os.PathLike)
        table = read_table(os.fspath(value), ("x", "y")) if is_path else as_table(value)
        if missing := [name for name in "xy" if name not in (table.dtype.names or ())]:
            raise ValueError(f"the table has no column {' or '.join(missing)}")
        points = np.column_stack([table["x"], table["y"]]).astype("float64")
        if not (np.abs(points) < 2**31).all():
            raise ValueError("a point has a coordinate that is not finite, or is too large")
        return points.astype("float32")

    def show(self, value: Any) -> str:
        return f"({len(value)} points)"
