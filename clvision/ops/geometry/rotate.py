from __future__ import annotations

import math

from clvision.core.op import Node
from clvision.core.params import REQUIRED, Flag, Number
from clvision.ops.common.warp import Warping
from clvision.ops.geometry.flip import Flip
from clvision.ops.geometry.transpose import QuarterTurn


class Rotate(Warping):
    """Turn the image about its centre.

    The canvas grows to hold all of it, and the new corners hold what `--border` puts outside the
    image: by default 0, which with alpha is transparent. Multiples of 90 degrees only move pixels.
    Other angles interpolate as `affine` does; an image whose pixels are not square then loses its
    pixel size.
    """

    example = "rotate --angle 20 --border-value 255 scene.png out.png"
    angle: Number[float] = Number(REQUIRED, help="Degrees, clockwise.")
    keep_size = Flag(help="Keep the canvas as it is, and cut off what leaves it.")

    def compose(self, image: Node, *operands: Node) -> Node:
        angle, width, height = self.angle % 360, image.spec.width, image.spec.height
        if angle == 0:
            return image
        if angle == 180:
            return image.then(Flip(axis="both"))
        if angle in (90, 270) and (width == height or not self.keep_size):
            return image.then(QuarterTurn(clockwise=angle == 90))
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        if angle in (90, 270):
            cos = 0.0
        size = width, height
        if not self.keep_size:
            size = _extent(width * cos, height * sin), _extent(width * sin, height * cos)
        x, y = (size[0] - 1) / 2, (size[1] - 1) / 2
        to_source = (
            (cos, sin, (width - 1) / 2 - cos * x - sin * y),
            (-sin, cos, (height - 1) / 2 + sin * x - cos * y),
            (0.0, 0.0, 1.0),
        )
        return self.warped(image, to_source, size, keeps_scale=True)


def _extent(one: float, other: float) -> int:
    return math.ceil(abs(one) + abs(other) - 1e-6)
