from clvision.core.op import Alpha, Node
from clvision.ops.morphology._extreme import Morphology
from clvision.ops.morphology.dilate import Dilate
from clvision.ops.morphology.erode import Erode


class Open(Morphology):
    """Remove bright details that the window does not fit into.

    This is `erode`, then `dilate`. Under the default border, with any window, no sample rises and
    opening again changes nothing.
    """

    example = "open --radius 5 --shape disk scene.png out.png"
    alpha = Alpha.CHANNEL

    def compose(self, image: Node, *operands: Node) -> Node:
        return image.then(Erode.like(self)).then(Dilate.like(self))
