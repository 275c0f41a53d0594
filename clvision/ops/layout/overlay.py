from __future__ import annotations

from collections.abc import Hashable, Sequence

from clvision.core.border import Border
from clvision.core.errors import ImageError
from clvision.core.image import F32, FILTER_TYPES, Kind, Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.lengths import Factor, scaled
from clvision.core.op import Alpha, Node, Operands
from clvision.core.params import Choice, Given
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.colours import Recast, as_picture, is_rgb
from clvision.ops.common.placing import Placing
from clvision.ops.geometry.pad import surround
from clvision.ops.geometry.resize import resampling_to_width
from clvision.ops.layout._compositing import MODES, Composite, CompositePart, MaskAlpha
from clvision.ops.layout._sheet import mixed_spaces_notice, mixes_colour_spaces
from clvision.ops.tone.gray import Gray

_BASE = Operands("The base, for its size.", any_size=True, any_channels=True)


class Overlay(Placing):
    """Lay another picture over the image, such as a watermark.

    The other picture may have any size, type and channels. It goes where `--gravity` and `--offset`
    say, and what overhangs is cut off. The result has the image's size and type, and is RGB if
    either is. The other picture's values are taken to be in the image's colour space.

    Both alphas count, as in Porter and Duff's `over`. `multiply`, `screen`, `darken` and `lighten`
    are CSS's blend modes, and `add` sums the colours and the alphas. The arithmetic is f32, rounded
    once; a pixel that is not covered keeps its exact value.

    `mask` keeps the image's colours, and multiplies its alpha by the other picture's, or if that
    has none, by its brightness. Outside the other picture, the image becomes transparent.
    """

    example = (
        "overlay --with cars.png --scale 40% --gravity southeast --offset 16 --opacity 0.8 "
        "scene.png out.png"
    )
    alpha = Alpha.CHANNEL
    averages = True
    operands = Operands("The picture to lay over the image.", any_size=True, any_channels=True)
    scale = Factor(None, high=10, help="Resize it first, to this share of the image's width.")
    opacity = Factor(1, high=1, may_be_zero=True, help="A factor for its alpha: 0.5 or 50%.")
    mode = Choice("over", (*MODES, "mask"), help="How the two are combined.")

    def _covers_exactly(self, image: Spec, top: Spec) -> bool:
        return not self.scale and self.place(top.width, top.height, image.rect) == image.rect

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        return self._covers_exactly(image, *operands), mixes_colour_spaces([image, *operands])

    def compose(self, image: Node, *operands: Node) -> Node:
        [top] = operands
        if top.spec.kind is Kind.INDEXED:
            raise ImageError("overlay needs colours and not palette indices; leave --indexed out")
        is_aligned, top = self._covers_exactly(image.spec, top.spec), as_picture(self, top)
        base = as_picture(self, image, rgb=self.mode != "mask" and is_rgb(top.spec))
        if self.mode != "mask" and mixes_colour_spaces([image.spec, top.spec]):
            image.notice(mixed_spaces_notice(self))
        if self.mode == "mask" and not top.spec.alpha:
            top = top.then(Gray())
        if self.scale:
            if top.spec.type not in FILTER_TYPES:
                top = top.then(Recast.into(top.spec.with_own_white(F32)))
            top = top.then(_Scaled.like(self), base)
        if self.mode != "mask":
            return base.then((Composite if is_aligned else CompositePart).like(self), top)
        mask = top if is_aligned else top.then(_Spread.like(self), base)
        return base.then(MaskAlpha.like(self), mask)


class _Scaled(Placing, MappedOp):
    """Takes its size from each base, so that one plan serves a folder of mixed sizes."""

    name = "resize"
    alpha = Alpha.WEIGHT
    operands = _BASE
    scale: Given[float] = Given()

    def _resampling(self, image: Spec, base: Spec) -> MappedOp:
        return resampling_to_width(
            image.width, image.height, max(scaled(base.width, self.scale), 1)
        )

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return self._resampling(image, *operands).infer(image)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        resampling, result = self._resampling(image, *operands), self.infer(image, *operands)
        area = self.place(result.width, result.height, operands[0].rect)
        # No pixel of the base is read, so this asks for one that is needed anyway.
        return [*resampling.source_boxes(box, image), Rect(area.left, area.top + box.top, 1, 1)]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        self._resampling(src.image, operands[0].image).apply(run, dst, src)


class _Spread(Placing, MappedOp):
    """The picture at its place on a canvas of the base's size, which is 0 elsewhere."""

    name = "pad"
    alpha = Alpha.CHANNEL
    operands = _BASE

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.sized(operands[0].width, operands[0].height)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        top = self.place(image.width, image.height, operands[0].rect).top
        return [image.rows(box.top - top, box.bottom - top), Rect(box.left, box.top, 1, 1)]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        area = self.place(src.image.width, src.image.height, dst.image.rect)
        surround(run, dst, src, area.left, area.top, Border("constant", (), src.type))
