"""From one level of a pyramid to the next."""

from __future__ import annotations

from clvision.core.image import FILTER_TYPES, U8
from clvision.core.launch import Run
from clvision.core.op import Alpha, Node
from clvision.core.params import Given
from clvision.core.view import View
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

    def compose(self, image: Node, *operands: Node) -> Node:
        was = image.spec
        width, height = self.size or halved(was.width, was.height)
        across, down = Axis(was.width, width, "binomial"), Axis(was.height, height, "binomial")
        halves = (width, height) == halved(was.width, was.height)
        resample = _ExactHalf if halves and self.border_mode() == "replicate" else Resample
        return image.then(resample.like(self, across=across, down=down))


class _ExactHalf(Resample):
    name = "pyramid"

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        if not (run.target.halves_bytes_exactly and src.type == U8 and src.channels == 1):
            super().apply(run, dst, src)
            return
        left, top = 1 - src.width % 2, 1 - src.image.height % 2 + 2 * dst.top - src.top
        run.kernel("geometry/halve.cl", "halve", ROWS=8).over_pixels(
            dst.width, dst.height, dst, src, left, top, 0 if self.truncates else 128
        )


def halved(width: int, height: int) -> tuple[int, int]:
    return (width + 1) // 2, (height + 1) // 2
