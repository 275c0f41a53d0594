"""Outlines as GeoJSON, written as they come. The rows are those of `contours --map`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from clvision.core.errors import FileError
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.io.tables import Table, file_cell

_START = '{"type": "FeatureCollection", "features": ['


def is_named(path: str | None) -> bool:
    return (path or "").lower().endswith(".geojson")


def is_asked(path: str | None, step: Op | None) -> bool:
    """Whether `--table` with this path is to write the step's table as GeoJSON."""
    return is_named(path) and step is not None and "map" in step.params


class FeatureCollection:
    def __init__(self) -> None:
        self._epsg: int | None = None
        """Of the features so far: None before the first, and 0 if it is unknown."""

    def features(self, file: str, table: Table) -> Iterator[str]:
        """The text for a frame's objects."""
        for rows in _runs(table.values, "label"):
            epsg = int(rows["epsg"][0])
            if self._epsg not in (None, epsg):
                raise FileError(
                    f"{file}: its coordinate system is not that of the files before it, and a "
                    "GeoJSON file has only one; give it a run of its own"
                )
            properties = {
                "file": file_cell(file),
                "frame": table.frame,
                "label": int(rows["label"][0]),
            }
            feature = {"type": "Feature", "properties": properties, "geometry": _geometry(rows)}
            yield f"{_START if self._epsg is None else ','}\n{json.dumps(feature)}"
            self._epsg = epsg

    def ending(self) -> str:
        # RFC 7946 knows only longitude and latitude. For other systems, GDAL and QGIS read this.
        system = {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{self._epsg}"}}
        crs = f', "crs": {json.dumps(system)}' if self._epsg not in (None, 0, 4326) else ""
        return f"{_START if self._epsg is None else ''}\n]{crs}}}\n"


def _runs(rows: NDArray, column: str) -> list[NDArray]:
    return (
        np.split(rows, np.flatnonzero(rows[column][1:] != rows[column][:-1]) + 1)
        if len(rows)
        else []
    )


def _geometry(rows: NDArray) -> dict[str, Any]:
    polygons: list[list[Any]] = []
    for ring in _runs(rows, "ring"):
        points = np.column_stack([ring["map_x"], ring["map_y"]]).astype("float64")
        x, y = (points - points[0]).T
        is_hole, is_anticlockwise = ring["hole"][0], x[:-1] @ y[1:] > x[1:] @ y[:-1]
        closed = [*points.tolist(), points[0].tolist()]
        if not is_hole:
            polygons.append([])
        # With y upwards, outlines are to go anticlockwise and holes clockwise.
        polygons[-1].append(closed[::-1] if is_hole == is_anticlockwise else closed)
    if len(polygons) == 1:
        return {"type": "Polygon", "coordinates": polygons[0]}
    return {"type": "MultiPolygon", "coordinates": polygons}
