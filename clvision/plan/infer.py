"""Builds the graph: checks each op against its inputs, and applies the rules that ops share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from clvision.core.errors import ImageError
from clvision.core.frame import Frame
from clvision.core.graph import Node
from clvision.core.image import MAX_SIDE, Kind, Spec
from clvision.core.kinds import SurveyOp, WindowOp
from clvision.core.op import Alpha, Op
from clvision.core.region import BorderSize, Rect
from clvision.core.text import counted
from clvision.core.view import View
from clvision.ops.common.alpha import AttachAlpha, DropAlpha, weighted_by_alpha
from clvision.ops.common.regions import Invalidate, Paste
from clvision.ops.common.white import ClampToWhite
from clvision.ops.tone.gray import Gray

Surveyor = Callable[[SurveyOp[Any], Sequence[Node], Rect | None], Op]


class Graph:
    """Makes nodes. Without a `surveyor` to look at pixels, a survey stays in the graph as it is."""

    def __init__(
        self, surveyor: Surveyor | None = None, notice: Callable[[str], None] = lambda text: None
    ) -> None:
        self._notice = notice
        self._surveyor = surveyor
        self._region: Rect | None = None

    def source(self, image: Frame | View) -> Node:
        if isinstance(image, View):
            return Node(self, image.spec, view=image)
        return Node(self, image.spec, frame=image)

    def add(self, op: Op, image: Node, *operands: Node) -> Node:
        if op.uses_white and image.spec.white_is_unknown:
            self._notice(
                f"{op.name} takes 1 as white, as arithmetic has left these f32 values with none; "
                "if they run further, put `depth --to u8` or `normalize` before it"
            )
        result = self._add_with_alpha(op, image, *operands)
        return self._within_white(op, result) if result.spec.maximum else result

    def _within_white(self, op: Op, result: Node) -> Node:
        white = result.spec.white
        is_border_brighter = max(op.given.get("border_value", (0,))) > white
        if result.spec.type.is_float or isinstance(result.op, ClampToWhite):
            return result
        if is_border_brighter:
            self._notice(f"--border-value is above white, so the result is clamped to {white}")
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

    def add_in_region(self, op: Op, region: Rect, image: Node, *operands: Node) -> Node:
        """`op` on `region` alone; the rest of the image stays as it is."""
        check_region(region, image.spec)
        self._region = region
        try:
            result = self.add(op, image, *operands)
        finally:
            self._region = None
        was, now = image.spec, result.spec
        channels_fit = now.channels == was.channels or (now.channels == 1 and not was.alpha)
        if (now.rect, now.type) != (was.rect, was.type) or not channels_fit:
            raise ImageError(
                f"--roi needs a step that keeps size and type, but {op.name} turns {was} "
                f"into {now}; use `crop` instead"
            )
        pasted = image.then(Paste(region=region), result)
        pasted.spec = pasted.spec.valid_in(_valid_around(region, was.valid_rect, now.valid_rect))
        return pasted

    def prepare(self, op: Op, image: Node, *operands: Node) -> tuple[Node, ...]:
        """The inputs as `op` is to see them. Raises ImageError if they will not do."""
        inputs = (image, *operands)
        if op.alpha is Alpha.PASS or op.one_channel:
            inputs = tuple(n.then(DropAlpha()) if n.spec.alpha else n for n in inputs)
        if op.one_channel:
            inputs = tuple(n.then(Gray()) if n.spec.channels > 1 else n for n in inputs)
        _check_image(op, inputs[0].spec)
        for other in inputs[1:]:
            _check_operand(op, inputs[0].spec, other.spec)
        return inputs

    def _add_prepared(self, op: Op, inputs: tuple[Node, ...]) -> Node:
        result = op.compose(*inputs)
        if result is None and isinstance(op, SurveyOp) and self._surveyor:
            decided = self._surveyor(op, inputs, self._region)
            result = self.add(decided, *inputs[: 1 + decided.operand_range()[1]])
        undefined = op.given.get("border") == "undefined"
        if result is None:
            result = Node(self, _infer(op, [node.spec for node in inputs]), op, inputs)
            if isinstance(op, WindowOp):
                size = op.border_size()
                if undefined:
                    result = result.then(Invalidate(by=size))
                elif result.spec.valid:
                    result.spec = _without_tainted(result.spec, size)
        elif undefined and result.spec.valid and not isinstance(result.op, Invalidate):
            result = result.then(Invalidate())
        if result not in inputs:
            result.spec = _with_meaning(op, result.spec)
        return result


def check_region(region: Rect, image: Spec) -> None:
    if not image.rect.contains(region):
        raise ImageError(
            f"--roi {region} does not lie inside the {image.width}x{image.height} image"
        )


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


def _check_operand(op: Op, image: Spec, other: Spec) -> None:
    if not (op.operands and op.operands.any_size) and other.rect != image.rect:
        raise ImageError(
            f"{op.name} needs images of one size, but got {image.width}x{image.height} and "
            f"{other.width}x{other.height}; `crop`, `pad` or `resize` one of them"
        )
    if not (op.operands and op.operands.any_channels) and other.channels not in (1, image.channels):
        raise ImageError(
            f"{op.name} cannot pair {counted(image.channels, 'channel')} with "
            f"{other.channels}; the extra image needs as many, or one (`gray` makes it so)"
        )


def _infer(op: Op, inputs: list[Spec]) -> Spec:
    result = op.infer(*inputs)
    if not (0 < result.width <= MAX_SIDE and 0 < result.height <= MAX_SIDE):
        raise ImageError(
            f"{op.name} would give a {result.width}x{result.height} image; "
            f"a side must be from 1 to {MAX_SIDE}"
        )
    for other in inputs[1:]:
        if other.valid is not None and other.rect == result.rect:
            result = result.valid_in(result.valid_rect.intersection(other.valid))
    return result


def _without_tainted(image: Spec, window: BorderSize) -> Spec:
    """Less the pixels whose window reads what an earlier step left undefined."""
    valid = image.valid_rect
    exposed = valid.top > 0, valid.right < image.width, valid.bottom < image.height, valid.left > 0
    reach = BorderSize(*(side * flag for side, flag in zip(window, exposed, strict=True)))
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
