from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import ViewOp
from clvision.core.lengths import Length, Percent, length, pixels, side, size_in
from clvision.core.op import Alpha, Node
from clvision.core.params import Flag, Param, Region
from clvision.core.region import Rect
from clvision.core.volume_params import VolumeSize, depth_in
from clvision.ops.common.fractions import Ratio
from clvision.ops.common.placing import Placing
from clvision.ops.common.slices import Picked


class Aspect(Ratio[None]):
    """Width over height."""

    metavar = "W:H"
    annotation = "float | str | tuple[float, float]"

    def convert(self, value: Any) -> Fraction:
        text = ":".join(map(str, value)) if isinstance(value, tuple | list) else value
        try:
            return super().convert(re.sub("[:xX×]", "/", text) if isinstance(text, str) else text)
        except ValueError:
            raise ValueError(f"{value!r} is not an aspect ratio such as 16:9 or 1.5") from None

    def show(self, value: Any) -> str:
        return f"{value.numerator}:{value.denominator}"


class Share(NamedTuple):
    """A region of which some lengths are percentages."""

    left: Length
    top: Length
    width: Length
    height: Length

    def __str__(self) -> str:
        return f"{self.width}x{self.height}+{self.left}+{self.top}"

    def of(self, image: Spec) -> Rect:
        left, width = _span(self.left, self.width, image.width)
        top, height = _span(self.top, self.height, image.height)
        return Rect(left, top, width, height)


def _span(start: Length, size: Length, whole: int) -> tuple[int, int]:
    """Where both are percentages, the far edge is rounded, so that 50%+50% ends with the image."""
    first = pixels(start, whole)
    if isinstance(start, Percent) and isinstance(size, Percent):
        first = min(first, whole - 1) if start.value < 100 else first
        return first, max(pixels(Percent(start.value + size.value), whole) - first, 1)
    return first, side(size, whole)


class Block(NamedTuple):
    """A region of some of a volume's slices."""

    region: Rect | Share
    front: Length
    depth: Length

    def __str__(self) -> str:
        size, place = str(self.region).split("+", 1)
        return f"{size}x{self.depth}+{place}+{self.front}"


class RegionOrShare(Param[Rect | Share | Block | None]):
    metavar = Region.metavar
    annotation = "str | tuple[int | str, ...]"

    def convert(self, value: Any) -> Rect | Share | Block:
        if isinstance(value, str):
            found = re.fullmatch(r"(.+)[xX×](.+)[xX×](.+)\+(.+)\+(.+)\+(.+)", value)
            sides = found.group(4, 5, 6, 1, 2, 3) if found else ()
        else:
            sides = tuple(value) if isinstance(value, Sequence) else ()
        if len(sides) != 6:
            return self._flat(value)
        left, top, front, width, height, depth = sides
        return Block(self._flat((left, top, width, height)), length(front), length(depth, 1))

    def has_depth(self, value: Any) -> bool:
        return isinstance(value, Block)

    def _flat(self, value: Any) -> Rect | Share:
        if "%" not in str(value):
            return Region(None, help="").convert(value)
        found = (
            re.fullmatch(r"(.+)[xX×](.+)\+(.+)\+(.+)", value) if isinstance(value, str) else None
        )
        sides = found.group(3, 4, 1, 2) if found else value
        if isinstance(sides, str) or len(sides) != 4:
            raise ValueError(f"{value!r} is not a region such as 50%x50%+25%+0")
        return Share(*(length(each, n // 2) for n, each in enumerate(sides)))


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
    region = RegionOrShare(None, help="The rectangle to keep; each number in pixels or P%.")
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
        if isinstance(self.region, Share):
            return self.region.of(image)
        assert not isinstance(self.region, Block)
        return self.region or image.valid_rect

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        spec, flat = image.spec, self
        front, depth = 0, spec.depth
        if isinstance(self.region, Block):
            flat = self.replace(region=self.region.region)
            front, depth = _span(self.region.front, self.region.depth, spec.depth)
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
