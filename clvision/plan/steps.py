"""Adds a chain's step to a graph: for each plane, around nodata, and telling of what is lost."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.calibration import in_pixels
from clvision.core.chain import Step
from clvision.core.errors import ImageError
from clvision.core.kinds import DrawOp, KernelOp, MappedOp, MeasureOp, Reduction
from clvision.core.op import Node, Op, Planes
from clvision.ops.common.calibration import UsesPixelSize
from clvision.ops.common.slices import through_all_slices
from clvision.ops.tone.channel import single_channels
from clvision.plan import nodata
from clvision.plan.builder import GraphBuilder
from clvision.plan.planes import by_plane

SLICE_BY_SLICE = (
    "this z-stack is done slice by slice; --3d takes it as a volume, "
    "`project --axis z` makes one picture of it, and `slice --z N` takes one"
)


def add(builder: GraphBuilder, step: Step, images: Sequence[Planes], max_pixels: int) -> Planes:
    step = _in_pixels(step, images[0][0])
    op = step.op
    if op.reads_channels and (planes := op.compose_planes(*images)):
        if step.roi:
            raise ImageError(
                f"--roi needs a step that keeps size and type, but {op.name} makes other "
                "channels; use `crop` instead"
            )
        return planes
    return tuple(_add_plane(builder, step, inputs, max_pixels) for inputs in by_plane(op, images))


def _in_pixels(step: Step, image: Node) -> Step:
    if not step.op.measured:
        return step
    return step._replace(op=in_pixels(step.op, image.then(UsesPixelSize()).spec))


def _add_plane(builder: GraphBuilder, step: Step, images: Sequence[Node], max_pixels: int) -> Node:
    op, first, before = step.op, len(builder.specs), images[0].spec

    def add_op(op: Op, *images: Node) -> Node:
        return (
            builder.add_in_region(op, step.roi, *images) if step.roi else builder.add(op, *images)
        )

    result = nodata.add(add_op, builder.ops_from, op, through_all_slices(op, images))
    spec = result.spec
    if spec.rect.pixels > max(max_pixels, *(image.spec.rect.pixels for image in images)):
        raise ImageError(
            f"{op.name} would give a {spec.size_text} image, which is over the "
            f"limit of {max_pixels} pixels; raise --max-pixels if that is no mistake"
        )
    if before.grid.georeference and not spec.grid.georeference:
        builder.notice(without_georeference(op))
    if (
        before.length("z") > 1
        and not op.moves_pixels
        and any(map(_looks_around, builder.ops_from(first)))
    ):
        builder.notice(SLICE_BY_SLICE)
    return result


def without_georeference(op: Op) -> str:
    return f"{op.name} cannot carry the georeferencing over, so it is left out"


def _looks_around(op: Op) -> bool:
    """Whether the slices above and below would change its result."""
    if isinstance(op, Reduction):
        return not op.only_warns
    return isinstance(op, KernelOp) and not isinstance(op, MappedOp)


def measure(builder: GraphBuilder, step: Step, images: Sequence[Planes]) -> Planes:
    op = _in_pixels(step, images[0][0]).op
    assert isinstance(op, MeasureOp)
    if op.reads_channels:
        if len(images[0]) > 1:
            raise ImageError(
                f"{op.name} would mix channels: it takes one image of objects, and this has "
                f"{len(images[0])}; put `channel --pick` before it"
            )
        images = [images[0], *map(single_channels, images[1:])]
    if images[0][0].spec.length("z") > 1:
        builder.notice(SLICE_BY_SLICE)
    return tuple(
        builder.measure(op, step.roi, *nodata.measured(op, inputs))
        for inputs in by_plane(op, images)
    )


def draw(builder: GraphBuilder, op: DrawOp, inputs: Sequence[Planes]) -> Planes:
    return tuple(builder.draw(op, *each) for each in by_plane(op, inputs))
