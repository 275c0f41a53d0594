from __future__ import annotations

from collections.abc import Sequence

from clvision.core.border import KERNEL_MODES
from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.params import REQUIRED, Sides
from clvision.core.region import BorderSize, Rect
from clvision.core.view import View
from clvision.ops.common.bits import bits_of, border_as_bits
from clvision.ops.common.options import Bordered, border_option
from clvision.ops.geometry._bands import rows_read


class Pad(Bordered, MappedOp):
    """Add a margin around the image.

    The margin holds what `--border` puts outside the image: by default 0 in every channel, which
    with alpha is transparent. A reflected or wrapped margin wider than the image repeats it.
    """

    example = "pad --by 60,100 --border reflect scene.png out.png"
    alpha = Alpha.CHANNEL
    moves_pixels = True
    by: Sides[BorderSize] = Sides(REQUIRED, help="Pixels to add on each side.")
    border = border_option("constant", KERNEL_MODES)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.kernel_border(image)
        top, right, bottom, left = self.by
        size = left + image.width + right, top + image.height + bottom
        return image.resampled(*size, (-left, -top))

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [
            rows_read(box.top - self.by.top, box.bottom - self.by.top, image, self.border_mode())
        ]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        border = border_as_bits(self.kernel_border(src.spec))
        corner = -self.by.left, dst.top - self.by.top
        run.kernel("geometry/pad.cl", "pad", T=bits_of(src.type), ROWS=4).over_vectors(
            dst.samples, dst.height, dst, src, border, *corner, src.top, src.image.height
        )
