from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import INTEGER_TYPES, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Flag, Number
from clvision.core.region import Rect
from clvision.core.strips import Strips
from clvision.core.view import View
from clvision.ops.regions._objects import LabelRange, LabelsOrMask, Objects, is_mask_by_range
from clvision.ops.regions._rings import Rings, simplified, traced

_VERTEX: Columns = ("label", "int64"), ("ring", "int32"), ("x", "float64"), ("y", "float64")
_MAP: Columns = ("hole", "bool"), ("map_x", "float64"), ("map_y", "float64"), ("epsg", "int32")


class Contours(LabelsOrMask, MeasureOp[Rings]):
    """Trace the outlines of the objects, and of their holes.

    It gives a row for each vertex. Objects and their labels are those of `measure`. Outlines follow
    the edges of pixels, so coordinates end in .5 and a polygon's area is its number of pixels. Ring
    0 is an object's outline, clockwise; its holes follow, anticlockwise. A label in several pieces
    has more outlines, each followed by its holes. A ring does not repeat its first vertex.

    `--table FILE.geojson` writes a polygon for each object, in map coordinates if the image has
    them. `--simplify` treats each ring alone, so neighbouring objects may then overlap a little.
    """

    example = "threshold --otsu then contours --simplify 1 --draw cells.png out.png"
    types = INTEGER_TYPES
    banded = False
    draws = True
    simplify = Number(
        0, low=0, high=1e9, help="Drop vertices while the outline moves by at most so many pixels."
    )
    invert = Flag(help="The image is a mask in which zero is object.")
    map = Flag(help="Add what GeoJSON needs: `hole`, `map_x`, `map_y` and `epsg` (0 if unknown).")

    def columns(self) -> Columns:
        return _VERTEX + _MAP if self.map else _VERTEX

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Rings:
        is_told = self.objects == "mask" or self.invert
        rings = traced(run, image, -1 if self.invert else int(is_told), self.connectivity)
        # The rings have every value that there is, which spares a pass over the pixels.
        values = np.unique(rings.values).tolist() or [0]
        found = LabelRange(values[0], values[-1], len(values))
        is_guessed = (
            self.objects == "auto" and not is_told and is_mask_by_range(image.spec, lambda: found)
        )
        if is_guessed and (len(values) > 1 or image.type.is_signed):
            rings = traced(run, image, 1, self.connectivity)
        if is_told or is_guessed:
            numbers = np.cumsum(rings.outer == np.arange(len(rings.outer)))
            rings = rings._replace(values=numbers[rings.outer])
        else:
            self.warn_if_ambiguous(
                run, Objects(run, Strips.whole(image), "labels"), np.unique(rings.values)
            )
        if self.simplify:
            rings = simplified(run, image, rings, self.simplify)
        return rings._replace(
            vertices=rings.vertices + np.array([image.left - 0.5, image.top - 0.5])
        )

    def conclude(
        self, run: Run, findings: list[Rings], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        if not findings:
            return {name: np.empty(0) for name, _ in self.columns()}
        [(vertices, lengths, labels, outer)] = findings
        order = np.lexsort((outer, labels))
        starts, labels, lengths = (lengths.cumsum() - lengths)[order], labels[order], lengths[order]
        rows = np.arange(len(vertices)) + (starts - (lengths.cumsum() - lengths)).repeat(lengths)
        x, y = vertices.take(rows, axis=0).T
        rings = np.arange(len(order)) - np.searchsorted(labels, labels)
        columns = {"label": labels.repeat(lengths), "ring": rings.repeat(lengths), "x": x, "y": y}
        if self.map:
            columns["hole"] = (outer[order] != order).repeat(lengths)
            columns |= _on_map(run, image, x, y)
        return columns


def _on_map(run: Run, image: Spec, x: NDArray, y: NDArray) -> dict[str, NDArray]:
    if (place := image.grid.georeference) is None:
        run.notice("it has no place on a map, so the outlines' coordinates are pixels")
        return {"map_x": x, "map_y": y, "epsg": np.array(0)}
    if place.epsg is None:
        run.notice("its coordinate system has no EPSG code, so the outlines do not name one")
    a, b, c, d, e, f = place.transform
    x, y = x + 0.5, y + 0.5
    return {
        "map_x": a * x + b * y + c,
        "map_y": d * x + e * y + f,
        "epsg": np.array(place.epsg or 0),
    }
