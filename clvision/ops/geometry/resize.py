from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import Self

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import F32, Kind, Spec
from clvision.core.kinds import MappedOp
from clvision.core.lengths import Factor, OpenSize, Percent, scaled, side, size_in
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Choice, Flag, Given
from clvision.core.volume_params import VolumeSize, depth_in
from clvision.ops.common.colours import form_of
from clvision.ops.common.interpolation import chosen
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.common.placing import Placing
from clvision.ops.geometry._linear import FromLight, ToLight
from clvision.ops.geometry._resample import Resample, Resampling
from clvision.ops.geometry._volume import ResampleVolume
from clvision.ops.geometry._weights import Axis
from clvision.ops.geometry.crop import Crop

# Each pixel of a side has its weights in a table on the host.
_LONGEST = 2**24


class Resize(Placing, Bordered, Rounded):
    """Change the size of the image.

    A side that is not given keeps the aspect ratio; it is rounded to the nearest pixel, and is at
    least 1. With r = input side / output side, output pixel i lies at (i + 0.5) r − 0.5 of the
    input, or at i r with `--sampling top-left`.

    `--fit` gives the largest such image inside a box. `--fill` gives the smallest that covers it,
    and then cuts the box out where `--gravity` says. One number is a square box.

    `nearest` takes pixel floor((i + 0.5) r), or floor(i r). `bilinear` weighs the two pixels around
    the position, and so aliases when it shrinks. `area` is the exact mean over r pixels. `bicubic`
    (Catmull-Rom) and `lanczos` (three lobes) are widened by r to shrink. By default a side that
    shrinks uses `area` and one that grows `bilinear`; labels and palette indices use `nearest`,
    which is also the only choice for u32 and s32.

    Results are rounded once and saturated, and a flat image stays flat. NaN spreads to the pixels
    that give it a weight. `--linear` takes the values as sRGB and averages the light that they
    stand for, so that fine bright detail does not darken.

    With --3d, `--scale` and `--size WxHxD` resample z too, and `--size WxH` keeps the slices.
    """

    example = "resize --fit 240x240 --interpolation lanczos scene.png out.png"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    moves_pixels = True
    size = VolumeSize(None, help="The new size; a side that is left out keeps the aspect ratio.")
    scale = Factor(None, help="Multiply both sides by this: 0.5 or 50%.")
    fit = OpenSize(None, help="Shrink to fit in this box, keeping the aspect ratio.")
    enlarge = Flag(help="Let --fit also enlarge a smaller image.")
    fill = OpenSize(None, help="Cover this box, keeping the aspect ratio, and cut off the rest.")
    linear = Flag(help="Average light, and not sRGB's codes.")
    interpolation = Choice(
        None,
        ("nearest", "bilinear", "area", "bicubic", "lanczos"),
        help="By default area to shrink and bilinear to grow.",
    )
    sampling = Choice(
        "center", ("center", "top-left"), help="Which points of the two pixel grids are aligned."
    )
    draft = Flag(help="As a first step, let a JPEG be decoded at a reduced size, which is faster.")

    def check(self) -> None:
        super().check()
        self.exclusive("size", "scale", "fit", "fill")
        if not (self.size or self.scale or self.fit or self.fill):
            raise UsageError("resize needs --size WxH, --scale X, --fit WxH or --fill WxH")
        if not self.fit:
            self.refuse("enlarge", reason="without --fit")
        if not self.fill:
            self.refuse("gravity", "offset", reason="without --fill")
        elif None in self.fill:
            raise UsageError("resize --fill needs both sides, as in 400x300, or 400 for a square")
        if self.interpolation == "nearest":
            unused = "rounding", "border", "border_value", "linear"
            self.refuse(*unused, reason="with --interpolation nearest")
        if self.linear:
            self.refuse("rounding", "border_value", reason="with --linear")

    def for_volumes(self) -> Self:
        self.refuse("fit", "fill", "draft", "border", "border_value", reason="with --3d")
        return super().for_volumes()

    def result_size(self, image: Spec) -> tuple[int, int]:
        """Before `--fill` cuts it."""
        was = _full_size(image)
        if self.scale:
            return max(scaled(was[0], self.scale), 1), max(scaled(was[1], self.scale), 1)
        box = self.size or self.fit or self.fill
        assert box is not None
        width, height = box[0] and side(box[0], was[0]), box[1] and side(box[1], was[1])
        if self.size and width and height:
            return width, height
        if self.fit and not self.enlarge:
            width, height = width and min(width, was[0]), height and min(height, was[1])
        if width and height:
            width_decides = (width * was[1] <= height * was[0]) == bool(self.fit)
            width, height = (width, None) if width_decides else (None, height)
        new, old = (width, was[0]) if width else (height or 1, was[1])
        kept = [max((2 * n * new + old) // (2 * old), 1) for n in was]
        return width or kept[0], height or kept[1]

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        width, height = self.result_size(image)
        if width > max(image.width, _LONGEST) or height > max(image.height, _LONGEST):
            raise ImageError(
                f"resize would give a {width}x{height} image; a side may grow to at most {_LONGEST}"
            )
        return image.resized(width, height)

    def least_size(self, image: Spec) -> tuple[int, int] | None:
        return self.result_size(image) if self.draft else None

    def axes(self, image: Spec) -> tuple[Axis, Axis]:
        (width, height), centred = self.result_size(image), self.sampling == "center"
        shrinking, growing = chosen(self, image, "area"), chosen(self, image, "bilinear")
        across = shrinking if width < image.width else growing
        down = shrinking if height < image.height else growing
        right, bottom = image.grid.overhang
        return (
            Axis(image.width, width, across, centred, overhang_eighths=right),
            Axis(image.height, height, down, centred, overhang_eighths=bottom),
        )

    def _cut_to(self, image: Spec) -> tuple[int, int] | None:
        return self.fill and size_in(self.fill, *_full_size(image))

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        keeps_size = self.result_size(image) == (image.width, image.height)
        # A percentage is of the input, which the step that cuts does not see.
        is_relative = self.fill is not None and Percent in map(type, self.fill)
        return (
            keeps_size,
            keeps_size and bool(image.drafted_from),
            is_relative and self._cut_to(image),
        )

    def compose(self, image: Node, *operands: Node) -> Node:
        resized, size = self._resized(image), self._cut_to(image.spec)
        return resized.then(Crop.like(self, size=size)) if size else resized

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        spec, was = image.spec, image.spec.depth
        self.infer(spec.one_slice())
        depth = max(scaled(was, self.scale), 1) if self.scale else depth_in(self.size or (), was)
        filter = chosen(self, spec, "area" if depth < was else "bilinear")
        axes = *self.axes(spec.one_slice()), Axis(was, depth, filter, self.sampling == "center")
        if all(axis.source == axis.result for axis in axes):
            return image
        return self._resampled(image, ResampleVolume.like(self, step=self, axes=axes), filter)

    def _resampled(self, image: Node, op: Op, filter: str) -> Node:
        if self.linear and filter != "nearest":
            return image.then(ToLight()).then(op).then(FromLight(to=form_of(image.spec)))
        return image.then(op)

    def _resized(self, image: Node) -> Node:
        spec = image.spec
        across, down = self.axes(spec)
        if self.infer(spec).rect == spec.rect:
            # A view of all of it, so that a later step does not take it for a draft.
            return image.then(Crop(valid=True)) if spec.drafted_from else image
        if spec.from_palette and spec.kind is Kind.PICTURE and not self.interpolation:
            image.notice(
                "resize mixes the colours of its palette; if it is a mask of classes, add "
                "--indexed, which keeps them apart and keeps the palette"
            )
        op: Op = Resample.like(self, across=across, down=down)
        if self.border_mode() == "replicate":
            op = _AnySize.like(self, step=self, interpolation=chosen(self, spec, "area"))
        return self._resampled(image, op, across.filter)


def _full_size(image: Spec) -> tuple[int, int]:
    return image.drafted_from or (image.width, image.height)


class _AnySize(Resampling):
    """Works its axes out from each image, so that one plan serves a folder of mixed sizes."""

    name = "resize"
    step: Given[Resize] = Given()
    interpolation: Given[str] = Given()

    @property
    def filter(self) -> str:
        return self.interpolation

    def axes(self, image: Spec) -> tuple[Axis, Axis]:
        # Colour that is weighted by alpha comes as f32, for which the same filters are chosen.
        return _axes(self.step, image)

    def __str__(self) -> str:
        return str(self.step)


@lru_cache(maxsize=16)
def _axes(step: Resize, image: Spec) -> tuple[Axis, Axis]:
    """Kept, as working them out takes longer than a GPU takes to resize."""
    return step.axes(image)


@lru_cache(maxsize=256)
def resampling_to_width(width: int, height: int, new_width: int) -> MappedOp:
    """What `resize --size Wx` comes to for a picture of this size."""
    across, down = Resize(size=(new_width, None)).axes(Spec(width, height, 1, F32))
    return Resample(across=across, down=down)
