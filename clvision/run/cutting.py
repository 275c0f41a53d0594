"""Boxes of a frame as frames of their own, for a `CuttingOp`. No kernel is launched."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from clvision.core.frame import Frame, Picture
from clvision.core.region import Rect
from clvision.core.view import View

# Of the budget. The rest is for the steps before the cut and after it.
_SHARE_FOR_A_ROW = 4


def parts(image: Picture, boxes: Iterable[Rect], budget: int) -> Iterator[Picture]:
    spec = image.spec
    for rows, row in itertools.groupby(boxes, lambda box: spec.rows(box.top, box.bottom)):
        in_row = list(row)
        if in_row == [spec.rect]:
            yield image
        elif isinstance(image, View):
            yield from (image.crop(box)._replace(spec=spec.cropped(box)) for box in in_row)
        elif rows.height * spec.row_bytes <= budget // _SHARE_FOR_A_ROW:
            # Many formats and steps make whole rows, however few columns are asked for.
            pixels = image.read(rows)
            for box in in_row:
                yield Frame.of(pixels[:, box.left : box.right], spec.cropped(box))
        else:
            yield from (_read_later(image, box) for box in in_row)


def _read_later(image: Frame, box: Rect) -> Frame:
    return Frame(
        image.spec.cropped(box),
        lambda part: image.read(part.moved(box.left, box.top)),
        band_height=min(image.band_height, box.height),
        reads_boxes=image.reads_boxes,
    )
