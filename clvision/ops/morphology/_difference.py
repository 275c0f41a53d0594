"""What the steps that subtract one form of the image from another share."""

from clvision.core.image import Spec
from clvision.core.op import Node
from clvision.ops.arithmetic.subtract import Subtract


class Difference(Subtract):
    """Two forms of one image differ by no more than its stated maximum, so that maximum stays."""

    name = "subtract"

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image


def difference(higher: Node, lower: Node) -> Node:
    return higher.then(Difference(), lower)
