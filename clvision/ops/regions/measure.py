from __future__ import annotations

from collections.abc import Mapping

from clvision.core.errors import ImageError
from clvision.core.image import INTEGER_TYPES, U8, Kind, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Operands
from clvision.core.params import Choice, Flag
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.draw import GREEN, YELLOW, Drawing
from clvision.ops.common.objects import Connectivity
from clvision.ops.regions import _tally

_SHAPE: Columns = (
    ("label", "int64"),
    ("area", "int64"),
    ("x", "float64"),
    ("y", "float64"),
    *((name, "int32") for name in ("left", "top", "width", "height")),
)
_INTENSITY: Columns = tuple((name, "float64") for name in ("min", "max", "mean", "stddev", "sum"))


class Measure(MeasureOp[Mapping[str, NDArray]]):
    """List the objects: their area, centroid and box, and how bright they are.

    It gives a row for each label above 0, in rising order, and none if there are no objects. A mask
    is labelled first, as by `label`. A file does not say which it is: it counts as a mask if its
    objects all have one value, and it is 8-bit or that value is 255 or white.

    --with adds `min`, `max`, `mean`, `stddev` (of the population) and `sum` of that image, or of
    its luma, under each object. NaN is passed over; an object with nothing else has a sum of 0 and
    NaN for the rest. An infinity carries into the sum and the mean, and makes `stddev` NaN. f32
    values are summed to 31 bits of the object's largest. --draw shows outlines and boxes.
    """

    example = "threshold --otsu then watershed then measure --draw cells.png out.png"
    types = INTEGER_TYPES
    operands = Operands("The image whose intensities are measured.", least=0, as_paths=False)
    one_channel = True
    banded = False
    draws = True
    objects = Choice("auto", ("auto", "labels", "mask"), help="What the image holds.")
    connectivity = Connectivity(help="For a mask: with 8, pixels that meet at a corner are joined.")
    invert = Flag(help="The image is a mask in which zero is object.")

    def check(self) -> None:
        super().check()
        if self.objects == "labels":
            self.refuse("connectivity", "invert", reason="with --objects labels")

    def columns(self) -> Columns:
        return _SHAPE + _INTENSITY

    def _labels(self, run: Run, image: View) -> View:
        if self.objects == "labels":
            return image
        if self.objects == "mask" or self.invert or _tally.is_mask(run, image):
            return _tally.labelled(run, image, self.connectivity, self.invert)
        if "connectivity" in self.given and _tally.survey(run, image).highest:
            raise ImageError(
                "measure --connectivity has no use with labels; "
                "add --objects mask to take all that is not zero as a mask"
            )
        return image

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Mapping[str, NDArray]:
        labels = self._labels(run, image)
        columns = _tally.Tally(run, labels).columns(
            image.left, image.top, next(iter(operands), None)
        )
        guessed = labels is image and self.objects == "auto" and image.spec.kind is Kind.PICTURE
        if guessed and image.type is U8 and len(columns["label"]):
            run.notice(
                "measure takes each grey level as a label; for a picture, put `threshold` before "
                "it, and for labels, --objects labels says so"
            )
        is_computed = image.spec.kind is Kind.CLASSES and self.objects == "auto"
        if is_computed and labels is image and len(columns["label"]) == 1:
            run.notice(
                f"measure takes all pixels of the value {columns['label'][0]} as one object; "
                "--objects mask lists its connected parts"
            )
        return columns

    def conclude(
        self, run: Run, findings: list[Mapping[str, NDArray]], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        columns = self.columns() if operands else _SHAPE
        return findings[0] if findings else {name: np.empty(0) for name, _ in columns}

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        drawing = Drawing(run, canvas)
        if len(table):
            left, top, width, height = (table[name] for name in ("left", "top", "width", "height"))
            drawing.boxes(left, top, width, height, YELLOW)
            # Under --roi, objects elsewhere were not measured.
            edges = left.min(), top.min(), (left + width).max(), (top + height).max()
            measured = Rect.between(*map(int, edges))
            labels = self._labels(run, image).crop(measured)
            run.kernel("regions/outline.cl", "outline", T=labels.type).over_pixels(
                labels.width, labels.height, drawing.view.crop(measured), labels, drawing.pen, GREEN
            )
        return drawing.view
