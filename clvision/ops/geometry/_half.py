"""From one level of a pyramid to the next."""

from __future__ import annotations

from clvision.core.graph import Node
from clvision.core.image import FILTER_TYPES
from clvision.core.op import Alpha
from clvision.core.params import Given
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.geometry._resample import Resample
from clvision.ops.geometry._weights import Axis


class Halve(Bordered, Rounded):
    """A 5×5 binomial blur, of which a side of n keeps 2i + 1 if n is even and 2i if it is odd.

    With `size`, the nearest pixels for that size are kept instead.
    """

    name = "pyramid"
    types = FILTER_TYPES
    alpha = Alpha.CHANNEL
    averages = True
    size: Given[tuple[int, int] | None] = Given(None)

    def compose(self, image: Node, *further: Node) -> Node:
        was = image.spec
        width, height = self.size or halved(was.width, was.height)
        across, down = Axis(was.width, width, "binomial"), Axis(was.height, height, "binomial")
        return image.then(Resample.like(self, across=across, down=down))


def halved(width: int, height: int) -> tuple[int, int]:
    return (width + 1) // 2, (height + 1) // 2
