from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from clvision.core.description import Grid
from clvision.core.errors import UsageError
from clvision.core.image import F32, Spec
from clvision.core.launch import Run, Scalar, Struct
from clvision.core.lazy import np
from clvision.core.op import Node
from clvision.core.params import REQUIRED, Given, Matrix, Rows
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.interpolation import chosen
from clvision.ops.common.warp import Sampler, Warping
from clvision.ops.common.warp_bands import rows_read

_LARGEST = 1e9
_SAMPLES = 65


class _Camera(Matrix[Rows]):
    metavar = "FX,FY,CX,CY|FILE"

    def convert(self, value: Any) -> Rows:
        numbers = sum(super().convert(value), ())
        if len(numbers) == 9 and numbers[1::2][:2] + numbers[6:] == (0, 0, 0, 0, 1):
            numbers = numbers[0], numbers[4], numbers[2], numbers[5]
        if len(numbers) != 4:
            raise ValueError("give fx,fy,cx,cy, or the matrix fx,0,cx/0,fy,cy/0,0,1")
        if min(numbers[:2]) < 1:
            raise ValueError("fx and fy are focal lengths in pixels, and must be at least 1")
        return (numbers,)


class _Distortion(Matrix[Rows]):
    metavar = "K1,K2,P1,P2[,K3]|FILE"

    def convert(self, value: Any) -> Rows:
        numbers = sum(super().convert(value), ())
        if len(numbers) not in (4, 5):
            raise ValueError(f"give k1,k2,p1,p2 and perhaps k3, not {len(numbers)} numbers")
        return ((*numbers, 0)[:5],)


class Undistort(Warping):
    """Remove a lens's distortion, given its calibration.

    The model is OpenCV's, and the result keeps the size and the camera. With x = (X − cx) / fx,
    y = (Y − cy) / fy and r² = x² + y², its pixel (X, Y) comes from where those coordinates are
    x·k + 2·p1·x·y + p2·(r² + 2x²) and y·k + p1·(r² + 2y²) + 2·p2·x·y, with
    k = 1 + k1·r² + k2·r⁴ + k3·r⁶. Interpolation is as for `affine`.
    """

    example = "undistort --camera 500,500,319.5,239.5 --distortion 0.3,0,0,0 scene.png out.png"
    camera = _Camera(REQUIRED, help="The focal lengths and the centre, in pixels; or their matrix.")
    distortion = _Distortion(REQUIRED, help="The radial (k) and tangential (p) coefficients.")

    def check(self) -> None:
        super().check()
        if max(map(abs, self.camera[0] + self.distortion[0])) > _LARGEST:
            raise UsageError("undistort has a number that is too large for any lens")

    def compose(self, image: Node, *operands: Node) -> Node:
        interpolation, lens = (
            chosen(self, image.spec, "bilinear"),
            self.camera[0] + self.distortion[0],
        )
        return image.then(LensWarp.like(self, interpolation=interpolation, lens=lens))


class LensWarp(Sampler):
    name = "undistort"
    lens: Given[tuple[float, ...]] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image._replace(grid=Grid(dpi=image.grid.dpi))

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        fx, fy, cx, cy, k1, k2, p1, p2, k3 = self.lens
        x = (np.linspace(0, image.width - 1, _SAMPLES) - cx) / fx
        y = (np.linspace(box.top, box.bottom - 1, _SAMPLES)[:, None] - cy) / fy
        r2 = x * x + y * y
        radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
        rows = cy + fy * (y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y)
        # Between the samples, a smooth map strays less than it bends from one to the next.
        reach = 3 + sum(np.abs(np.diff(rows, 2, axis)).max() for axis in (0, 1))
        reach += 1e-5 * (np.abs(rows).max() + abs(cy))
        if not reach < image.height:
            return [image.rect]
        first, last = math.floor(rows.min() - reach), math.ceil(rows.max() + reach)
        return [rows_read(first, last, image, self.border_mode())]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        numbers = *self.lens, 1 / self.lens[0], 1 / self.lens[1]
        self.launch(run, dst, src, Struct(tuple(Scalar(F32, n) for n in numbers)), LENS=True)
