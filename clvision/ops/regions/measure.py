from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from clvision.core.calibration import calibrated_among, voxel_size
from clvision.core.image import INTEGER_TYPES, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Operands
from clvision.core.params import Flag
from clvision.core.region import Rect
from clvision.core.strips import MeasuresStrips, Strips
from clvision.core.view import View
from clvision.ops.common.draw import GREEN, YELLOW, Drawing
from clvision.ops.regions._objects import LabelsOrMask
from clvision.ops.regions._shapes import SHAPE_COLUMNS, ShapeColumns, shape_columns
from clvision.ops.regions._tally import BOX_COLUMNS, VALUE_COLUMNS, VOLUME_COLUMNS, Tally


class _Columns(ShapeColumns):
    """`--columns` has the name of the method that lists a table's columns, and so is both.

    The option's value is `given["columns"]`.
    """

    def __get__(self, op: Any, owner: type) -> Any:
        if op is None:
            return self
        shapes = tuple((name, SHAPE_COLUMNS[name]) for name in op.given.get("columns", ()))
        return lambda: BOX_COLUMNS + VALUE_COLUMNS + shapes

    def __set__(self, op: object, value: object) -> None:
        """Having this keeps a given value from hiding `__get__`."""
        raise AttributeError(self.name)


class Measure(LabelsOrMask, MeasuresStrips, MeasureOp[Mapping[str, NDArray]]):
    """List the objects: their area, centroid and box, and how bright they are.

    It gives a row for each label above 0, in rising order, and none if there are no objects. A mask
    is labelled first, as by `label`. A file does not say which it is: it counts as a mask if its
    objects all have one value, and it is 8-bit or that value is 255 or white.

    --with adds `min`, `max`, `mean`, `stddev` (of the population) and `sum` of that image, or of
    its luma, under each object. NaN is passed over; an object with nothing else has a sum of 0 and
    NaN for the rest. An infinity carries into the sum and the mean, and makes `stddev` NaN. f32
    values are summed to 31 bits of the object's largest. --draw shows outlines and boxes.

    --columns adds measures of shape, as skimage.measure.regionprops defines them: `orientation` is
    in radians from the vertical, anticlockwise, and `solidity` is the area over that of the convex
    hull. `on_border` is 1 for an object that touches the edge of the image, or of --roi, else 0.

    With --3d there are `z`, `front` and `depth`, and `volume` for `area`. Of the measures of shape,
    a volume has the two axes and `on_border`.
    """

    example = "threshold --otsu then watershed then measure --draw cells.png out.png"
    takes_volumes = True
    types = INTEGER_TYPES
    operands = Operands("The image whose intensities are measured.", least=0, as_paths=False)
    banded = False
    skips_nan = True
    draws = True
    invert = Flag(help="The image is a mask in which zero is object.")
    columns = _Columns(None, help=f"More columns: any of {', '.join(SHAPE_COLUMNS)}.")
    per_channel = Flag(help="Measure each channel of --with: `mean_0`, `mean_1` and so on.")

    @property
    def reads_channels(self) -> bool:
        return self.per_channel

    def operand_range(self) -> tuple[int, int]:
        return int(self.per_channel), 1

    def volume_columns(self) -> Columns:
        return *VOLUME_COLUMNS, *self.columns()[len(BOX_COLUMNS) :]

    def joined_channels(self, tables: Sequence[NDArray]) -> NDArray:
        values = [name for name, _ in VALUE_COLUMNS]
        columns: dict[str, NDArray] = {}
        for name in tables[0].dtype.names or ():
            if name == values[0]:
                for number, table in enumerate(tables):
                    columns |= {f"{value}_{number}": table[value] for value in values}
            elif name not in (*values, "channel_name"):
                columns[name] = tables[0][name]
        joined = np.empty(len(tables[0]), [(name, each.dtype) for name, each in columns.items()])
        for name, column in columns.items():
            joined[name] = column
        return joined

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Mapping[str, NDArray]:
        return self.measure_strips(run, Strips.whole(image, *operands))

    def measure_strips(self, run: Run, strips: Strips) -> Mapping[str, NDArray]:
        objects = self.objects_in(run, strips, self.invert)
        tally = Tally(run, objects, strips.operands[0].type if strips.operands else None)
        columns = tally.columns()
        self.warn_if_ambiguous(run, objects, columns["label"])
        voxel: Sequence[float] = (1, 1, 1)
        if self.units and strips.spec.slice_height:
            voxel = voxel_size(calibrated_among([strips.spec, *strips.operands]), "--units")
        return columns | shape_columns(tally, columns, self.given.get("columns", ()), voxel)

    def conclude(
        self, run: Run, findings: list[Mapping[str, NDArray]], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        if findings:
            return findings[0]
        return {
            each[0]: np.empty(0) for each in self.columns() if operands or each not in VALUE_COLUMNS
        }

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        drawing = Drawing(run, canvas)
        if len(table):
            left, top, width, height = (table[name] for name in ("left", "top", "width", "height"))
            drawing.boxes(left, top, width, height, YELLOW)
            # Under --roi, objects elsewhere were not measured.
            edges = left.min(), top.min(), (left + width).max(), (top + height).max()
            measured = Rect.between(*map(int, edges))
            labels = (
                self.objects_in(run, Strips.whole(image), self.invert).labels(image).crop(measured)
            )
            run.kernel("regions/outline.cl", "outline", T=labels.type).over_pixels(
                labels.width, labels.height, drawing.view.crop(measured), labels, drawing.pen, GREEN
            )
        return drawing.view
