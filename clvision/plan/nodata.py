"""The rule for an image with nodata: what is missing stays so, and counts for nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from clvision.core.image import Kind
from clvision.core.kinds import PixelOp, Reduction, ViewOp
from clvision.core.op import Alpha, Node, Op
from clvision.ops.common.nodata import (
    AS_NAN,
    VALUES,
    WEIGHTS,
    Marked,
    Normalized,
    SetAside,
    Unmarked,
    nodata_for,
)

Add = Callable[..., Node]
"""Adds an op, on its images, as the step asks."""


def add(add_step: Add, ops_from: Callable[[int], list[Op]], op: Op, images: Sequence[Node]) -> Node:
    image, *operands = images
    if op.operands and op.operands.only_measured:
        for operand in operands:
            _warn_of_rounding(op, operand)
        operands = list(map(_as_nan, operands))
        images = image, *operands
    if all(each.spec.nodata is None for each in images) or isinstance(op, SetAside):
        return add_step(op, *images)
    first = len(image.builder.specs)
    result = add_step(_with_nodata_border(op, image), *images)
    if result.spec.nodata is not None and all(each.spec.nodata is None for each in operands):
        if operands and op.name != "remap":
            image.notice(f"nodata is {result.spec.nodata:g}, and so it is in what {op.name} adds")
        return result
    is_mean = op.alpha is Alpha.WEIGHT or op.moves_pixels
    # A shape that is another image's, or that only the pixels can tell, is no plain resampling.
    if is_mean and image.spec.nodata is not None and (not operands or op.name == "remap"):
        return _of_valid_pixels(add_step, op, result, image, operands)
    used = ops_from(first)
    if any(isinstance(each, Reduction) for each in used) and image.spec.type.is_float:
        result = add_step(op, *map(_as_nan, images))
    if not all(_leaves_out(each, image) for each in used):
        _warn(op, image)
    sources = [each for each in images if each.spec.nodata is not None]
    # A new mark would change the values of a mask or of labels, so only their own is kept.
    has_own_mark = image.spec.nodata is not None and result.spec.kind is image.spec.kind
    is_mask = result.spec.kind in (Kind.MASK, Kind.LABELS) and bool(op.gives or not has_own_mark)
    if is_mask:
        image.notice("nodata becomes background, 0, in a mask or in labels")
    value = 0 if is_mask else nodata_for(result.spec, sources[0].spec)
    any_channel = op.reads_channels or any(each.mixes_channels for each in (op, *used))
    mark = Marked(value=value, is_nodata=not is_mask, any_channel=any_channel)
    if not is_mask and sources[0].spec.nodata == value == 0 and _may_erase(op, used):
        # A 1 would be true, or an object.
        mark = mark.replace(moves_others=False)
        image.notice("nodata is 0, so any result of 0 is nodata too")
    elif not is_mask and value == 0:
        image.notice("nodata is 0 in the result, so any other 0 becomes the next value")
    for source in sources:
        if source.spec.rect == result.spec.rect:
            result = result.then(mark, source.then(WEIGHTS))
            mark = mark.replace(moves_others=False)  # or these marks would move
        else:
            _warn(op, image)
    return result


def measured(op: Op, images: Sequence[Node]) -> Sequence[Node]:
    """The images as a measuring step is to see them."""
    marked = [each for each in images if each.spec.nodata is not None]
    if not marked:
        return images
    if not (isinstance(op, Reduction) and op.skips_nan):
        _warn(op, marked[0])
        return [each if each.spec.nodata is None else each.then(Unmarked()) for each in images]
    image, *operands = (each if _is_counted(op, each) else _as_nan(each) for each in images)
    if image.spec.type not in op.types and (nodata := images[0].spec.nodata) is not None:
        # What finds objects takes integers, and has 0 for none unless it inverts.
        image, none = images[0], int(bool(op.given.get("invert")))
        if nodata != none:
            image = image.then(Marked(value=none, is_nodata=False), image.then(WEIGHTS))
    for given, seen in zip(images, (image, *operands), strict=True):
        if seen.spec.type.is_float:
            _warn_of_rounding(op, given)
    return [image, *operands]


def _may_erase(op: Op, used: Sequence[Op]) -> bool:
    """Steps on windows and on objects do, as `erode` and `keep`."""
    is_per_pixel = all(isinstance(each, PixelOp | ViewOp | Reduction) for each in used)
    return op.erases or not is_per_pixel


def _is_counted(op: Op, image: Node) -> bool:
    """Whether `op` goes by the count of each value, and so can leave one out."""
    return isinstance(op, Reduction) and op.counts_values and image.spec.type.size < 4


def _leaves_out(op: Op, image: Node) -> bool:
    if isinstance(op, Reduction):
        return (
            op.only_warns or _is_counted(op, image) or (op.skips_nan and image.spec.type.is_float)
        )
    return isinstance(op, PixelOp | ViewOp)


def _as_nan(image: Node) -> Node:
    return image if image.spec.nodata is None else image.then(AS_NAN)


def taken_as_value(op: Op) -> str:
    return f"{op.name} cannot leave out nodata, and takes it as an ordinary value"


def _warn(op: Op, image: Node) -> None:
    image.notice(taken_as_value(op))


def _warn_of_rounding(op: Op, image: Node) -> None:
    """For an image whose nodata is set aside, which makes it f32."""
    type = image.spec.type
    if image.spec.nodata is not None and type.size == 4 and not type.is_float:
        image.notice(
            f"{op.name} takes {type} with nodata as f32, which rounds values beyond 16,777,216"
        )


def _with_nodata_border(op: Op, image: Node) -> Op:
    """What geometry adds around the image is missing too."""
    is_blank = "border_value" in op.params and "border_value" not in op.given
    is_blank = is_blank and op.moves_pixels and getattr(op, "border", None) == "constant"
    nodata = image.spec.nodata
    return op.replace(border_value=(nodata,)) if is_blank and nodata is not None else op


def _of_valid_pixels(
    add_step: Add, op: Op, plain: Node, image: Node, operands: Sequence[Node]
) -> Node:
    """Normalized convolution. `plain` is what `op` gives if it takes nodata as a value."""
    _warn_of_rounding(op, image)
    on_floats = op.replace(to=None, rounding=None)
    # A constant that the user puts around the image is data.
    has_border = "border_value" in op.given or (
        not op.moves_pixels and op.given.get("border") == "constant"
    )
    on_weights = on_floats.replace(border_value=(1,)) if has_border else on_floats
    own_weights = image.then(WEIGHTS)
    weights = add_step(on_weights, own_weights, *operands)
    divide = Normalized(to=plain.spec, truncate=op.given.get("rounding") == "truncate")
    result = add_step(on_floats, image.then(VALUES), *operands).then(divide, weights)
    mark = Marked(value=nodata_for(result.spec, image.spec))
    return result.then(mark, weights if op.moves_pixels else own_weights)
