from __future__ import annotations

from collections.abc import Sequence

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import ViewOp
from clvision.core.op import Alpha
from clvision.core.params import Flag, Region
from clvision.core.region import Rect


class Crop(ViewOp):
    """Keep a rectangle of the image.

    The rectangle is `--region`, which must lie inside the image, or with `--valid` the part that
    `--border undefined` has left valid.
    """

    example = "crop --region 320x240+160+120 scene.png out.png"
    alpha = Alpha.CHANNEL
    region = Region(None, help="The rectangle to keep.")
    valid = Flag(help="Keep the valid region.")

    def check(self) -> None:
        super().check()
        self.exclusive("region", "valid")
        if not self.given:
            raise UsageError("crop needs --region WxH+X+Y or --valid")

    @property
    def moves_pixels(self) -> bool:
        return not self.valid

    def kept(self, image: Spec) -> Rect:
        return self.region or image.valid_rect

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        kept = self.kept(image)
        if kept.empty:
            raise ImageError(
                f"crop --valid: --border undefined left nothing of the {image.width}x"
                f"{image.height} image valid; use smaller windows or another border"
            )
        if not image.rect.contains(kept):
            raise ImageError(
                f"crop --region {kept} does not lie inside the {image.width}x{image.height} "
                "image; give a smaller region, or `pad` first"
            )
        return image.resampled(kept.width, kept.height, (kept.left, kept.top))

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        kept = self.kept(image)
        return [box.moved(kept.left, kept.top)]
