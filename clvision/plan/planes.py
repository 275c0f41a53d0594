"""An image whose channels are planes: a step takes each of them alone, unless it reads channels."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.errors import ImageError
from clvision.core.op import Node, Op, Planes
from clvision.core.params import Given
from clvision.ops.common.planes import on_axis
from clvision.plan.builder import GraphBuilder
from clvision.plan.graph import Output


class PlaneOutput(Output):
    """One of several that leave the plan by the same port."""

    plane: Given[int] = Given()
    planes: Given[int] = Given()


def output(builder: GraphBuilder, planes: Planes, port: Output) -> None:
    if len(planes) == 1:
        builder.output(planes[0], port)
        return
    for number, plane in enumerate(planes):
        builder.output(plane, PlaneOutput.like(port, plane=number, planes=len(planes)))


def by_plane(op: Op, images: Sequence[Planes]) -> list[tuple[Node, ...]]:
    """The inputs for each channel of the result. An image with one plane serves them all."""
    widest = max(images, key=len)
    if len(widest) == 1:
        return [tuple(image[0] for image in images)]
    if other := next((image for image in images if 1 < len(image) < len(widest)), None):
        raise ImageError(
            f"{op.name} cannot pair {len(widest)} channels with {len(other)}; "
            "give as many, or one (`channel --pick` makes it so)"
        )
    first, *rest = (image * (len(widest) // len(image)) for image in images)
    if len(images[0]) == 1 and (stack := widest[0].spec.stack):
        first = on_axis(first, stack.axis("c"), stack.style)
    return list(zip(first, *rest, strict=True))
