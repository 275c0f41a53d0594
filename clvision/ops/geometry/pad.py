from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from clvision.core.border import KERNEL_MODES, Border
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.lengths import Length, lengths, pixels, size_in
from clvision.core.op import Alpha, Node
from clvision.core.params import Param
from clvision.core.region import BorderSize, Rect
from clvision.core.view import View
from clvision.core.volume_params import VolumeSize, depth_in
from clvision.ops.common.bits import bits_of, border_as_bits
from clvision.ops.common.options import Bordered, border_option
from clvision.ops.common.placing import Placing
from clvision.ops.common.slices import Picked
from clvision.ops.common.warp_bands import rows_read


class Margins(Param[tuple[Length, ...] | None]):
    """Top, right, bottom and left; and for a volume, front and back."""

    metavar = "ALL|V,H|T,R,B,L"
    annotation = "int | str | Sequence[int | str]"
    listed_axes = 1, 0, 1, 0, 2, 2

    def convert(self, value: Any) -> tuple[Length, ...]:
        if len(given := lengths(value)) not in (1, 2, 4, 6):
            raise ValueError(f"a border has 1, 2 or 4 numbers, or with --3d 6, not {len(given)}")
        return given * max(4 // len(given), 1)

    def for_volumes(self, value: Any) -> tuple[Length, ...]:
        given = lengths(value)
        return given * 6 if len(given) == 1 else self.convert(value)

    def has_depth(self, value: Any) -> bool:
        return len(value) == 6

    def show(self, value: Any) -> str:
        return ",".join(map(str, value[:1] if len(set(value)) == 1 else value))


class Pad(Placing, Bordered, MappedOp):
    """Add a margin around the image.

    The margin is `--by` wide, or brings the image to `--size`, where `--gravity` places it. It
    holds what `--border` puts outside the image: by default 0 in every channel, which with alpha
    is transparent. A reflected or wrapped margin wider than the image repeats it.

    With --3d, `--by N` adds slices too, as do six numbers, of which the last two are the front and
    the back. `--size WxHxD` puts the slices in the middle.
    """

    example = "pad --by 60,100 --border reflect scene.png out.png"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    moves_pixels = True
    by = Margins(None, help="What to add on each side, in pixels or P% of the height or width.")
    size = VolumeSize(None, help="The result's size, in pixels or P%; a side left out stays.")
    border = border_option("constant", KERNEL_MODES)

    def check(self) -> None:
        super().check()
        self.exclusive("by", "size")
        if self.by:
            self.refuse("gravity", "offset", reason="without --size")
        elif not self.size:
            raise UsageError("pad needs --by ALL|V,H|T,R,B,L or --size WxH")

    def margins(self, image: Spec) -> BorderSize:
        if self.by:
            return BorderSize(*map(pixels, self.by, (image.height, image.width) * 2))
        assert self.size
        width, height = size_in(self.size, image.width, image.height)
        at = self.place(image.width, image.height, Rect(0, 0, width, height))
        margins = BorderSize(at.top, width - at.right, height - at.bottom, at.left)
        if min(margins) >= 0:
            return margins
        size, name = f"{width}x{height}", f"the {image.width}x{image.height} image"
        if image.width > width or image.height > height:
            raise ImageError(
                f"pad --size {size} cannot hold {name}; put `resize --fit {size}` before it"
            )
        raise ImageError(f"pad --offset moves {name} out of {size}; give a smaller one")

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        spec = image.spec
        if self.size:
            added = depth_in(self.size, spec.depth) - spec.depth
            if added < 0:
                raise ImageError(f"{self} cannot hold the {spec.size_text} volume")
            front, back = added // 2, added - added // 2
        else:
            front, back = (pixels(each, spec.depth) for each in (self.by or ())[4:] or (0, 0))
        top, right, bottom, left = self.margins(spec.one_slice())
        sides = (
            left + spec.width + right,
            top + spec.slice_height + bottom,
            front + spec.depth + back,
        )
        outside = self.kernel_border(spec)
        return image.then(
            Picked(step=self, outside=outside, sides=sides, first=(-left, -top, -front))
        )

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        top, right, bottom, left = self.margins(image)
        size = left + image.width + right, top + image.height + bottom
        return image.resampled(*size, (-left, -top))

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        top = self.margins(image).top
        return [rows_read(box.top - top, box.bottom - top, image, self.border_mode())]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        margins = self.margins(src.image)
        surround(run, dst, src, margins.left, margins.top, self.kernel_border(src.spec))


def surround(run: Run, dst: View, src: View, left: int, top: int, border: Border) -> None:
    """Fill whole rows `dst` with the image of rows `src`, at (left, top), and with its border."""
    args = border_as_bits(border), -left, dst.top - top, src.top, src.image.height
    kernel = run.kernel("geometry/pad.cl", "pad", T=bits_of(src.type), ROWS=4)
    kernel.over_vectors(dst.samples, dst.height, dst, src, *args)
