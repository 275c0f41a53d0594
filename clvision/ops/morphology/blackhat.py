from clvision.core.op import Node
from clvision.ops.morphology._difference import difference
from clvision.ops.morphology._extreme import Morphology
from clvision.ops.morphology.close import Close


class Blackhat(Morphology):
    """Show dark details smaller than the window as bright ones on black.

    This is the image's `close` less the image, saturated to its type. A flat image gives 0.
    """

    example = "blackhat --size 15 page.png out.png"

    def compose(self, image: Node, *operands: Node) -> Node:
        return difference(image.then(Close.like(self)), image)
