from __future__ import annotations

from collections.abc import Hashable, Sequence

from clvision.core.image import Kind, Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.lengths import pixels
from clvision.core.op import Node, Operands
from clvision.core.params import Choice
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.colours import Recast, assumed_alpha
from clvision.ops.common.placing import placed
from clvision.ops.geometry.pad import surround
from clvision.ops.layout._sheet import Sheet, mixed_spaces_notice, mixes_colour_spaces


class Append(Sheet, MappedOp):
    """Put other pictures beside the image, or below it.

    They follow it in the order given, and nothing is resized. Where one is shorter or narrower than
    the others, `--gravity` places it and `--background` fills the rest.

    The result is RGB if any of them is, and has alpha if any has. It has the type with the highest
    white, to which the others are scaled; with floats, or signed and unsigned values, that is f32.
    """

    example = "as left then flip then append --with left --gap 16 scene.png out.png"
    operands = Operands("A picture to add.", most=256, any_size=True, any_channels=True)
    axis = Choice("x", ("x", "y"), help="Add them to the right, or below.")

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        one_palette = all(each.palette == image.palette for each in operands)
        return one_palette, mixes_colour_spaces([image, *operands])

    def compose(self, image: Node, *operands: Node) -> Node | None:
        given = [image, *operands]
        for notice in filter(None, (assumed_alpha(self, each.spec) for each in given)):
            image.notice(notice)
        if mixes_colour_spaces([each.spec for each in given]):
            image.notice(mixed_spaces_notice(self))
        recast = Recast.into(self.common_form([each.spec for each in given]))
        first, *others = alike = [each.then(recast) for each in given]
        return None if alike == given else first.then(self, *others)

    def _areas(self, images: Sequence[Spec]) -> tuple[Rect, list[Rect]]:
        """The result, and where each picture lies in it."""

        def turned(rect: Rect) -> Rect:
            return rect if self.axis == "x" else rect.transposed()

        rects = [turned(image.rect) for image in images]
        gap = pixels(self.gap, max(rect.width for rect in rects))
        across, start, areas = max(rect.height for rect in rects), 0, []
        for image, rect in zip(images, rects, strict=True):
            cell = turned(Rect(start, 0, rect.width, across))
            areas.append(placed(image.width, image.height, cell, self.gravity))
            start += rect.width + gap
        return turned(Rect(0, 0, start - gap, across)), areas

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.border(image)
        sheet, (first, *_) = self._areas([image, *operands])
        result = image.resampled(sheet.width, sheet.height, (-first.left, -first.top))
        is_mask = all(each.kind is Kind.MASK for each in operands) and not self.background
        return (
            result._replace(kind=Kind.PICTURE)
            if image.kind is Kind.MASK and not is_mask
            else result
        )

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [box.moved(-area.left, -area.top) for area in self._areas([image, *operands])[1]]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        first, *areas = self._areas([view.image for view in (src, *operands)])[1]
        surround(run, dst, src, first.left, first.top, self.border(dst.spec))
        for view, area in zip(operands, areas, strict=True):
            if not (shown := dst.box.intersection(area)).empty:
                run.copy(dst.part(shown), view.part(shown.moved(-area.left, -area.top)))
