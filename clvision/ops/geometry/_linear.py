"""Between sRGB's codes and amounts of light, which is what `resize --linear` averages."""

from __future__ import annotations

from functools import lru_cache

from clvision.core.image import F32, PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.lazy import NDArray, np
from clvision.core.params import Given
from clvision.ops.common.meaning import with_range_of
from clvision.ops.tone.lut import Lut


class ToLight(PixelOp):
    """As f32, with white at 1."""

    uses_white = True

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.with_own_white(F32)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        if image.type.is_float:
            return PixelFunction("geometry/to_light.cl", (float(image.white),))
        table = Lut.with_values({"entries": _light(image.type, int(image.white))})
        return table.function(result, image)


class FromLight(PixelOp):
    to: Given[Spec] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return with_range_of(image, self.to)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("geometry/from_light.cl", (float(result.white),))


@lru_cache(maxsize=8)
def _light(type: PixelType, white: int) -> NDArray:
    """For each value of `type`, as a table of one column."""
    codes = np.arange(type.lowest, type.highest + 1) / white
    size = abs(codes)
    light = np.where(size <= 0.04045, size / 12.92, ((size + 0.055) / 1.055) ** 2.4)
    return np.asarray(np.sign(codes) * light, "float32")[:, None]
