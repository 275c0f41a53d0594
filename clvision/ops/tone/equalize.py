from typing import Any

from clvision.core.image import S64, U8, U16, Spec
from clvision.core.kinds import PixelFunction, PixelOp, SurveyOp
from clvision.core.launch import Run, Scalar
from clvision.core.lazy import np
from clvision.core.op import Op
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.view import Array, View
from clvision.ops.common.histogram import (
    MAX_COUNTED_PIXELS,
    Counting,
    value_counts,
    value_counts_on_device,
)
from clvision.ops.tone.lut import Lut

_GROUP = 256


class Equalize(Counting, SurveyOp[Any]):
    """Spread the values evenly from black to white.

    With N pixels, of which m have the darkest value and c are no brighter than v, v becomes
    white × (c − m) / (N − m), rounded halves up. Each colour channel is treated alone, and a flat
    one stays as it is.
    """

    example = "gray then equalize scene.png out.png"
    takes_volumes = True
    types = (U8, U16)
    averages = True

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Any:
        is_one_band = owned == image.image.rect and owned.pixels <= MAX_COUNTED_PIXELS
        if is_one_band and image.spec.nodata is None and run.target.equalizes_without_waiting:
            return value_counts_on_device(run, image)
        return value_counts(run, image)

    def decide(self, run: Run, findings: list[Any], image: Spec) -> Op:
        if findings and isinstance(counts := findings[0], Array):
            table = run.array(image.type.dtype, counts.length)
            kernel = run.kernel("tone/equalize.cl", "make_table", T=image.type, GROUP=_GROUP)
            kernel.launch((image.channels * _GROUP,), (_GROUP,), table, counts, int(image.white))
            return _LookUp.with_values({"table": table})
        if not findings:
            return Lut.with_values({"entries": np.zeros((1, 1), image.type.dtype)})  # 0 stays 0
        [counts] = self.merged(findings)
        tables = np.empty(counts.shape, image.type.dtype)
        for table, own in zip(tables, counts, strict=True):
            own[(own > 0).argmax()] = 0
            brighter = own.cumsum()
            if total := int(brighter[-1]):
                brighter *= int(image.white)
                brighter += total // 2
                brighter //= total
                table[:] = brighter
            else:
                table[:] = np.minimum(np.arange(len(table)), image.white)
        return Lut.with_values({"entries": tables.T})


class _LookUp(PixelOp):
    """With an entry for each channel and value, which are on the device."""

    name = "equalize"
    table: Given[Array] = Given()

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction(
            "tone/lut.cl",
            (self.table, Scalar(S64, 0), self.table.length // image.channels),
            {"COLUMNS": image.channels, "COMPLETE": True},
            all_channels=image.channels > 1,
        )
