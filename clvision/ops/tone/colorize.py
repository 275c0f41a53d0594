from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from clvision.core.axes import Display, StackAxis
from clvision.core.colours import CssColour, colour_in
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import INTEGER_TYPES, U8, Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.lazy import np
from clvision.core.op import Alpha, Node, Op, Operands, Planes
from clvision.core.params import Choice, Given, Param, reals
from clvision.core.text import counted
from clvision.ops.common.alpha import AttachAlpha
from clvision.ops.common.planes import on_axis
from clvision.ops.tone.channel import single_channels
from clvision.ops.tone.normalize import Normalize

_COLORMAPS = ("viridis", "magma", "inferno", "plasma", "cividis", "turbo", "coolwarm", "rdylgn")
_WHITE = (255, 255, 255)
# As ImageJ has them.
_BY_DEFAULT = (
    *((255, 0, 0), (0, 255, 0), (0, 0, 255), _WHITE),
    *((0, 255, 255), (255, 0, 255), (255, 255, 0)),
)


class Colours(Param[tuple[CssColour, ...] | None]):
    metavar = "COLOR[,COLOR...]"
    annotation = "str | Sequence[str]"

    def convert(self, value: Any) -> tuple[CssColour, ...]:
        words = re.split(r"\s*,\s*", value) if isinstance(value, str) else value
        colours = [colour_in(word) for word in words] if isinstance(words, Iterable) else []
        if not colours or not all(colours):
            raise ValueError(f"{value!r} is not a colour a channel, such as blue,lime,#f0f")
        return tuple(filter(None, colours))

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Ranges(Param[tuple[float, ...] | None]):
    metavar = "LOW,HIGH[,LOW,HIGH...]"
    annotation = "str | Sequence[float]"

    def convert(self, value: Any) -> tuple[float, ...]:
        ends = reals(value)
        pairs = zip(ends[::2], ends[1::2], strict=False)
        if not ends or len(ends) % 2 or not all(-1e38 < low < high < 1e38 for low, high in pairs):
            raise ValueError("give LOW,HIGH with LOW below HIGH: one pair, or one a channel")
        return ends

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Colorize(Op):
    """Show channels in their colours, as one 8-bit RGB picture.

    Each channel goes through its LUT, from the low end of its display range to the high end, and
    the colours are added. The LUTs and ranges are the file's, unless options give others. Channels
    that have no LUT are red, green, blue, white, cyan, magenta and yellow, and a lone one is grey.

    Without any range, u8 and images with a stated maximum reach from 0 to white, and others from
    the frame's least value to its greatest. Labels get distinct colours, with 0 black;
    `--colormap labels` does that for any integers.
    """

    example = "colorize channels.tif out.png"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    gives = Kind.PICTURE
    reads_channels = True
    colors = Colours(None, help="A colour for each channel; black hides one.")
    colormap = Choice(None, (*_COLORMAPS, "labels"), help="The colours of a single channel.")
    range = Ranges(None, help="The values at the ends of the colours: one pair, or one a channel.")

    def check(self) -> None:
        super().check()
        self.exclusive("colors", "colormap")
        if self.colormap == "labels" and self.range:
            raise UsageError("colorize --range has no use with --colormap labels")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return _as_picture(image)

    def compose_planes(self, image: Planes, *operands: Planes) -> Planes:
        first, channels = image[0], single_channels(image)
        self._check_count(len(channels))
        is_labels = first.spec.kind.is_classes and len(channels) == 1 and not self.given
        if is_labels or self.colormap == "labels":
            picture = channels[0].then_as_step(_LabelColours())
        else:
            so_far: list[Node] = []
            for channel, display in zip(
                channels, self._displays(first.spec, len(channels)), strict=True
            ):
                so_far = [_shaded(channel, display, so_far)]
            [picture] = so_far
        if first.spec.alpha:
            picture = picture.then(AttachAlpha(), first)
        stack = first.spec.stack
        return on_axis([picture], StackAxis("c"), stack.style) if stack else (picture,)

    def _check_count(self, count: int) -> None:
        has = f"the image has {counted(count, 'channel')}"
        if self.colormap and count > 1:
            raise ImageError(
                f"colorize --colormap takes one channel, and {has}; use `channel --pick`"
            )
        if self.colors and len(self.colors) != count:
            raise ImageError(
                f"colorize --colors has {counted(len(self.colors), 'colour')}, and {has}"
            )
        if self.range and len(self.range) not in (2, 2 * count):
            raise ImageError(f"colorize --range has {len(self.range) // 2} pairs, and {has}")

    def _displays(self, image: Spec, count: int) -> Iterable[Display]:
        own = image.stack.axis("c").displays if image.stack else ()
        for number, display in enumerate(own if len(own) == count else [Display()] * count):
            lut, ends = display
            if self.colormap:
                lut = _colormap(self.colormap)
            elif self.colors or not lut:
                colours = self.colors or (_BY_DEFAULT if count > 1 else [_WHITE])
                lut = Display.ramp(colours[number % len(colours)]).lut
            if self.range:
                start = 2 * number % len(self.range)
                ends = self.range[start], self.range[start + 1]
            yield Display(lut, ends)


def _colormap(name: str) -> bytes:
    import cmap

    return bytes((cmap.Colormap(name).lut(256)[:, :3].T * 255).round().astype("uint8").ravel())


def _shaded(channel: Node, display: Display, so_far: list[Node]) -> Node:
    spec, ends = channel.spec, display.range
    if not ends and not (spec.type is U8 or spec.maximum):
        channel = channel.then_as_step(Normalize(to=U8))
    shade = _Shade(lut=display.lut, ends=ends or (0, channel.spec.white))
    return channel.then_as_step(shade, *so_far)


def _as_picture(image: Spec) -> Spec:
    return image.as_rgb()._replace(valid=image.valid, palette=None, colour=None)


class _Shade(PixelOp):
    name = "colorize"
    gives = Kind.PICTURE
    operands = Operands("The picture so far.", least=0, any_channels=True)
    lut: Given[bytes] = Given()
    ends: Given[tuple[float, float]] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return _as_picture(image)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        low, high = map(float, self.ends)
        args = np.frombuffer(self.lut, "uint8"), low, high - low
        return PixelFunction("tone/shade.cl", args, {"ADDS": bool(operands)}, all_channels=True)


class _LabelColours(PixelOp):
    name = "colorize"
    types = INTEGER_TYPES
    gives = Kind.PICTURE

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return _as_picture(image)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("tone/label_colours.cl", all_channels=True)
