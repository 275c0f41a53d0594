from __future__ import annotations

from typing import Any

from clvision.core.errors import ImageError
from clvision.core.image import INTEGER_TYPES, Spec
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.op import Alpha, Operands
from clvision.core.params import REQUIRED
from clvision.core.strips import StripOp, Strips
from clvision.core.view import Array, View
from clvision.ops.common.formula import Formula, FormulaText
from clvision.ops.regions._condition import columns_in, holds
from clvision.ops.regions._objects import LabelsOrMask
from clvision.ops.regions._shapes import SHAPE_COLUMNS, VOLUME_SHAPE_COLUMNS, shape_columns
from clvision.ops.regions._tally import BOX_COLUMNS, VALUE_COLUMNS, VOLUME_COLUMNS, Tally

_COLUMNS = (*dict(BOX_COLUMNS), *dict(VALUE_COLUMNS), *SHAPE_COLUMNS)
_IN_VOLUMES = (*dict(VOLUME_COLUMNS), *dict(VALUE_COLUMNS), *VOLUME_SHAPE_COLUMNS)


class _Condition(FormulaText):
    positional = False
    option = "--where"

    def convert(self, value: Any) -> Formula:
        formula = super().convert(value)
        if len(formula.trees) > 1:
            raise ValueError("give one condition; join several with `and`")
        for name in columns_in(formula):
            if name not in (*_COLUMNS, *_IN_VOLUMES):
                raise ValueError(f"{name} is not one of the columns {', '.join(_COLUMNS)}")
        if any(sample.channel is not None for sample in formula.samples):
            raise ValueError("a column has no channels; put `channel --pick` on the --with image")
        return formula

    def for_volumes(self, value: Any) -> Formula:
        for name in columns_in(formula := self.convert(value)):
            if name not in _IN_VOLUMES:
                raise ValueError(f"{name} is not one of the columns {', '.join(_IN_VOLUMES)}")
        return formula

    def has_depth(self, value: Any) -> bool:
        return any(name not in _COLUMNS for name in columns_in(value))


class Keep(LabelsOrMask, StripOp[tuple[Tally, Array]]):
    """Keep the objects that pass a test, and erase the rest.

    The test is a formula, with the operators and functions of `expr`, over the columns that
    `measure` gives, including those of its --columns. `min`, `max`, `mean`, `stddev` and `sum` are
    of the --with image. It is worked out in 64-bit floats, and an object stays if the result is
    neither 0 nor NaN. Objects are those that `measure` would list. What stays keeps its values, so
    labels keep their numbers and a mask stays a mask.
    """

    example = (
        "threshold --otsu then keep --where 'area > 300 and eccentricity < 0.6' cells.png out.png"
    )
    takes_volumes = True
    types = INTEGER_TYPES
    alpha = Alpha.CHANNEL
    operands = Operands(
        "The image whose intensities are tested.", least=0, as_paths=False, only_measured=True
    )
    where = _Condition(REQUIRED, help="The test, such as 'area > 50 and not on_border'.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if (intensities := self._intensities()) and not operands:
            raise ImageError(f"keep needs --with, the image of which {intensities[0]} is taken")
        return image

    def _intensities(self) -> list[str]:
        return [name for name in columns_in(self.where) if name in dict(VALUE_COLUMNS)]

    def survey(self, run: Run, strips: Strips) -> tuple[Tally, Array]:
        objects = self.objects_in(run, strips)
        tally = Tally(run, objects, strips.operands[0].type if self._intensities() else None)
        columns = tally.columns()
        self.warn_if_ambiguous(run, objects, columns["label"])
        shapes = [name for name in columns_in(self.where) if name in SHAPE_COLUMNS]
        columns |= shape_columns(tally, columns, shapes)
        kept = np.zeros(tally.size, "uint8")
        kept[tally.slots] = holds(self.where, columns)
        return tally, run.upload(kept)

    def apply_strip(
        self, run: Run, found: tuple[Tally, Array], dst: View, src: View, *operands: View
    ) -> None:
        tally, kept = found
        tally.erase_unless(dst, src, kept)
