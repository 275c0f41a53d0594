"""What the blurs share."""

from __future__ import annotations

from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import WindowOp
from clvision.core.op import Alpha
from clvision.ops.common.options import Bordered, Rounded


class Blur(Bordered, Rounded, WindowOp):
    """A weighted mean of each sample's neighbours."""

    types = FILTER_TYPES

    @property
    def alpha(self) -> Alpha:
        return Alpha.WEIGHT

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.kernel_border(image)
        return image
