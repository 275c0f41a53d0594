"""What `append` and `montage` share: pictures side by side on a background."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.border import Border
from clvision.core.colour_spaces import is_srgb
from clvision.core.colours import WHITE, PixelValue
from clvision.core.image import Spec
from clvision.core.lengths import OneLength
from clvision.core.op import Alpha, Op
from clvision.core.params import Pixel
from clvision.ops.common.colours import common_form, pixel_of
from clvision.ops.common.placing import gravity_option


def mixes_colour_spaces(images: Sequence[Spec]) -> bool:
    spaces = {image.colour for image in images}
    return len(spaces) > 1 and not all(map(is_srgb, spaces))


def mixed_spaces_notice(op: Op) -> str:
    return (
        f"{op.name} joins pictures in different colour spaces, and takes them all to be in the "
        "first one's; `color --to srgb` on each makes them agree"
    )


class Sheet(Op):
    alpha = Alpha.CHANNEL
    moves_pixels = True
    gap = OneLength(0, help="The space between pictures, in pixels or P% of the largest.")
    background = Pixel(None, help="The colour around them. By default white, and 0 for labels.")
    gravity = gravity_option("Where a smaller picture goes in its place.")

    def background_for(self, image: Spec) -> PixelValue:
        return self.background or ((0,) if image.kind.is_classes else WHITE)

    def common_form(self, images: Sequence[Spec]) -> Spec:
        return common_form(self, images, self.background_for(images[0]))

    def border(self, sheet: Spec) -> Border:
        pixel = pixel_of(self.background_for(sheet), sheet, f"{self.name} --background")
        return Border("constant", pixel, sheet.type)
