"""Fonts, and text as a picture of how much ink each pixel has. Pillow's FreeType draws it."""

from __future__ import annotations

import hashlib
import io
import math
import os
import unicodedata
from functools import cache, lru_cache
from typing import Any, NamedTuple

from clvision.core.errors import ImageError
from clvision.core.lazy import NDArray, np
from clvision.core.lengths import Length, side
from clvision.core.params import Param

MAX_FONT_SIZE = 8192
_MAX_PIXELS = 1 << 26
_MAX_FONT_BYTES = 1 << 28
_PROBE_SIZE = 24
_MIN_DEFAULT_SIZE = 12
# Unicode will never assign this, so a font answers with its glyph for what it lacks.
_NO_CHARACTER = "\U0010ffff"


class Font(NamedTuple):
    """The file's content, so that it reaches other processes and machines."""

    name: str
    data: bytes


class FontFile(Param[Font | None]):
    metavar = "FILE"
    annotation = "str | PathLike[str]"

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> Font:
        path = os.fspath(value)
        try:
            with open(path if os.path.exists(path) else _installed(path), "rb") as file:
                font = Font(path, file.read(_MAX_FONT_BYTES))
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from None
        try:
            _shape(font, "a")
        except OSError as error:
            raise ValueError(
                f"{path} is not a TrueType or OpenType font that can be scaled ({error})"
            ) from None
        return font

    def canonical(self, value: Any) -> Any:
        return value and hashlib.sha256(value.data).hexdigest()

    def show(self, value: Any) -> str:
        return str(value.name)


def _installed(path: str) -> str:
    from PIL import ImageFont

    try:
        return str(ImageFont.truetype(os.path.basename(path)).path)
    except OSError:
        raise ValueError(
            f"there is no file {path}, and no installed font's file has that name; "
            "give a .ttf or .otf file"
        ) from None


@cache
def default_font() -> Font:
    from ttf_opensans import OPENSANS_REGULAR

    return Font("the default font", OPENSANS_REGULAR.path.read_bytes())


@lru_cache(maxsize=16)
def _face(font: Font, size: int, shapes_words: bool = True) -> Any:
    from PIL import ImageFont

    layout = None if shapes_words else ImageFont.Layout.BASIC
    return ImageFont.FreeTypeFont(io.BytesIO(font.data), size, layout_engine=layout)


@lru_cache(maxsize=1024)
def _shape(font: Font, character: str) -> tuple[object, ...]:
    face = _face(font, _PROBE_SIZE, shapes_words=False)
    return face.getbbox(character), bytes(face.getmask(character))


def why_undrawable(font: Font, text: str) -> str | None:
    """Why `text` would not be drawn as it is written, if it would not."""
    from PIL import features

    for character in dict.fromkeys(text):
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if character == "\n" or category in ("Zs", "Cf") or name.startswith("VARIATION SELECTOR"):
            continue
        code = f"U+{ord(character):04X} {name}".strip()
        if category in ("Cc", "Cs"):
            return f"{code} is a control character or a byte that is not UTF-8, and cannot be drawn"
        try:
            if _shape(font, character) == _shape(font, _NO_CHARACTER):
                return f"{font.name} has no {code}; give a font that has it with --font FILE"
        except OSError as error:
            return f"{font.name} is damaged at {code} ({error})"
        is_shaped = category == "Mc" or unicodedata.bidirectional(character) in ("R", "AL")
        if is_shaped and not features.check("raqm"):
            return f"the script of {code} needs the FriBiDi library; install libfribidi"
    return None


def drawable(text: str) -> str:
    """With one kind of line break, spaces for tabs, and accents joined to their letters."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").expandtabs(4))


def font_size(given: Length | None, height: int) -> int:
    """In pixels, for an image of this height. By default it is 5% of that."""
    return side(given or max(height // 20, _MIN_DEFAULT_SIZE), height)


def line_height(font: Font, size: int) -> int:
    return max(sum(_face(font, size).getmetrics()), 1)


def line_width(font: Font, size: int, line: str) -> int:
    left, _, right, _ = _face(font, size).getbbox(line)
    return math.ceil(float(right - min(left, 0)))


@lru_cache(maxsize=16)
def ink(font: Font, size: int, text: str, alignment: float, margin: int) -> NDArray:
    """(height, width) u8. Lines lie to the left at an `alignment` of 0, and to the right at 1."""
    from PIL import Image, ImageDraw

    face, lines, pitch = _face(font, size), text.split("\n"), line_height(font, size)
    widths = [line_width(font, size, line) for line in lines]
    # Stacked accents may reach beyond the font's own line.
    above = max(-math.floor(face.getbbox(lines[0])[1]), 0)
    last = max(math.ceil(face.getbbox(lines[-1])[3]), pitch)
    width, height = max(max(widths) + 2 * margin, 1), above + pitch * (len(lines) - 1) + last
    if width * height > _MAX_PIXELS:
        raise ImageError(
            f"the text would take {width}x{height} pixels, and may take at most {_MAX_PIXELS}; "
            "give a smaller --size"
        )
    canvas = Image.new("L", (width, height))
    pen = ImageDraw.Draw(canvas)
    for number, (line, own) in enumerate(zip(lines, widths, strict=True)):
        left = margin + int((max(widths) - own) * alignment) - min(face.getbbox(line)[0], 0)
        pen.text((left, above + number * pitch), line, 255, face)
    return np.asarray(canvas)
