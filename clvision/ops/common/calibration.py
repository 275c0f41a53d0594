"""For a step whose operations follow from the size of a pixel."""

from __future__ import annotations

from collections.abc import Hashable

from clvision.core.image import Spec
from clvision.core.op import Alpha, Node, Op


class UsesPixelSize(Op):
    """Does nothing but keep a plan from serving an image of another calibration."""

    alpha = Alpha.CHANNEL

    def compose(self, image: Node, *operands: Node) -> Node:
        return image

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        return tuple((scale.spacing, scale.unit) for scale in image.grid.scales or ())
