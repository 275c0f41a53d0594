from __future__ import annotations

from clvision.core.errors import UsageError
from clvision.core.op import Node
from clvision.core.params import REQUIRED, Matrix, Rows
from clvision.ops.common.warp import ByMatrix


class Affine(ByMatrix):
    """Shift, turn, scale or shear the image by a matrix.

    `--matrix a,b,c/d,e,f` takes the input's (x, y) to (a x + b y + c, d x + e y + f), with pixel
    centres at whole coordinates. Each output pixel is the input at the place that goes there: the
    `nearest` pixel (halves up), `bilinear` from 2×2 or `bicubic` (Catmull-Rom) from 4×4, each of
    which obeys `--border`. Nothing is smoothed, so `resize` first to shrink by much. A singular
    matrix is refused.
    """

    example = "affine --matrix 0.8,0.3,0/-0.1,0.8,80 scene.png out.png"
    matrix = Matrix(REQUIRED, help="Two rows of three, from input to output.")

    def check(self) -> None:
        super().check()
        self.to_source()

    def to_source(self) -> Rows:
        rows = self.matrix or ()
        numbers = sum(rows, ())
        if len(rows[0]) not in (3, 6) or len(numbers) < 6 or numbers[6:] not in ((), (0, 0, 1)):
            raise UsageError(
                f"affine --matrix takes 2 rows of 3, such as 1,0,5/0,1,8, not {len(rows)} of "
                f"{len(rows[0])}; for a third row other than 0,0,1 use `perspective`"
            )
        return self.source_matrix((*numbers[:6], 0, 0, 1))

    def compose(self, image: Node, *operands: Node) -> Node:
        return self.by_matrix(image, self.to_source())
