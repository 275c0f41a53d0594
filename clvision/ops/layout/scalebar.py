from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

from clvision.core import units
from clvision.core.calibration import pixel_size
from clvision.core.colours import WHITE
from clvision.core.errors import ImageError
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.lengths import OneLength, Percent, scaled
from clvision.core.op import Alpha, Node
from clvision.core.params import Flag, Given, Param, Pixel, integer
from clvision.core.region import Rect
from clvision.ops.common.placing import Offset, Placing, gravity_option
from clvision.ops.layout import _lettering
from clvision.ops.layout._lettering import MAX_FONT_SIZE
from clvision.ops.layout.text import Text

_NO_UNIT = "px"


class BarLength(Param[tuple[float, str] | None]):
    """It keeps its unit, which the label shows."""

    metavar = "LENGTH"
    annotation = "str | int"
    is_length = False

    def convert(self, value: Any) -> tuple[float, str]:
        if isinstance(value, str) and (length := units.length(value)):
            return length
        try:
            return integer(value, 1), _NO_UNIT
        except ValueError:
            raise ValueError(
                f"{value!r} is not a length such as 10um, or a number of pixels"
            ) from None

    def show(self, value: Any) -> str:
        return f"{value[0]:g}{value[1].removesuffix(_NO_UNIT)}"


class Scalebar(Placing):
    """Draw a bar of a known length, with that length above it.

    The bar is as long as `--length` is in the image's pixels, to the nearest one. By default it is
    1, 2 or 5 times a power of ten, and up to a quarter of the width. A grey image becomes RGB for a
    coloured bar. Draw it last, after `colorize` and any `resize`.
    """

    example = "colorize then scalebar --length 10um channels.tif out.png"
    alpha = Alpha.CHANNEL
    averages = True
    length = BarLength(None, help="With a unit, such as 10um or 2km; or in pixels.")
    color = Pixel(WHITE, help="The colour of the bar and its label.")
    background = Pixel(None, help="The colour of a box behind them.")
    size = OneLength(
        None,
        low=1,
        high=MAX_FONT_SIZE,
        help="The font's size, in pixels or P% of the height. The bar is a third as thick.",
    )
    no_label = Flag(help="Draw only the bar.")
    gravity = gravity_option("The side or corner to go to.", "southeast")
    offset = Offset((Percent(3),), help="How far inwards from there, in pixels or P%.")

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        return image.rect, self._measured(image)

    def _measured(self, image: Spec) -> tuple[int, str]:
        """The bar's pixels, and its label."""
        if self.length and self.length[1] == _NO_UNIT:
            return int(self.length[0]), f"{self.length[0]} {_NO_UNIT}"
        across, _, own_unit = pixel_size(image, "scalebar")
        length, unit = self.length or _round_length(image.width * across / 4, own_unit)
        if (factor := units.factor(unit, own_unit)) is None:
            raise ImageError(
                f"scalebar --length: the image's unit, {own_unit!r}, is not a known length"
            )
        return scaled(1, length * factor / across), f"{length:g} {unit}"

    def compose(self, image: Node, *operands: Node) -> Node:
        spec = image.spec
        width, label = self._measured(spec)
        size = _lettering.font_size(self.size, spec.height)
        style = {"color": self.color, "gravity": self.gravity, "offset": self.offset}
        text = "" if self.no_label else _lettering.drawable(label)
        bar = _Bar.like(self, text=text, width=width, size=min(size, MAX_FONT_SIZE), **style)
        if not (1 <= width <= spec.width and bar.shows_whole_bar(spec)):
            raise ImageError(
                f"scalebar: {label} is {width} pixels, which cannot be drawn in a "
                f"{spec.width}x{spec.height} image; give another --length"
            )
        return image.then(bar)


def _round_length(most: float, unit: str) -> tuple[float, str]:
    power = 10.0 ** math.floor(math.log10(most))
    length = power * next((n for n in (5, 2) if n * power <= most), 1)
    larger = {"nm": "µm", "µm": "mm", "mm": "m", "m": "km"}.get(unit)
    return (length / 1000, larger) if larger and length >= 1000 else (length, unit)


class _Bar(Text):
    name = "scalebar"
    width: Given[int] = Given()

    def _layout(self, image: Spec) -> tuple[NDArray, Rect, Rect]:
        """The label, its place and the bar's, in a box that begins at (0, 0)."""
        size = _lettering.font_size(self.size, image.height)
        margin = size // 3 if self.background else 0
        font, nothing = _lettering.default_font(), np.zeros((0, 0), "uint8")
        letters = _lettering.ink(font, size, self.text, 0.5, 0) if self.text else nothing
        rows, columns = letters.shape
        middle = margin + max(columns, self.width) // 2
        label = Rect(middle - columns // 2, margin, columns, rows)
        return (
            letters,
            label,
            Rect(middle - self.width // 2, label.bottom, self.width, max(size // 3, 1)),
        )

    def _ink(self, image: Spec) -> tuple[NDArray, Rect]:
        letters, label, bar = self._layout(image)
        ink = np.zeros((bar.bottom + label.top, max(bar.right, label.right) + label.top), "uint8")
        ink[label.slices], ink[bar.slices] = letters, 255
        return ink, self.place(ink.shape[1], ink.shape[0], image.rect)

    def shows_whole_bar(self, image: Spec) -> bool:
        box = self._ink(image)[1]
        return image.rect.contains(self._layout(image)[2].moved(box.left, box.top))
