from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import Spec
from clvision.core.kinds import Columns
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.draw import Drawing
from clvision.ops.features._hog import HogOp


class Hog(HogOp[Mapping[str, NDArray]]):
    """Describe shape by histograms of oriented gradients.

    There is a row for each block that fits, in raster order: its `left` and `top`, and its K values
    `v0`, `v1`..., which are its cells' bins with the cells in raster order. An image of a window's
    size so gives the descriptor that `detect` scores.

    Gradients are [−1 0 1], with the edge repeated. Their length, rounded except for f32, is
    scaled to a white of 255; one that is not finite is left out. With the direction p in whole
    degrees, q = p × bins / 180 + 0.5 (with --signed, p in 256ths of a turn, over 255), and the
    length is shared between bin floor(q) and the next. A block is divided by √S + 0.1 K, where S is
    Σv², or Σv for `l1`; `l2hys` then clips it and divides by √Σv² + 0.001. A flat block is all 0.
    These are the Arm library's rules, so models trained on OpenCV's descriptor do not carry over.
    """

    example = "hog --cell 16 --draw scene.png out.png"
    effort = 15

    def columns(self) -> Columns:
        values = ((f"v{n}", "float32") for n in range(self.block_length))
        return (("left", "int32"), ("top", "int32"), *values)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Mapping[str, NDArray]:
        blocks = self.descriptor(run, image)
        if blocks is None:
            return {}
        values = run.read_image(blocks).reshape(-1, self.block_length)
        row, column = np.divmod(np.arange(len(values)), len(values) // blocks.height)
        left, top = image.left + column * self.block_step[0], image.top + row * self.block_step[1]
        return dict(zip(dict(self.columns()), (left, top, *values.T), strict=True))

    def conclude(
        self, run: Run, findings: list[Mapping[str, NDArray]], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        return (findings and findings[0]) or {name: np.empty(0) for name, _ in self.columns()}

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        """In each cell, a stroke along the edges of each direction, as long as its value."""
        drawing = Drawing(run, canvas)
        (width, height), across = self.cell, self.block_size[0] // self.cell[0]
        turn = 2 * np.pi if self.signed else np.pi
        for n in range(self.block_length):
            row, column = divmod(n // self.bins, across)
            reach = np.minimum(2 * table[f"v{n}"], 1) * min(self.cell) / 2
            blocks, reach = table[["left", "top"]][reach >= 1], reach[reach >= 1]
            x = blocks["left"] + (column + 0.5) * width - 0.5
            y = blocks["top"] + (row + 0.5) * height - 0.5
            angle = (n % self.bins - 0.5) * turn / self.bins
            dx, dy = -reach * np.sin(angle), reach * np.cos(angle)
            drawing.lines(x - dx, y - dy, x + dx, y + dy)
        return drawing.view
