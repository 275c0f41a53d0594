"""Tables as steps take them: from an earlier step, from a file, or from a caller."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from clvision.core.image import U8, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.text import counted

UNKNOWN_IMAGE = Spec(0, 0, 1, U8)
"""Stands for the image that a table from outside was made of."""


class Findings(NamedTuple):
    """A table among a phase's sources."""

    rows: NDArray
    spec: Spec = UNKNOWN_IMAGE
    """Of the image that was measured."""
    reads_boxes: bool = True


class RowsByFrame:
    """A table from outside. Without a column `frame`, all of it is for every frame."""

    def __init__(self, rows: NDArray) -> None:
        self._has_frames = "frame" in (rows.dtype.names or ())
        self._rows = rows[np.argsort(rows["frame"], kind="stable")] if self._has_frames else rows
        self._frames = self._rows["frame"].astype("float64") if self._has_frames else np.empty(0)
        self._used = 0

    def of(self, frame: int) -> NDArray:
        if not self._has_frames:
            return self._rows
        first, end = np.searchsorted(self._frames, (frame, frame + 0.5))
        self._used += end - first
        return self._rows[first:end]

    def unused(self) -> str:
        """What to tell, once all the frames have had their rows."""
        count = len(self._frames) - self._used
        return (
            f"the table has {counted(count, 'row')} for frames that are not there" if count else ""
        )


def table_of(columns: Mapping[str, Any]) -> NDArray:
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    length = max((array.size for array in arrays.values()), default=0)
    table = np.empty(length, [(name, array.dtype) for name, array in arrays.items()])
    for name, array in arrays.items():
        table[name] = array
    return table


def as_table(value: Any) -> NDArray:
    """A structured array as it is; or one made of named columns, or of rows of x and y."""
    if hasattr(value, "keys"):
        return table_of({str(name): value[name] for name in value})
    array = np.asarray(value)
    if array.dtype.names:
        return array.ravel()
    if array.size and (array.ndim < 2 or array.shape[-1] != 2):
        raise ValueError(f"points are rows of x and y, not an array of shape {array.shape}")
    x, y = array.astype("float64").reshape(-1, 2).T
    return table_of({"x": x, "y": y})
