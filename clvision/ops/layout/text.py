from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from clvision.core.colours import BLACK, TRANSPARENT, PixelValue
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.lazy import NDArray
from clvision.core.lengths import OneLength
from clvision.core.op import Alpha, Node
from clvision.core.params import REQUIRED, Param, Pixel
from clvision.core.region import Rect
from clvision.ops.common.colours import as_picture, has_hue, rgba_of
from clvision.ops.common.placing import Placing
from clvision.ops.layout import _lettering
from clvision.ops.layout._lettering import MAX_FONT_SIZE, FontFile

_MAX_CHARACTERS = 10_000


class Caption(Param[str]):
    positional = True

    def convert(self, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError(f"{value!r} is not text")
        if len(value) > _MAX_CHARACTERS:
            raise ValueError(
                f"it has {len(value)} characters, and may have at most {_MAX_CHARACTERS}"
            )
        return _lettering.drawable(value)

    def show(self, value: Any) -> str:
        return repr(value)


class Text(Placing, PixelOp):
    """Write a caption on the image.

    The text is literal: nothing in it is expanded, and only a real line break starts a new line.
    Its box goes where `--gravity` and `--offset` say, and the lines keep to that side. A notice
    tells of text that does not fit. A grey image becomes RGB for coloured text.

    The default font is Open Sans, which has Latin, Greek and Cyrillic. `--font` takes a TrueType or
    OpenType file, or the file name of an installed one, and so any script. A character that the
    font lacks is refused.
    """

    example = (
        "text 'Main Street, 8:15' --size 10% --color white --background '#0008' "
        "--gravity south --offset 20 scene.png out.png"
    )
    takes_volumes = False
    alpha = Alpha.CHANNEL
    averages = True
    text = Caption(REQUIRED, help="What to write.")
    size = OneLength(
        None,
        low=1,
        high=MAX_FONT_SIZE,
        help="The font's size, in pixels or P% of the height. By default 5%, and at least 12.",
    )
    color = Pixel(BLACK, help="The colour of the letters.")
    background = Pixel(None, help="The colour of a box behind them.")
    font = FontFile(None, help="A TrueType or OpenType font.")

    def check(self) -> None:
        super().check()
        if cause := _lettering.why_undrawable(self.font or _lettering.default_font(), self.text):
            raise UsageError(f"text: {cause}")

    def _ink(self, image: Spec) -> tuple[NDArray, Rect]:
        """The letters, and where their box lies."""
        size = _lettering.font_size(self.size, image.height)
        if size > MAX_FONT_SIZE and self.size:
            raise ImageError(
                f"text --size {self.size} is {size} pixels; the limit is {MAX_FONT_SIZE}"
            )
        alignment = 0 if "west" in self.gravity else 1 if "east" in self.gravity else 0.5
        font, margin = self.font or _lettering.default_font(), size // 3 if self.background else 0
        ink = _lettering.ink(font, min(size, MAX_FONT_SIZE), self.text, alignment, margin)
        return ink, self.place(ink.shape[1], ink.shape[0], image.rect)

    def _is_cut(self, image: Spec) -> bool:
        ink, box = self._ink(image)
        if image.rect.contains(box):
            return False
        shown = box.intersection(image.rect).moved(-box.left, -box.top)
        return bool(ink[shown.slices].sum() < ink.sum())

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        return self._is_cut(image)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        picture = as_picture(self, image, rgb=has_hue(self.color) or has_hue(self.background or ()))
        if picture != image:
            return picture.then(self)
        if self._is_cut(image.spec):
            image.notice("the text does not fit, and is cut off; try a smaller --size, such as 3%")
        return None

    def _paint(self, value: PixelValue, image: Spec, option: str) -> tuple[float, ...]:
        *colour, alpha = rgba_of(value, image, f"text {option}")
        return *map(float, colour), alpha / image.opaque

    def _paints(self, image: Spec) -> tuple[float, ...]:
        letters = self._paint(self.color, image, "--color")
        return letters + self._paint(self.background or TRANSPARENT, image, "--background")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self._paints(image)
        return image

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        ink, box = self._ink(image)
        args = *box, *self._paints(image), float(image.white), float(image.opaque)
        return PixelFunction("layout/text.cl", (ink, *args), all_channels=True, position=True)
