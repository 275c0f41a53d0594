from __future__ import annotations

import math

from clvision.core.errors import UsageError
from clvision.core.op import Node
from clvision.core.params import Matrix, Rows
from clvision.ops.geometry._matrices import onto_corners, turns
from clvision.ops.geometry._warp import ByMatrix


class Perspective(ByMatrix):
    """Straighten a slanted view, from four corners or by a 3×3 matrix.

    `--corners` names the input's points that become the result's corner pixels, clockwise from the
    top left. Without `--size`, the result is as wide and as high as the longer of each two opposite
    edges, both ends counted.

    `--matrix` takes the input's (x, y, 1) to a multiple of the output's, with pixel centres at
    whole coordinates. Interpolation is as for `affine`. A pixel that comes from infinity counts as
    far outside the image. A singular matrix is refused.
    """

    example = "perspective --corners 120,60/560,20/620,450/40,400 scene.png out.png"
    corners: Matrix[Rows | None] = Matrix(
        None, help="X,Y/X,Y/X,Y/X,Y of the input, clockwise from the top left."
    )

    def check(self) -> None:
        super().check()
        self.exclusive("matrix", "corners")
        if self.corners:
            self.refuse("inverse", reason="with --corners")
            _check_corners(self.corners)
        else:
            self.to_source()

    def to_source(self) -> Rows:
        if not self.matrix:
            raise UsageError("perspective needs --corners X,Y/X,Y/X,Y/X,Y or --matrix")
        if (len(self.matrix), len(self.matrix[0])) not in ((3, 3), (1, 9)):
            raise UsageError(
                f"perspective --matrix takes 3 rows of 3, not {len(self.matrix)} of "
                f"{len(self.matrix[0])}; for 2 rows of 3 use `affine`"
            )
        return self.source_matrix(sum(self.matrix, ()))

    def compose(self, image: Node, *operands: Node) -> Node:
        if not self.corners:
            return self.by_matrix(image, self.to_source())
        left, top, right, bottom = (
            math.dist(self.corners[n - 1], self.corners[n]) for n in range(4)
        )
        size = self.size or (round(max(top, bottom)) + 1, round(max(left, right)) + 1)
        return self.warped(image, onto_corners(self.corners, *size), size)


def _check_corners(corners: Rows) -> None:
    if (len(corners), len(corners[0])) != (4, 2):
        raise UsageError("perspective --corners takes four points: X,Y/X,Y/X,Y/X,Y")
    if max(abs(value) for corner in corners for value in corner) > 1e12:
        raise UsageError("perspective --corners has a point that is too far from any image")
    if max(turns(corners)) < 0:
        raise UsageError(
            "perspective --corners go anticlockwise, which would mirror the picture; "
            "give top left, top right, bottom right, bottom left"
        )
    if min(turns(corners)) <= 0:
        raise UsageError(
            "perspective --corners cross, bend inwards or have three in a line; "
            "give top left, top right, bottom right, bottom left"
        )
