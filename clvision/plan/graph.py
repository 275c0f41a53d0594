"""What a phase computes, as a list of operations. Each makes one value, known by its number."""

from __future__ import annotations

import enum
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import MAX_SIDE, Spec
from clvision.core.kinds import DrawOp, MeasureOp
from clvision.core.op import Op
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.strips import StripSurvey
from clvision.core.text import counted


class Role(enum.Enum):
    """How an operation is run, and which type of value it makes."""

    READ = "An image: a box of a source at a time."
    PIXEL = "An image, by a function of each pixel, which fuses with its neighbours."
    TILED = "An image, of which any box can be made from boxes of the inputs."
    GLOBAL = "An image, which needs all of its inputs at once."
    DRAW = "An image that shows a table; it needs all of its inputs at once."
    SURVEY = "A decision: the op that a step has become by looking at its image."
    MEASURE = "A table."
    TABLE = "A table that is one of the sources."
    OUTPUT = "Nothing: its input leaves the plan."


MADE_IN_BOXES = (Role.READ, Role.PIXEL, Role.TILED)
REDUCTIONS = (Role.SURVEY, Role.MEASURE)


class Read(Op):
    source: Given[int] = Given()


class Output(Op):
    port: Given[str] = Given()
    """result, table, decision, or save or name with a `label`."""
    label: Given[str] = Given("")
    needed_whole_by: Given[Op | None] = Given(None)
    """The step that is to get the image whole, on the device."""


class Operation(NamedTuple):
    role: Role
    op: Op
    images: tuple[int, ...] = ()
    data: tuple[int, ...] = ()
    """The tables and decisions that it takes."""
    region: Rect | None = None
    """A reduction's `--roi`."""
    style: MeasureOp[Any] | None = None
    """The step that draws its own table. Its inputs then follow the canvas."""

    @property
    def described_by(self) -> tuple[int, ...]:
        """The values whose descriptions `describe` takes."""
        if self.role is Role.DRAW:
            return self.images[0], *self.data
        return self.images or self.data


class SizeKey(NamedTuple):
    """What a step's `compose` made of its inputs' sizes."""

    op: Op
    images: tuple[int, ...]
    key: Hashable


class Graph(NamedTuple):
    operations: tuple[Operation, ...]
    """Inputs come before their users."""
    specs: tuple[Spec, ...]
    """Each value's description. A table or a decision has that of the image it was made of."""
    unchanged: tuple[tuple[Output, int], ...]
    """The outputs that are sources as they came, and so need no device."""
    size_keys: tuple[SizeKey, ...]
    notices: tuple[str, ...]
    tables: tuple[tuple[int, int], ...]
    """The value and the source of each table that is a source."""

    def area(self, number: int) -> Rect:
        """What a reduction looks at: its region, as far as its images are valid."""
        operation, image = self.operations[number], self.specs[number]
        area = operation.region or image.rect
        if operation.role is Role.SURVEY and isinstance(operation.op, StripSurvey):
            return area  # a global step reads the invalid part too
        for spec in (self.specs[each] for each in operation.images):
            if spec.valid is not None and spec.rect == image.rect:
                area = area.intersection(spec.valid)
        return area


def describe(operation: Operation, inputs: Sequence[Spec]) -> Spec:
    """The value that `operation` makes. Raises ImageError for inputs that will not do."""
    role, op = operation.role, operation.op
    if role is Role.OUTPUT:
        return inputs[0]
    if role is Role.DRAW:
        assert isinstance(op, DrawOp)
        return op.described(inputs[0], inputs[1], operation.style)
    if operation.region:
        check_region(operation.region, inputs[0])
    result = op.infer(*inputs)
    if role in REDUCTIONS:
        return inputs[0]
    if not (0 < result.width <= MAX_SIDE and 0 < result.height <= MAX_SIDE):
        raise ImageError(
            f"{op.name} would give a {result.size_text} image; a side must be from 1 to {MAX_SIDE}"
        )
    for other in inputs[1:]:
        if other.valid is not None and other.rect == result.rect:
            result = result.valid_in(result.valid_rect.intersection(other.valid))
    if result.stack and (result.white != inputs[0].white or operation.data):
        result = result.without_display_ranges()
    nodata = op.nodata(inputs[0])
    return result if nodata is result.nodata else result._replace(nodata=nodata)


def redescribed(graph: Graph, sources: Sequence[Spec]) -> Graph | None:
    """The same operations on sources of the same `form`; None if those need others."""
    specs: list[Spec] = []
    try:
        for operation, was in zip(graph.operations, graph.specs, strict=True):
            if isinstance(operation.op, Read):
                specs.append(sources[operation.op.source])
                continue
            inputs = [specs[number] for number in operation.described_by]
            if was.valid is not None:
                return None
            for other in inputs[1:] if operation.role is not Role.DRAW else ():
                check_operand(operation.op, inputs[0], other)
            spec = describe(operation, inputs)
            specs.append(spec if spec.kind is was.kind else spec._replace(kind=was.kind))
        for op, images, key in graph.size_keys:
            if op.size_key(*(specs[number] for number in images)) != key:
                return None
    except ImageError:
        return None  # planning afresh gives the error in the step's own name
    return graph._replace(specs=tuple(specs))


def check_region(region: Rect, image: Spec) -> None:
    if not image.rect.contains(region):
        raise ImageError(
            f"--roi {region} does not lie inside the {image.width}x{image.height} image"
        )


def check_operand(op: Op, image: Spec, other: Spec) -> None:
    if not (op.operands and op.operands.any_size) and other.sides != image.sides:
        raise ImageError(
            f"{op.name} needs images of one size, but got {image.size_text} and "
            f"{other.size_text}; `crop`, `pad` or `resize` one of them"
        )
    if not (op.operands and op.operands.any_channels) and other.channels not in (1, image.channels):
        raise ImageError(
            f"{op.name} cannot pair {counted(image.channels, 'channel')} with "
            f"{other.channels}; the extra image needs as many, or one (`gray` makes it so)"
        )
