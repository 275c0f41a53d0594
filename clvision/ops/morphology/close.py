from clvision.core.op import Alpha, Node
from clvision.ops.morphology._extreme import Morphology
from clvision.ops.morphology.dilate import Dilate
from clvision.ops.morphology.erode import Erode


class Close(Morphology):
    """Fill dark details that the window does not fit into.

    This is `dilate`, then `erode`. Under the default border, with any window, no sample falls and
    closing again changes nothing.
    """

    example = "close --radius 5 --shape disk scene.png out.png"
    alpha = Alpha.CHANNEL

    def compose(self, image: Node, *operands: Node) -> Node:
        return image.then(Dilate.like(self)).then(Erode.like(self))
