from clvision.core.graph import Node
from clvision.ops.threshold._fixed import Fixed, Levels


class Threshold(Levels):
    """Turn a picture into a mask of 0 and 255."""

    example = "threshold --value 128 page.png out.png"

    def compose(self, image: Node, *further: Node) -> Node:
        return image.then(Fixed.like(self))
