"""Which boxes of each image are needed, working back from those that are wanted.

A box either ends at the image's true edge or reaches a halo beyond the pixels that are kept, so
a window op can treat it as a whole image.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from clvision.core.image import Spec
from clvision.core.kinds import MappedOp, Reduction, WindowOp
from clvision.core.region import Rect, grown
from clvision.core.sizes import ceil_div
from clvision.plan.fuse import Stage
from clvision.plan.graph import MADE_IN_BOXES, REDUCTIONS, Graph, Read, Role

# Beyond this many separate boxes of one image, the box around them all is made instead.
_MAX_BOXES = 8


class Tile(NamedTuple):
    box: Rect
    inputs: tuple[Rect, ...]
    """The box of each input. Under `--border wrap` one may reach outside, and wraps round."""


class Work(NamedTuple):
    """A stage, and the part of its result that is made."""

    stage: Stage
    tiles: tuple[Tile, ...] | None
    """None for all of the result, from all of the inputs."""
    frees: tuple[int, ...]
    """The images that nothing after it reads."""


def untiled(stages: Sequence[Stage]) -> tuple[Work, ...]:
    """Every image is made whole, needed or not."""
    return _with_frees([(stage, None) for stage in stages], ())


def work_for(
    graph: Graph,
    stages: Sequence[Stage],
    reads_boxes: Sequence[bool],
    wanted: Mapping[int, Rect],
    kept: Collection[int] = (),
) -> tuple[Work, ...]:
    """What makes the `wanted` boxes, and runs those stages that cannot be made in boxes."""
    needed = {number: [box] for number, box in wanted.items()}
    work: list[tuple[Stage, tuple[Tile, ...] | None]] = []
    for stage in reversed(stages):
        if stage.role not in MADE_IN_BOXES:
            boxes = [graph.area(stage.result) if stage.role in REDUCTIONS else None]
        elif stage.result in needed:
            widened = (_computed(graph, stage, box, reads_boxes) for box in needed[stage.result])
            boxes = [*_merged(widened)]
        else:
            continue
        tiles = tuple(_tile(graph, stage, box) for box in boxes)
        for tile in tiles:
            for number, box in zip(stage.images, tile.inputs, strict=True):
                pieces = (piece for piece, _ in wrapped(box, graph.specs[number]))
                needed.setdefault(number, []).extend(pieces)
        is_whole = tiles == (_tile(graph, stage, None),)
        work.append((stage, None if is_whole else tiles))
    return _with_frees(work[::-1], (*wanted, *kept))


def reduction_boxes(graph: Graph, stage: Stage, owned: Rect) -> tuple[Rect, ...]:
    """What a reduction reads for rows `owned` of its area. An image of another size comes whole."""
    op, image = graph.operations[stage.result].op, graph.specs[stage.result]
    assert isinstance(op, Reduction)
    reach = op.border_size().scaled(image.slice_height or 1)
    rows = image.rows(owned.top - reach.top, owned.bottom + reach.bottom)
    seen = rows.intersection(graph.area(stage.result))
    seen = Rect(0, 0, 1, 1) if seen.empty else seen
    others = (graph.specs[number].rect for number in stage.images)
    return tuple(seen if rect == image.rect else rect for rect in others)


def wrapped(box: Rect, image: Spec) -> Iterator[tuple[Rect, Rect]]:
    """The parts of the image that fill `box`, which may reach outside, and where each goes."""
    if box.left >= 0 and box.top >= 0 and box.right <= image.width and box.bottom <= image.height:
        yield box, box
        return
    for down in (-image.height, 0, image.height):
        for across in (-image.width, 0, image.width):
            place = box.intersection(image.rect.moved(across, down))
            if not place.empty:
                yield place.moved(-across, -down), place


def _computed(graph: Graph, stage: Stage, box: Rect, reads_boxes: Sequence[bool]) -> Rect:
    """What is made in order to get `box`."""
    op, result = graph.operations[stage.result].op, graph.specs[stage.result]
    if isinstance(op, Read):
        # Whole rows can be used where they lie, and a part of them has to be copied.
        full_rows = not reads_boxes[op.source] or 2 * box.width > result.width
    elif result.slice_height and stage.role is Role.TILED:
        return result.slices(
            box.top // result.slice_height, ceil_div(box.bottom, result.slice_height)
        )
    else:
        full_rows = isinstance(op, WindowOp | MappedOp) and op.full_rows(
            graph.specs[stage.images[0]]
        )
    return result.rows(box.top, box.bottom) if full_rows else box


def _tile(graph: Graph, stage: Stage, box: Rect | None) -> Tile:
    op, inputs = graph.operations[stage.result].op, [graph.specs[n] for n in stage.images]
    if box is None:
        return Tile(graph.specs[stage.result].rect, tuple(image.rect for image in inputs))
    if stage.role in REDUCTIONS:
        return Tile(box, reduction_boxes(graph, stage, box))
    if stage.role is not Role.TILED:
        return Tile(box, (box,) * len(inputs))
    if isinstance(op, MappedOp):
        boxes = op.source_boxes(box, *inputs)
        return Tile(box, tuple(boxes if op.wraps else map(_inside, boxes, inputs)))
    assert isinstance(op, WindowOp)
    # The same on both sides, since a reflection at one edge reads that far towards the other.
    size, wraps, image = op.border_size(), op.border_mode() == "wrap", inputs[0]
    left, right = grown(box.left, box.right, max(size.left, size.right), image.width, wraps)
    top, bottom = grown(box.top, box.bottom, max(size.top, size.bottom), image.height, wraps)
    return Tile(box, (Rect.between(left, top, right, bottom),) * len(inputs))


def _inside(box: Rect, image: Spec) -> Rect:
    """The part of `box` in the image, or else the nearest pixels: a kernel needs some."""
    left, top = min(max(box.left, 0), image.width - 1), min(max(box.top, 0), image.height - 1)
    right, bottom = min(box.right, image.width), min(box.bottom, image.height)
    return Rect.between(left, top, max(right, left + 1), max(bottom, top + 1))


def _merged(boxes: Iterator[Rect]) -> list[Rect]:
    """Boxes that overlap become one, so that nothing is made twice."""
    apart: list[Rect] = []
    for box in boxes:
        while met := [
            o for o in apart if not o.intersection(box).empty or len(apart) == _MAX_BOXES
        ]:
            apart = [other for other in apart if other not in met]
            box = Rect.around([box, *met])
        apart.append(box)
    return apart


def _with_frees(
    work: Sequence[tuple[Stage, tuple[Tile, ...] | None]], kept: Collection[int]
) -> tuple[Work, ...]:
    last_use = {image: stage for stage, _ in work for image in stage.images if image not in kept}
    return tuple(
        Work(stage, tiles, tuple({n for n in stage.images if last_use.get(n) is stage}))
        for stage, tiles in work
    )
