"""What the blurs share."""

from __future__ import annotations

from clvision.core.image import FILTER_TYPES, PixelType, Spec
from clvision.core.kinds import WindowOp
from clvision.core.op import Alpha, Node
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.common.volume_filter import Factors, SeparableFilter


class Blur(Bordered, Rounded, WindowOp):
    """A weighted mean of each sample's neighbours."""

    types = FILTER_TYPES
    takes_volumes = True

    @property
    def alpha(self) -> Alpha:
        return Alpha.WEIGHT

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image

    def factors(self, type: PixelType) -> Factors:
        """Its weights in a volume of `type`."""
        raise NotImplementedError

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        outside, factors = self.kernel_border(image.spec), self.factors(image.spec.type)
        return image.then(
            SeparableFilter(step=self, outside=outside, factors=factors, truncate=self.truncates)
        )
