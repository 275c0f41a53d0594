"""Builds a graph: checks each step against its inputs, and applies the rules that steps share."""

from __future__ import annotations

from typing import Any

from clvision.core.colours import CssColour
from clvision.core.errors import ImageError
from clvision.core.image import Kind, Spec
from clvision.core.kinds import DrawOp, MappedOp, MeasureOp, PixelOp, SurveyOp, WindowOp
from clvision.core.op import Alpha, Node, Op
from clvision.core.region import BorderSize, Rect
from clvision.ops.common.alpha import AttachAlpha, DropAlpha, weighted_by_alpha
from clvision.ops.common.colours import with_room_for_colours
from clvision.ops.common.regions import Invalidate, Paste
from clvision.ops.common.slices import through_all_slices
from clvision.ops.common.white import ClampToWhite
from clvision.ops.tone.gray import Gray
from clvision.plan import nodata
from clvision.plan.graph import (
    REDUCTIONS,
    Graph,
    Operation,
    Output,
    Read,
    Role,
    SizeKey,
    check_operand,
    check_region,
    describe,
)


class GraphBuilder:
    """Implements `clvision.core.op.Builder`. It sees descriptions, and never a pixel."""

    def __init__(self) -> None:
        self.specs: list[Spec] = []
        self._operations: list[Operation] = []
        self._unchanged: list[tuple[Output, int]] = []
        self._size_keys: list[SizeKey] = []
        self._notices: list[str] = []
        self._tables: list[tuple[int, int]] = []
        self._region: Rect | None = None

    def graph(self) -> Graph:
        return Graph(
            operations=tuple(self._operations),
            specs=tuple(self.specs),
            unchanged=tuple(self._unchanged),
            size_keys=tuple(self._size_keys),
            notices=tuple(self._notices),
            tables=tuple(self._tables),
        )

    def read(self, source: int, spec: Spec) -> Node:
        self._operations.append(Operation(Role.READ, Read.with_values({"source": source})))
        self.specs.append(spec)
        return Node(self, len(self.specs) - 1)

    def read_table(self, source: int, measured: Spec) -> Node:
        self._tables.append((len(self.specs), source))
        self._operations.append(Operation(Role.TABLE, Read.with_values({"source": source})))
        self.specs.append(measured)
        return Node(self, len(self.specs) - 1)

    def output(self, value: Node, output: Output) -> None:
        role, made_by, *_ = self._operations[value.number]
        if isinstance(made_by, Read) and not output.needed_whole_by:
            self._unchanged.append((output, made_by.source))
        elif role in REDUCTIONS:
            self._append(Role.OUTPUT, output, (), value)
        else:
            self._append(Role.OUTPUT, output, (value,))

    def ops_from(self, first: int) -> list[Op]:
        """Those that have been added since there were `first` values."""
        return [operation.op for operation in self._operations[first:]]

    def notice(self, text: str) -> None:
        self._notices.append(text)

    def add(self, op: Op, image: Node, *operands: Node) -> Node:
        if op.uses_white and image.spec.white_is_unknown:
            self._notices.append(
                f"{op.name} takes 1 as white, as arithmetic has left these f32 values with none; "
                "if they run further, put `depth --to u8` or `normalize` before it"
            )
        result = self._add_with_alpha(op, with_room_for_colours(op, image), *operands)
        return self._within_white(op, result) if result.spec.maximum else result

    def add_around_nodata(self, op: Op, image: Node, *operands: Node) -> Node:
        return nodata.add(self.add, self.ops_from, op, (image, *operands))

    def add_in_region(self, op: Op, region: Rect, image: Node, *operands: Node) -> Node:
        """`op` on `region` alone; the rest of the image stays as it is."""
        check_region(region, image.spec)
        self._region = region
        result = self.add(op, image, *operands)
        self._region = None
        was, now = image.spec, result.spec
        channels_fit = now.channels == was.channels or (now.channels == 1 and not was.alpha)
        if (now.rect, now.type) != (was.rect, was.type) or not channels_fit:
            raise ImageError(
                f"--roi needs a step that keeps size and type, but {op.name} turns {was} "
                f"into {now}; use `crop` instead"
            )
        pasted = self._append(Role.TILED, Paste(region=region), (image, result), region=region)
        valid = _valid_around(region, was.valid_rect, now.valid_rect)
        self.specs[pasted.number] = pasted.spec.valid_in(valid)
        return pasted

    def survey(self, op: SurveyOp[Any], *inputs: Node) -> Node:
        """The decision of `op`, on inputs from `prepare`."""
        return self._append(
            Role.SURVEY, op, inputs, region=self._region if op.follows_roi else None
        )

    def measure(self, op: MeasureOp[Any], region: Rect | None, *images: Node) -> Node:
        if region:
            check_region(region, images[0].spec)
        image, *operands = self.prepare(op, *images)
        inputs = _composed(op, (image, *operands)) or image, *operands
        return self._append(Role.MEASURE, op, inputs, region=region)

    def draw(self, op: DrawOp, canvas: Node, table: Node) -> Node:
        made_by = self._operations[table.number]
        style = op.style_of(made_by.op) if isinstance(made_by.op, MeasureOp) else None
        images = (canvas.number, *(made_by.images if style else ()))
        return self._appended(Operation(Role.DRAW, op, images, (table.number,), style=style))

    def prepare(self, op: Op, image: Node, *operands: Node) -> tuple[Node, ...]:
        """The inputs as `op` is to see them. Raises ImageError if they will not do."""
        inputs = through_all_slices(op, (image, *operands))
        if op.alpha is Alpha.PASS or op.one_channel:
            inputs = tuple(n.then(DropAlpha()) if n.spec.alpha else n for n in inputs)
        if op.one_channel:
            inputs = tuple(n.then(Gray()) if n.spec.channels > 1 else n for n in inputs)
        _check_image(op, inputs[0].spec)
        for other in inputs[1:]:
            check_operand(op, inputs[0].spec, other.spec)
        return inputs

    def _within_white(self, op: Op, result: Node) -> Node:
        white = result.spec.white
        border = op.given.get("border_value", (0,))
        is_border_brighter = not isinstance(border, CssColour) and max(border) > white
        if result.spec.type.is_float or self._is_made_by(result, ClampToWhite):
            return result
        if is_border_brighter:
            self._notices.append(
                f"--border-value is above white, so the result is clamped to {white}"
            )
        return result.then(ClampToWhite()) if op.overshoots or is_border_brighter else result

    def _add_with_alpha(self, op: Op, image: Node, *operands: Node) -> Node:
        inputs = self.prepare(op, image, *operands)
        if not image.spec.alpha:
            return self._add_prepared(op, inputs)
        if op.alpha is Alpha.WEIGHT:
            return weighted_by_alpha(op, *inputs)
        result = self._add_prepared(op, inputs)
        keeps_alpha = op.alpha is Alpha.PASS and op.gives in (None, Kind.PICTURE)
        return result.then(AttachAlpha(), image) if keeps_alpha else result

    def _add_prepared(self, op: Op, inputs: tuple[Node, ...]) -> Node:
        is_volume = inputs[0].spec.slice_height
        if not is_volume and (key := op.size_key(*(node.spec for node in inputs))) is not None:
            self._size_keys.append(SizeKey(op, _numbers(inputs), key))
        undefined = op.given.get("border") == "undefined"
        result = _composed(op, inputs)
        if result is None:
            result = self._add_primitive(op, inputs, undefined)
        elif undefined and result.spec.valid and not self._is_made_by(result, Invalidate):
            result = result.then(Invalidate())
        if result not in inputs:
            self.specs[result.number] = _with_meaning(op, result.spec)
        return result

    def _add_primitive(self, op: Op, inputs: tuple[Node, ...], undefined: bool) -> Node:
        if isinstance(op, SurveyOp):
            return self._append(Role.PIXEL, op, inputs, self.survey(op, *inputs))
        if inputs[0].spec.slice_height and not op.takes_volumes:
            raise ImageError(f"{op.name} does not work on volumes; run it without --3d")
        role = Role.TILED if isinstance(op, WindowOp | MappedOp) else Role.GLOBAL
        result = self._append(Role.PIXEL if isinstance(op, PixelOp) else role, op, inputs)
        if isinstance(op, WindowOp) and undefined:
            return result.then(Invalidate(by=op.border_size()))
        if isinstance(op, WindowOp) and result.spec.valid:
            self.specs[result.number] = _with_valid_shrunk(result.spec, op.border_size())
        return result

    def _append(
        self, role: Role, op: Op, images: tuple[Node, ...], *data: Node, region: Rect | None = None
    ) -> Node:
        return self._appended(Operation(role, op, _numbers(images), _numbers(data), region))

    def _appended(self, operation: Operation) -> Node:
        self.specs.append(describe(operation, [self.specs[n] for n in operation.described_by]))
        self._operations.append(operation)
        return Node(self, len(self.specs) - 1)

    def _is_made_by(self, image: Node, kind: type[Op]) -> bool:
        return isinstance(self._operations[image.number].op, kind)


def _numbers(nodes: tuple[Node, ...]) -> tuple[int, ...]:
    return tuple(node.number for node in nodes)


def _composed(op: Op, inputs: tuple[Node, ...]) -> Node | None:
    return op.compose_volume(*inputs) if inputs[0].spec.slice_height else op.compose(*inputs)


def _check_image(op: Op, image: Spec) -> None:
    if image.kind.is_classes and op.averages:
        what = "palette indices" if image.kind is Kind.INDEXED else "labels"
        raise ImageError(f"{op.name} would invent classes between the {what}; it needs a picture")
    if image.type not in op.types:
        raise ImageError(
            f"{op.name} takes {', '.join(map(str, op.types))}, not {image.type}; "
            f"put `depth --to {op.types[-1]}` before it"
        )
    if image.valid is not None and op.moves_pixels:
        raise ImageError(
            f"{op.name} cannot move an image that --border undefined left partly valid; "
            "put `crop --valid` before it"
        )


def _with_valid_shrunk(image: Spec, window: BorderSize) -> Spec:
    """Less the pixels whose window reads what an earlier step left undefined."""
    valid = image.valid_rect
    exposed = valid.top > 0, valid.right < image.width, valid.bottom < image.height, valid.left > 0
    reach = BorderSize(
        *(side if is_cut else 0 for side, is_cut in zip(window, exposed, strict=True))
    )
    return image.valid_in(valid.shrunk(reach))


def _valid_around(region: Rect, was: Rect, now: Rect) -> Rect:
    """`was`, cut to `now` only on the sides where `region` brings in undefined pixels."""
    if now.empty:
        return now
    left = now.left if region.left < now.left else was.left
    top = now.top if region.top < now.top else was.top
    right = now.right if region.right > now.right else was.right
    bottom = now.bottom if region.bottom > now.bottom else was.bottom
    return was.intersection(Rect.between(left, top, right, bottom))


def _with_meaning(op: Op, result: Spec) -> Spec:
    kind = op.gives or (Kind.PICTURE if op.averages else result.kind)
    return result if kind is result.kind else result._replace(kind=kind)
