"""Channels as planes: which channel a plane is, and a channel's number from its name."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.axes import Stack, StackAxis
from clvision.core.errors import ImageError
from clvision.core.image import Spec
from clvision.core.kinds import ViewOp
from clvision.core.op import Alpha, Node, Planes
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.text import printable


class OnAxis(ViewOp):
    """The same pixels, at another place on the axis of channels."""

    name = "channel"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    axis: Given[StackAxis] = Given()
    style: Given[str] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        stack = image.stack or Stack.of(self.style)
        return image._replace(stack=stack.with_axis(self.axis).with_fastest("c"))

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [box]


def on_axis(planes: Sequence[Node], axis: StackAxis, style: str) -> Planes:
    """`planes` as the channels along `axis`, in this order."""
    return tuple(
        plane.then(OnAxis(axis=axis._replace(position=number), style=style))
        for number, plane in enumerate(planes)
    )


def channel_named(name: str, image: Spec) -> int | None:
    """Case counts only if it must. Raises ImageError if several have the name."""
    names = image.channel_names
    found = [number for number, own in enumerate(names) if own == name] or [
        number for number, own in enumerate(names) if own.casefold() == name.casefold()
    ]
    if len(found) > 1:
        raise ImageError(f"{len(found)} channels are named {printable(name)}; give a number")
    return found[0] if found else None
