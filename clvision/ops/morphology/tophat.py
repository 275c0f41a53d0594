from clvision.core.op import Node
from clvision.ops.morphology._difference import difference
from clvision.ops.morphology._extreme import Morphology
from clvision.ops.morphology.open import Open


class Tophat(Morphology):
    """Keep bright details smaller than the window, and take away their background.

    This is the image less its `open`, saturated to the image's type. A flat image gives 0.
    """

    example = "tophat --radius 25 --shape disk cells.png out.png"

    def compose(self, image: Node, *operands: Node) -> Node:
        return difference(image, image.then(Open.like(self)))
