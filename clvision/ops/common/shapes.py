"""Which shapes a table's columns describe, and how they are drawn."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.lazy import NDArray, np
from clvision.ops.common.draw import COLOURS, CYAN, RED, YELLOW, Drawing

_MAX_CHORDS = 1024


def _points(drawing: Drawing, table: NDArray) -> None:
    drawing.markers(table["x"], table["y"])


def _extremes(drawing: Drawing, table: NDArray) -> None:
    for extreme, colour in (("min", CYAN), ("max", RED)):
        rows = table[table["extreme"] == extreme]
        drawing.markers(rows["x"], rows["y"], colour)


def tracks(drawing: Drawing, table: NDArray, marked: tuple[str, str] = ("x", "y")) -> None:
    is_alive = _column(table, "tracking_status", 1) == 1
    lost, alive = table[~is_alive], table[is_alive]
    drawing.lines(alive["from_x"], alive["from_y"], alive["x"], alive["y"], YELLOW)
    drawing.markers(lost["x"], lost["y"], RED)
    drawing.markers(alive[marked[0]], alive[marked[1]])


def _lines(drawing: Drawing, table: NDArray) -> None:
    drawing.lines(table["x0"], table["y0"], table["x1"], table["y1"], RED)


def _boxes(drawing: Drawing, table: NDArray) -> None:
    models = np.nan_to_num(_column(table, "model", 0))
    # Measured objects have their outlines in green.
    colours = (YELLOW,) if "area" in (table.dtype.names or ()) else COLOURS
    for model in np.unique(models):
        rows, colour = table[models == model], colours[int(model) % len(colours)]
        drawing.boxes(rows["left"], rows["top"], rows["width"], rows["height"], colour)


def _circles(drawing: Drawing, table: NDArray) -> None:
    table = table[np.isfinite(table["radius"])]
    # With this many chords, none strays a quarter of a pixel from its arc.
    chords = np.clip(np.ceil(5 * np.sqrt(np.abs(table["radius"]))), 8, _MAX_CHORDS).astype(int)
    rows = table.repeat(chords)
    step = 2 * np.pi / chords.repeat(chords)
    angle = step * (np.arange(len(rows)) - (chords.cumsum() - chords).repeat(chords))
    x, y, radius = rows["x"], rows["y"], rows["radius"]
    drawing.lines(
        x + radius * np.cos(angle),
        y + radius * np.sin(angle),
        x + radius * np.cos(angle + step),
        y + radius * np.sin(angle + step),
    )


def _outlines(drawing: Drawing, table: NDArray) -> None:
    labels, rings = _column(table, "label", 0), table["ring"]
    is_first = np.ones(len(table), bool)
    is_first[1:] = (labels[1:] != labels[:-1]) | (rings[1:] != rings[:-1])
    following = np.arange(1, len(table) + 1)
    following[np.roll(is_first, -1)] = np.flatnonzero(is_first)
    drawing.lines(table["x"], table["y"], table["x"][following], table["y"][following])


def _column(table: NDArray, name: str, default: int) -> NDArray:
    return table[name] if name in (table.dtype.names or ()) else np.full(len(table), default)


class Shape(NamedTuple):
    name: str
    own_columns: tuple[str, ...]
    """Any one of them shows that the table is of this shape."""
    other_columns: tuple[str, ...]
    draw: Callable[[Drawing, NDArray], None]


_SHAPES = (
    Shape("outlines", ("ring",), ("x", "y"), _outlines),
    Shape("circles", ("radius",), ("x", "y"), _circles),
    Shape("lines", ("x0", "y0", "x1", "y1"), (), _lines),
    Shape("boxes", ("left", "top", "width", "height"), (), _boxes),
    Shape("tracks", ("from_x", "from_y"), ("x", "y"), tracks),
    Shape("extremes", ("extreme",), ("x", "y"), _extremes),
    Shape("points", ("x", "y"), (), _points),
)
COLUMNS = (
    *(name for shape in _SHAPES for name in shape.own_columns),
    *("label", "area", "model", "tracking_status"),
)
"""All that drawing looks at."""


def draw_shapes(drawing: Drawing, table: NDArray) -> None:
    names = table.dtype.names or ()
    shape = next((shape for shape in _SHAPES if set(shape.own_columns).intersection(names)), None)
    if shape is None:
        raise ImageError(
            "the table has nothing to draw: it needs the columns x and y; or left, top, width and "
            "height; or x0, y0, x1 and y1"
        )
    needed = (*shape.other_columns, *shape.own_columns)
    if missing := [name for name in needed if name not in names]:
        raise ImageError(
            f"the table has no column {' or '.join(missing)}; {shape.name} need {', '.join(needed)}"
        )
    shape.draw(drawing, table)
