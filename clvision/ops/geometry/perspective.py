from __future__ import annotations

import math
from typing import Any

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray
from clvision.core.op import Node, Op
from clvision.core.params import REQUIRED, Matrix, Rows
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.transforms import onto_corners, turns
from clvision.ops.common.warp import ByMatrix


class _Corners(Matrix[Rows | None]):
    """`auto` is held as no corners at all."""

    def names_file(self, text: str) -> bool:
        return text != "auto" and super().names_file(text)

    def convert(self, value: Any) -> Rows:
        return () if isinstance(value, str) and value == "auto" else super().convert(value)

    def show(self, value: Any) -> str:
        return super().show(value) if value else "auto"


class Perspective(ByMatrix, SurveyOp["NDArray | None"]):
    """Straighten a slanted view, from four corners or by a 3×3 matrix.

    `--corners` names the input's points that become the result's corner pixels, clockwise from the
    top left. Without `--size`, the result is as wide and as high as the longer of each two opposite
    edges, both ends counted.

    `--corners auto` finds a photographed page: the four straight edges of something that is lighter
    than what lies beside it, covers at least 8% of the picture, and has its corners in view. The
    side that is most nearly level becomes the top. A picture with no such page is refused.

    `--matrix` takes the input's (x, y, 1) to a multiple of the output's, with pixel centres at
    whole coordinates. Interpolation is as for `affine`. A pixel that comes from infinity counts as
    far outside the image. A singular matrix is refused.
    """

    example = "perspective --corners 120,60/560,20/620,450/40,400 scene.png out.png"
    banded = False
    corners = _Corners(
        None, help="X,Y/X,Y/X,Y/X,Y of the input, clockwise from the top left; or auto."
    )

    @property
    def sized_by_pixels(self) -> bool:  # type: ignore[override]
        return self.corners == ()

    def check(self) -> None:
        super().check()
        self.exclusive("matrix", "corners")
        if self.corners is None:
            self.to_source()
        else:
            self.refuse("inverse", reason="with --corners")
        if self.corners:
            _check_corners(self.corners)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray | None:
        from clvision.ops.geometry._page import corners_of_page

        return corners_of_page(run, image)

    def decide(self, run: Run, findings: list[NDArray | None], image: Spec) -> Op:
        if findings[0] is None:
            raise ImageError(
                "perspective --corners auto found no page: it needs four straight edges against a "
                "darker ground, with the corners in view; give --corners X,Y/X,Y/X,Y/X,Y"
            )
        return _Straighten.like(self, corners=tuple(map(tuple, findings[0].tolist())))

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
        if self.corners:
            return image.then(_Straighten.like(self))
        return self.by_matrix(image, self.to_source())


class _Straighten(ByMatrix):
    name = "perspective"
    corners: Matrix[Rows] = Matrix(REQUIRED, help="")

    def compose(self, image: Node, *operands: Node) -> Node:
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
