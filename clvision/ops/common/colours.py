"""Gives an image the channels and the type that a colour, or another image, needs."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.colour_spaces import is_srgb
from clvision.core.colours import CssColour, PixelValue
from clvision.core.errors import ImageError
from clvision.core.image import F32, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.launch import Scalar
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Given
from clvision.ops.common.meaning import with_range_of


class Recast(PixelOp):
    """The same picture with the channels, the type and the white of `to`.

    Grey becomes equal red, green and blue, and a new alpha is opaque.
    """

    alpha = Alpha.CHANNEL
    to: Given[Spec] = Given()

    @classmethod
    def into(cls, image: Spec) -> Recast:
        return cls(to=form_of(image))

    def compose(self, image: Node, *operands: Node) -> Node | None:
        return image if self.infer(image.spec) == image.spec else None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        to = self.to
        kind = image.kind if to.channels == image.channels else Kind.PICTURE
        return with_range_of(image, to)._replace(channels=to.channels, alpha=to.alpha, kind=kind)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        whites = float(image.white), float(result.white)
        args = *whites, float(image.opaque), Scalar(result.type, result.opaque)
        rescales = (image.type, image.white) != (result.type, result.white)
        return PixelFunction("common/recast.cl", args, {"RESCALE": rescales}, all_channels=True)


def form_of(image: Spec) -> Spec:
    """Its channels, type and white alone, for an op that serves images of any size."""
    return with_range_of(Spec(1, 1, image.channels, image.type, image.alpha), image)


def is_rgb(image: Spec) -> bool:
    return image.channels > 2


def widened(image: Spec, rgb: bool = False, alpha: bool = False) -> Spec:
    """With colour and alpha, if it has them or they are asked for."""
    alpha = alpha or image.channels in (2, 4)
    return image._replace(channels=(3 if rgb or is_rgb(image) else 1) + alpha, alpha=alpha)


def as_picture(op: Op, image: Node, rgb: bool = False, alpha: bool = False) -> Node:
    """Grey or RGB, with alpha or without: what a step that lays colours together works on."""
    if notice := assumed_alpha(op, image.spec):
        image.notice(notice)
    return image.then(Recast.into(widened(image.spec, rgb, alpha)))


def assumed_alpha(op: Op, image: Spec) -> str | None:
    if image.channels in (2, 4) and not image.alpha:
        return (
            f"{op.name} takes the last of {image.channels} channels as alpha; "
            "in Python, Image(array, alpha=True) says so"
        )
    return None


def has_hue(value: PixelValue) -> bool:
    return len(set(value[:3])) > 1 if len(value) > 2 else False


def is_translucent(value: PixelValue, image: Spec) -> bool:
    if isinstance(value, CssColour):
        return value.alpha < 255
    return len(value) in (2, 4) and value[-1] < image.opaque


def rgba_of(value: PixelValue, image: Spec, option: str) -> tuple[float, ...]:
    """Red, green, blue and alpha in the image's values. One number is grey, and three opaque."""
    if not isinstance(value, CssColour):
        alpha = value[-1] if len(value) in (2, 4) else image.opaque
        value = *(value[:3] if len(value) > 2 else value[:1] * 3), alpha
    return widened(image, rgb=True, alpha=True).pixel(value, option)


def pixel_of(value: PixelValue, image: Spec, option: str) -> tuple[float, ...]:
    """As `rgba_of`, for the channels that the image has."""
    if image.kind.is_classes:
        return image.pixel(value, option)
    *colour, alpha = rgba_of(value, image, option)
    colour = colour if is_rgb(image) else colour[:1]
    return (*colour, alpha) if image.channels in (2, 4) else tuple(colour)


def common_form(op: Op, images: Sequence[Spec], *colours: PixelValue) -> Spec:
    """The first image's description, in a form that holds them all, and `colours`."""
    first = images[0]
    if any(image.kind.is_classes for image in images):
        if len({(i.kind.is_classes, i.type, i.channels, i.palette) for i in images}) > 1:
            raise ImageError(
                f"{op.name} cannot join labels or palette indices with another kind of image, "
                "type or palette; their numbers would change their meaning"
            )
        return first
    deepest = max(images, key=lambda image: (image.type.is_float, image.white))
    signed = [image for image in images if image.type.is_signed]
    if signed and not deepest.type.is_signed:
        deepest = deepest.with_own_white(F32)
    form = with_range_of(first, deepest)
    if deepest.type.is_float and deepest.colour and all(is_srgb(each.colour) for each in images):
        # Its tags say that the floats are a picture, which a format without floats can then hold.
        form = form._replace(colour=deepest.colour)
    rgb = any(map(is_rgb, images)) or any(map(has_hue, colours))
    alpha = any(image.channels in (2, 4) for image in images)
    return widened(form, rgb, alpha or any(is_translucent(each, form) for each in colours))


def with_room_for_colours(op: Op, image: Node) -> Node:
    """Grey gains colour, and an opaque image alpha, if the op's pixel value is such a colour."""
    for name in ("border_value", "value"):
        colour, spec = op.given.get(name), image.spec
        if not isinstance(colour, CssColour) or spec.kind.is_classes:
            continue
        if colour.alpha < 255 and (op.alpha is Alpha.PASS or op.one_channel):
            raise ImageError(
                f"{op.name} leaves alpha alone, so {op.params[name].option} cannot be {colour}; "
                "`transparent` and `overlay --mode mask` make pixels transparent"
            )
        if not op.one_channel and spec.channels - spec.alpha in (1, 3):
            image = image.then(Recast.into(widened(spec, not colour.is_grey, colour.alpha < 255)))
    return image
