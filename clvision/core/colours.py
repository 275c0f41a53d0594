"""Colours as CSS writes them, which stand for a pixel value in an image of any type."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

# What begins so is no number. Those that begin with a letter are inf and nan.
_COLOUR = re.compile(r"\s*(#|(?!(inf|infinity|nan)\b)[^\W\d])", re.I)


class CssColour(NamedTuple):
    """Each part is from 0 to 255."""

    red: int
    green: int
    blue: int
    alpha: int = 255

    @classmethod
    def parse(cls, text: str) -> CssColour:
        from PIL import ImageColor

        word = text.strip().lower()
        if word == "transparent":
            return TRANSPARENT
        try:
            parts = ImageColor.getrgb(word)
        except ValueError:
            parts = None
        if parts and max(parts) <= 255:
            return cls(*parts)
        import difflib

        close = difflib.get_close_matches(word, [*ImageColor.colormap, "transparent"], 1, 0.75)
        advice = "give a CSS name, transparent, #rgb, #rrggbb, #rrggbbaa or numbers"
        raise ValueError(
            f"{text!r} is not a colour; {f'did you mean {close[0]}?' if close else advice}"
        )

    @property
    def is_grey(self) -> bool:
        return self.red == self.green == self.blue

    @property
    def luma(self) -> float:
        return (2126 * self.red + 7152 * self.green + 722 * self.blue) / 10000

    def __str__(self) -> str:
        return _NAMES.get(self) or "#" + bytes(self if self.alpha < 255 else self[:3]).hex()


BLACK = CssColour(0, 0, 0)
WHITE = CssColour(255, 255, 255)
TRANSPARENT = CssColour(0, 0, 0, 0)
_NAMES = {BLACK: "black", WHITE: "white", TRANSPARENT: "transparent"}

PixelValue = tuple[float, ...] | CssColour
"""A colour; or the image's own values, one for all channels or one for each."""


def colour_in(value: Any) -> CssColour | None:
    """None if an option's value is meant as numbers. Raises ValueError for a bad colour."""
    if isinstance(value, str) and _COLOUR.match(value):
        return CssColour.parse(value)
    return value if isinstance(value, CssColour) else None
