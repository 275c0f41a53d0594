from __future__ import annotations

from collections.abc import Sequence

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import ViewOp
from clvision.core.lengths import size_in
from clvision.core.op import Alpha, Node
from clvision.core.params import Flag
from clvision.core.region import Rect
from clvision.core.volume_params import VolumeSize, depth_in
from clvision.ops.common.placing import Placing
from clvision.ops.common.slices import Picked
from clvision.ops.geometry._crop_options import Aspect, Block, CropRegion, RelativeRect, span_in


class Crop(Placing, ViewOp):
    """Keep a rectangle of the image.

    The rectangle is `--region`; or has `--size`, or is the largest with `--aspect`, and lies where
    `--gravity` says. It must lie inside the image. With `--valid` it is the part that
    `--border undefined` has left valid.

    With --3d the region may be WxHxD+X+Y+Z, and the size WxHxD, which keeps the middle slices.
    """

    example = "crop --region 320x240+160+120 scene.png out.png"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    region = CropRegion(None, help="The rectangle to keep; each number in pixels or P%.")
    size = VolumeSize(None, help="The size to keep, in pixels or P%; a side left out stays.")
    aspect = Aspect(None, positive=True, help="Keep as much as has this shape, such as 16:9.")
    valid = Flag(help="Keep the valid region.")

    def check(self) -> None:
        super().check()
        self.exclusive("region", "size", "aspect", "valid")
        if self.region or self.valid:
            self.refuse("gravity", "offset", reason="without --size or --aspect")
        elif not (self.size or self.aspect):
            raise UsageError("crop needs --region WxH+X+Y, --size WxH, --aspect W:H or --valid")

    @property
    def moves_pixels(self) -> bool:
        return not self.valid

    def kept(self, image: Spec) -> Rect:
        width, height = image.width, image.height
        if self.size:
            return self.place(*size_in(self.size, width, height), image.rect)
        if self.aspect:
            across, down = self.aspect.as_integer_ratio()
            fitting_width = max((2 * height * across + down) // (2 * down), 1)
            fitting_height = max((2 * width * down + across) // (2 * across), 1)
            if width * down > height * across:
                return self.place(fitting_width, height, image.rect)
            return self.place(width, fitting_height, image.rect)
        if isinstance(self.region, RelativeRect):
            return self.region.of(image)
        assert not isinstance(self.region, Block)
        return self.region or image.valid_rect

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        spec, flat = image.spec, self
        front, depth = 0, spec.depth
        if isinstance(self.region, Block):
            flat = self.replace(region=self.region.region)
            front, depth = span_in(self.region.front, self.region.depth, spec.depth)
        elif self.size:
            depth = depth_in(self.size, spec.depth)
            front = (spec.depth - depth) // 2
        if front < 0 or front + depth > spec.depth:
            raise ImageError(f"{self} does not lie inside the {spec.size_text} volume")
        flat.infer(spec.one_slice())
        left, top, width, height = flat.kept(spec.one_slice())
        return image.then(Picked(step=self, sides=(width, height, depth), first=(left, top, front)))

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        kept = self.kept(image)
        if kept.empty:
            raise ImageError(
                f"crop --valid: --border undefined left nothing of the {image.width}x"
                f"{image.height} image valid; use smaller windows or another border"
            )
        if not image.rect.contains(kept):
            raise ImageError(self._outside(kept, f"the {image.width}x{image.height} image", image))
        return image.resampled(kept.width, kept.height, (kept.left, kept.top))

    def _outside(self, kept: Rect, name: str, image: Spec) -> str:
        size = f"{kept.width}x{kept.height}"
        if self.region:
            return (
                f"crop --region {kept} does not lie inside {name}; "
                "give a smaller region, or `pad` first"
            )
        if kept.width > image.width or kept.height > image.height:
            return f"crop --size {size} is larger than {name}; `resize --fill {size}` enlarges it"
        return f"--offset moves the {size} that is to be kept out of {name}; give a smaller one"

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        kept = self.kept(image)
        return [box.moved(kept.left, kept.top)]
