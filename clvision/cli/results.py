"""Where a run's table and its report go."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from clvision.core.errors import ClosedPipeError, FileError
from clvision.core.kinds import RowJoiner
from clvision.core.paths import is_url
from clvision.io import geojson, tables
from clvision.io.storage import atomic
from clvision.io.storage.location import located
from clvision.io.tables import Table
from clvision.io.writing import blaming
from clvision.run.job import Outcome

# Beyond this, a terminal gets plain lines as they come.
_MAX_DRAWN_ROWS = 2000


class _Destination:
    """With `carry_on`, a reader that leaves does not end the run, which has more to give."""

    def __init__(self, path: str, carry_on: bool) -> None:
        self.path, self._carry_on = path, carry_on
        self._unread = False

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with blaming(self.path):
                yield
        except ClosedPipeError:
            if not self._carry_on:
                raise
            self._unread = True


class TableWriter(_Destination):
    """CSV or JSON lines, flushed frame by frame; a drawn table at the end, on a terminal."""

    def __init__(
        self,
        path: str | None,
        as_json: bool,
        carry_on: bool = False,
        joiner: RowJoiner | None = None,
    ) -> None:
        super().__init__(path or "-", carry_on)
        self.as_json, self._joiner = as_json, joiner
        with blaming(self.path):
            self._target = located(self.path).create()
        self._held: list[tuple[str, Table]] | None = None
        if path is None and not as_json and sys.stdout.isatty():
            self._held = []
        self._held_rows = 0
        self._has_header = False
        self._columns: list[str] = []

    def add(self, file: str, table: Table) -> None:
        if self._joiner:
            name = tables.file_cell(file) if self.as_json else tables.csv_file_cell(file)
            table = table._replace(values=self._joiner(name, table.values))
        if not self.as_json:
            self._columns = self._columns or table.columns
            table = table if table.columns == self._columns else self._conformed(file, table)
        self._put(file, table)

    def _conformed(self, file: str, table: Table) -> Table:
        """Files with other axes or channels give other columns, and CSV has one header."""
        if extra := [name for name in table.columns if name not in self._columns]:
            raise FileError(
                f"{file}: its table has the column {extra[0]}, which those before it lack; "
                "--json lets each have its own"
            )
        rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows())
        cells = [[row.get(name, "") for name in self._columns] for row in rows]
        return Table.of(table.frame, self._columns, cells)

    def _put(self, file: str, table: Table) -> None:
        if self._unread:
            return
        if self._held is not None:
            self._held.append((file, table))
            self._held_rows += len(table.values) or 1
            if self._held_rows > _MAX_DRAWN_ROWS:
                held, self._held = self._held, None
                for item in held:
                    self._put(*item)
            return
        for block in table.blocks():
            if self.as_json:
                text = tables.as_json(file, block)
            else:
                text = tables.as_csv(file, block, not self._has_header)
            self._has_header = True
            with self._writing():
                self._target.file.write(text.encode())
                if self._target.is_stream:
                    self._target.file.flush()

    def close(self) -> None:
        if self._held:
            from clvision.cli.terminal import print_table

            rows = [(file, table.frame, *row) for file, table in self._held for row in table.rows()]
            print_table(self._held[0][1].header, rows)
        with self._writing():
            # With no input measured, an earlier table is worth more than an empty file.
            (self._target.commit if self._has_header else self._target.discard)()


class GeoJsonWriter(TableWriter):
    """The outlines of all the inputs, as one collection."""

    def __init__(self, path: str, carry_on: bool) -> None:
        super().__init__(path, True, carry_on)
        self._collection = geojson.FeatureCollection()

    def _put(self, file: str, table: Table) -> None:
        self._has_header = True
        for text in self._collection.features(file, table):
            with self._writing():
                self._target.file.write(text.encode())

    def close(self) -> None:
        with self._writing():
            self._target.file.write(self._collection.ending().encode())
        super().close()


class Report(_Destination):
    """A line an input, written at once, so that a run that is killed leaves what it knew."""

    def __init__(self, path: str, carry_on: bool = False) -> None:
        super().__init__(path, carry_on)
        self._upload = located(path).create() if is_url(path) else None
        """An object cannot grow, so it appears at the end."""
        if self._upload:
            self._file: BinaryIO = self._upload.file
            return
        with blaming(path):
            if not atomic.is_stream(path):
                atomic.check_replaceable(path)
                os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            own = not atomic.is_stdout(path)
            self._file = open(path if own else 1, "wb", closefd=own)  # noqa: SIM115

    def add(self, outcome: Outcome) -> None:
        record: dict[str, Any] = {"input": outcome.label, "output": outcome.output}
        record |= {"status": outcome.status, "error": outcome.error}
        if outcome.files:
            record |= {"output": outcome.output and outcome.files[0], "outputs": outcome.files}
        with self._writing():
            self._file.write(json.dumps(record).encode() + b"\n")
            self._file.flush()

    def close(self) -> None:
        with self._writing():
            (self._upload.commit if self._upload else self._file.close)()
