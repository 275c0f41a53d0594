from __future__ import annotations

from collections.abc import Sequence

from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.op import Alpha, Node
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.core.volume_params import AxisChoice
from clvision.ops.common.bits import bits_of
from clvision.ops.common.slices import Picked


class Flip(MappedOp):
    """Mirror the image.

    `--axis x` swaps left and right, and `--axis y` top and bottom. Both together are a half turn.
    With --3d, `--axis z` reverses the slices.
    """

    example = "flip --axis x scene.png out.png"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    moves_pixels = True
    axis = AxisChoice("x", ("x", "y", "both", "z"), help="The coordinate that is reversed.")

    def compose_volume(self, image: Node, *operands: Node) -> Node | None:
        if self.axis == "x":
            return None
        _, height, depth = sides = image.spec.sides
        first, steps = (0, height - 1, 0), (1, -1, 1)
        if self.axis == "z":
            first, steps = (0, 0, depth - 1), (1, 1, -1)
        image = image.then(Picked(step=self, sides=sides, first=first, steps=steps))
        return image.then(Flip()) if self.axis == "both" else image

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
