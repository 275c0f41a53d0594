from __future__ import annotations

from functools import lru_cache

from clvision.core.image import FILTER_TYPES, PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.lazy import NDArray, np
from clvision.core.op import Node
from clvision.ops.common.fractions import Ratio, exact
from clvision.ops.common.white import with_white_at_one
from clvision.ops.tone.lut import Lut


class Gamma(PixelOp):
    """Brighten or darken the middle tones.

    A value v becomes white × (v / white) ^ (1 / gamma), rounded to nearest, where white is the
    type's highest value, the image's stated maximum, or 1 for f32. So a gamma above 1 brightens.
    Negative values mirror the positive ones, and NaN stays NaN.
    """

    example = "gamma --gamma 2.2 scene.png out.png"
    types = FILTER_TYPES
    averages = True
    uses_white = True
    gamma = Ratio(exact("2.2"), low=1e-3, high=1e3, help="Above 1 brightens; 1/2.2 undoes 2.2.")

    def compose(self, image: Node, *operands: Node) -> Node | None:
        spec = image.spec
        if self.gamma == 1:
            return image
        if spec.type.is_float:
            return with_white_at_one(self, image)
        entries = _curve(spec.type, int(spec.white), float(1 / self.gamma))
        return image.then(Lut.with_values({"entries": entries}))

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("tone/gamma.cl", (float(1 / self.gamma),))


@lru_cache(maxsize=16)
def _curve(type: PixelType, white: int, power: float) -> NDArray:
    """A table of one column, from the type's lowest value to white."""
    values = np.arange(type.lowest, white + 1)
    curve = np.sign(values) * white * (abs(values) / white) ** power
    table: NDArray = np.floor(curve + 0.5).clip(type.lowest, white).astype(type.dtype)
    return table[:, None]
