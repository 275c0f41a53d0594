from __future__ import annotations

import math
from collections.abc import Iterator

from clvision.core.border import KERNEL_MODES
from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import SequenceOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.params import Choice, Integer
from clvision.core.view import View
from clvision.ops.common.options import Bordered, Rounded, border_option
from clvision.ops.geometry import _laplacian
from clvision.ops.geometry._half import Halve, halved

# `track` builds its own pyramids with Halve.
__all__ = ["Halve", "Pyramid"]


class Pyramid(Bordered, Rounded, SequenceOp):
    """Make ever smaller copies of the image, a frame for each level.

    `half`: the first level is the input. Each next one is the last under a 5×5 binomial blur, of
    which a side of n pixels keeps (n + 1) // 2: pixels 2i + 1 if n is even, and 2i if it is odd.

    `orb`: four levels to each halving. The sides are those of the latest of levels 0, 4, 8... times
    2^(−1/4), 2^(−1/2), 2^(−3/4) and 1/2, rounded up. Each level is the last one blurred, then
    resized by `nearest`.

    `laplacian`: each level of `half` less the next one enlarged bilinearly, as s16 for u8, s32 for
    16 bits and f32 for f32. The last frame is the smallest level itself, in the input's type.
    `reconstruct` gives the input back.

    A pyramid ends early at a level of one pixel. Write it to a TIFF, or with `--split`.
    """

    example = "pyramid --levels 4 scene.png out.tif"
    types = FILTER_TYPES
    alpha = Alpha.CHANNEL
    averages = True
    moves_pixels = True
    kind = Choice("half", ("half", "orb", "laplacian"), help="How the levels are made.")
    levels = Integer(4, low=1, high=128, help="How many, the first included.")
    border = border_option("replicate", KERNEL_MODES)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        if self.kind == "laplacian" and self.sizes(image):
            return image.retyped(_laplacian.detail_type(image.type))._replace(alpha=False)
        return image

    def sizes(self, image: Spec) -> list[tuple[int, int]]:
        """Of the levels after the first."""
        sizes = [(image.width, image.height)]
        while len(sizes) < self.levels and sizes[-1] != (1, 1):
            if self.kind == "orb":
                step = (len(sizes) - 1) % 4 + 1
                (width, height), factor = sizes[-step], 2 ** (-step / 4)
                sizes.append((math.ceil(width * factor), math.ceil(height * factor)))
            else:
                sizes.append(halved(*sizes[-1]))
        return sizes[1:]

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[View]:
        for level in frames:
            for size in self.sizes(level.spec):
                smaller = run.apply(Halve.like(self, size=size), level)
                yield _laplacian.detail(run, level, smaller) if self.kind == "laplacian" else level
                level = smaller
            yield level
