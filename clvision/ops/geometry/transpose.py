from __future__ import annotations

from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.params import Given
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.bits import bits_of
from clvision.ops.geometry.flip import upside_down

_GPU_GROUP = 256


class Transpose(MappedOp):
    """Swap rows and columns.

    The pixel at (x, y) goes to (y, x).
    """

    example = "transpose scene.png out.png"
    alpha = Alpha.CHANNEL
    moves_pixels = True

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.transposed()

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        _transpose(run, dst, src, dst.top)


class QuarterTurn(Transpose):
    """A transposition that reads, or writes, its rows from the bottom up."""

    name = "rotate"
    clockwise: Given[bool] = Given()

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        if self.clockwise:
            _transpose(run, dst, upside_down(src), dst.top)
        else:
            _transpose(run, upside_down(dst), src, src.width - dst.top - dst.height)


def _transpose(run: Run, dst: View, src: View, left: int) -> None:
    """The columns of `src` from `left` on become the rows of `dst`."""
    size = src.type.size
    tile = 64 if size * src.channels <= 4 else 32
    kernel = run.kernel(
        "geometry/transpose.cl",
        "transpose",
        T=bits_of(src.type),
        CHANNELS=src.channels,
        LANES=16 // size,
        TILE=tile,
        GROUP=_GPU_GROUP,
    )
    # Tiles begin at whole vectors of the source, so the first may begin before `left`.
    across, down = ceil_div(left % kernel.lanes + dst.height, tile), ceil_div(src.height, tile)
    if run.is_cpu:
        kernel.launch((across,), None, dst, src, left)
    else:
        kernel.launch((across * _GPU_GROUP, down), (_GPU_GROUP, 1), dst, src, left)
