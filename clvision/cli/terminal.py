"""Tables and progress bars for a terminal. Only this module loads rich."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from clvision.core.text import printable


class Rate(progress.ProgressColumn):
    def __init__(self, unit: str) -> None:
        super().__init__()
        self.unit = unit

    def render(self, task: progress.Task) -> Text:
        return Text(
            f"{task.finished_speed or task.speed or 0:,.1f} {self.unit}/s", "progress.data.speed"
        )


def progress_bar(unit: str) -> progress.Progress:
    return progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        Rate(unit),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )


def print_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    def cell(value: Any) -> Text:
        text = f"{value:.7g}" if isinstance(value, float) else "" if value is None else str(value)
        return Text(printable(text))

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, name in enumerate(header):
        is_number = bool(rows) and isinstance(rows[0][index], int | float)
        table.add_column(name, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    Console().print(table)
