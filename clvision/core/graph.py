"""A pipeline applied to one frame: images, and the ops that make them from each other."""

from __future__ import annotations

from typing import Protocol

from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.op import Op
from clvision.core.view import View


class Builder(Protocol):
    def add(self, op: Op, image: Node, *operands: Node) -> Node: ...


class Node:
    """An image: a frame on the host, a view on the device, or an op yet to be applied.

    A node that has been computed forgets its inputs, which frees their memory.
    """

    __slots__ = ("builder", "frame", "inputs", "op", "spec", "view")

    def __init__(
        self,
        builder: Builder,
        spec: Spec,
        op: Op | None = None,
        inputs: tuple[Node, ...] = (),
        *,
        frame: Frame | None = None,
        view: View | None = None,
    ) -> None:
        self.builder = builder
        self.spec = spec
        self.op = op
        self.inputs = inputs
        self.frame = frame
        self.view = view

    def then(self, op: Op, *operands: Node) -> Node:
        """The result of `op` on this image."""
        return self.builder.add(op, self, *operands)

    def computed(self, view: View) -> None:
        self.view = view
        self.op, self.inputs, self.frame = None, (), None
