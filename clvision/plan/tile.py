"""Which rows each stage needs, to make a band of rows of the result.

Bands are as wide as the image. A band either ends at the image's true edge or reaches a halo
beyond the rows that are kept, so a window op can treat it as a whole image.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from clvision.core.graph import Node
from clvision.core.kinds import MappedOp, PixelOp, WindowOp
from clvision.plan.fuse import Stage

Rows = tuple[int, int]
"""The first row, and the one after the last."""


def all_rows(node: Node) -> Rows:
    return 0, node.spec.height


def can_tile(stage: Stage) -> bool:
    return isinstance(stage.result.op, PixelOp | WindowOp | MappedOp)


def input_rows(stage: Stage, rows: Rows) -> list[Rows]:
    """For each input. Under `--border wrap` they may lie outside the image, and wrap round."""
    op, (top, bottom) = stage.result.op, rows
    if isinstance(op, PixelOp):
        return [rows] * len(stage.inputs)
    if not can_tile(stage) or (rows == all_rows(stage.result) and bottom > 1):
        return [all_rows(node) for node in stage.inputs]
    if isinstance(op, MappedOp):
        image, *operands = stage.inputs
        cut_alike = (n.spec.rect == stage.result.spec.rect for n in operands)
        others = [
            rows if alike else all_rows(n) for n, alike in zip(operands, cut_alike, strict=True)
        ]
        first, last = op.source_rows(top, bottom, image.spec)
        first = min(max(first, 0), image.spec.height - 1)
        return [(first, min(max(last, first + 1), image.spec.height)), *others]
    assert isinstance(op, WindowOp)
    # The same on both sides, since a reflection at one edge reads that far towards the other.
    size, height = op.border_size(), stage.result.spec.height
    halo = max(size.top, size.bottom)
    top, bottom = top - halo, bottom + halo
    if op.border_mode() != "wrap":
        top, bottom = max(top, 0), min(bottom, height)
    elif bottom - top >= height:
        top, bottom = 0, height
    return [(top, bottom)] * len(stage.inputs)


def rows_needed(stages: Sequence[Stage], wanted: Mapping[Node, Rows]) -> dict[Node, Rows]:
    """The rows of every image that must be at hand for the `wanted` ones."""
    needed = dict(wanted)
    for stage in reversed(stages):
        if not can_tile(stage):
            needed[stage.result] = all_rows(stage.result)
        spans = input_rows(stage, needed[stage.result])
        for node, (top, bottom) in zip(stage.inputs, spans, strict=True):
            top, bottom = max(top, 0), min(bottom, node.spec.height)
            known_top, known_bottom = needed.get(node, (top, bottom))
            needed[node] = min(top, known_top), max(bottom, known_bottom)
    return needed


def last_uses(stages: Sequence[Stage]) -> dict[Node, int]:
    """The index of the last stage that reads each image."""
    return {node: index for index, stage in enumerate(stages) for node in stage.inputs}
