from __future__ import annotations

from collections.abc import Sequence

from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.params import Given
from clvision.core.region import Rect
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

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [_aligned(box.transposed())]

    def full_rows(self, image: Spec) -> bool:
        return False

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        _transpose(run, dst, src, dst.top - src.left)


class QuarterTurn(Transpose):
    """A transposition that reads, or writes, its rows from the bottom up."""

    name = "rotate"
    clockwise: Given[bool] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.transposed().mirrored(across=self.clockwise, down=not self.clockwise)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        source = box.transposed()
        return [_aligned(source.mirrored_in(image.rect, not self.clockwise, self.clockwise))]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        if self.clockwise:
            _transpose(run, dst, upside_down(src), dst.top - src.left)
        else:
            _transpose(run, upside_down(dst), src, src.image.width - dst.box.bottom - src.left)


def _aligned(box: Rect) -> Rect:
    """From a column at which a GPU can load vectors, so that the box need not be copied."""
    return Rect.between(box.left - box.left % 128, box.top, box.right, box.bottom)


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
    if run.target.shares_tiles:
        kernel.launch((across * _GPU_GROUP, down), (_GPU_GROUP, 1), dst, src, left)
    else:
        kernel.launch((across,), None, dst, src, left)
