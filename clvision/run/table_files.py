"""The rows of a table's file that belong to one task."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Collection, Sequence

from clvision.core.errors import FileError
from clvision.core.lazy import NDArray, np
from clvision.core.table_text import read_table


class TableFile:
    def __init__(self, path: str, columns: Collection[str]) -> None:
        self.path = path
        try:
            self._rows = read_table(path, {"file", "frame", *columns})
        except ValueError as error:
            raise FileError(str(error)) from None
        self._by_stem: dict[str, dict[str, list[int]]] = {}
        files = self._rows["file"].tolist() if "file" in (self._rows.dtype.names or ()) else []
        for index, file in enumerate(files):
            self._by_stem.setdefault(_stem(file), {}).setdefault(file, []).append(index)

    @property
    def _has_several_files(self) -> bool:
        return sum(map(len, self._by_stem.values())) > 1

    def rows_of_one_file(self) -> NDArray:
        if self._has_several_files:
            raise FileError(f"{self.path} has the rows of several files; give those of one")
        return self._rows

    def rows_for(
        self, inputs: Sequence[str], is_batch: bool, notice: Callable[[str], None]
    ) -> NDArray:
        """Outside a batch, the table of a single file serves for any."""
        if not self._by_stem or not (is_batch or self._has_several_files):
            return self._rows
        indices = [index for path in inputs for index in self._indices(path)]
        if not indices:
            notice(f"{self.path} has no rows for this file")
        rows: NDArray = self._rows[np.unique(np.array(indices, int))]
        return rows

    def _indices(self, path: str) -> list[int]:
        """Of the file whose path ends most like `path`, since it may have moved."""
        files = self._by_stem.get(_stem(path), {})
        likeness = {file: _likeness(file, path) for file in files}
        best = [file for file in files if likeness[file] == max(likeness.values())]
        if len(best) > 1:
            raise FileError(f"{path}: in {self.path} it could be {best[0]} or {best[1]}")
        return files[best[0]] if best else []


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _likeness(one: str, other: str) -> tuple[int, bool, bool]:
    paths = [os.path.normpath(path) for path in (one, other)]
    folders = [os.path.dirname(path).split(os.sep)[::-1] for path in paths]
    shared = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(*folders, strict=False))
    return len(list(shared)), os.path.basename(one) == os.path.basename(other), paths[0] == paths[1]
