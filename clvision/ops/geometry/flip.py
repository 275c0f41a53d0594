from __future__ import annotations

from collections.abc import Sequence

from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.params import Choice
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.bits import bits_of


class Flip(MappedOp):
    """Mirror the image.

    `--axis x` swaps left and right, and `--axis y` top and bottom. Both together are a half turn.
    """

    example = "flip --axis x scene.png out.png"
    alpha = Alpha.CHANNEL
    moves_pixels = True
    axis = Choice("x", ("x", "y", "both"), help="The coordinate that is reversed.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.mirrored(across=self.axis != "y", down=self.axis != "x")

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [box.mirrored_in(image.rect, across=self.axis != "y", down=self.axis != "x")]

    def full_rows(self, image: Spec) -> bool:
        return False

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        shape = {"CHANNELS": src.channels, "ROWS": run.target.copy_rows}
        kernel = run.kernel("geometry/flip.cl", "flip", T=bits_of(src.type), **shape)
        source = src if self.axis == "x" else upside_down(src)
        kernel.over_vectors(dst.width, dst.height, dst, source, int(self.axis != "y"))


def upside_down(view: View) -> View:
    last_row = view.offset + (view.height - 1) * view.strides.y
    return view._replace(offset=last_row, strides=view.strides._replace(y=-view.strides.y))
