from clvision.core.op import Node
from clvision.ops.morphology._difference import difference
from clvision.ops.morphology._extreme import Morphology
from clvision.ops.morphology.dilate import Dilate
from clvision.ops.morphology.erode import Erode


class Gradient(Morphology):
    """Outline edges by the range of values under the window.

    This is `dilate` less `erode`, saturated to the image's type. A flat image gives 0.
    """

    example = "gradient cells.png out.png"

    def compose(self, image: Node, *operands: Node) -> Node:
        return difference(image.then(Dilate.like(self)), image.then(Erode.like(self)))
