"""`--name`: a template for the names of a batch's outputs."""

from __future__ import annotations

import os
import re
import string
from collections.abc import Iterable
from typing import NamedTuple

from clvision.core.errors import UsageError
from clvision.io import formats
from clvision.run.job import FileName

_OF_INPUT = ("stem", "ext", "dir")
_SIZE = ("width", "height")
_NUMBERS = (*_SIZE, "frame")
_DIGITS = re.compile(r"((?:[0-9]|\{(?:width|height|frame)\})+)")


class Part(NamedTuple):
    text: str
    field: str | None = None
    """What follows the text."""
    padding: str = ""


class Template:
    """Raises ValueError for text that cannot name files."""

    def __init__(self, text: str) -> None:
        self.text, self._parts = text, list(_parsed(text))
        self.fields = {part.field for part in self._parts if part.field}
        if text.startswith("/") or "\\" in text or os.path.splitdrive(text)[0] or _goes_up(text):
            raise ValueError(f"{text!r} would lead outside -o; it names a file under that folder")
        self.extension = None if text.endswith(".{ext}") else formats.extension_of(text)
        """The one that it spells out."""
        if self.extension is not None and not formats.is_image_name(text):
            raise ValueError(f"{text!r} must end in .{{ext}}, or in an extension such as .jpg")

    @property
    def has_size(self) -> bool:
        return not self.fields.isdisjoint(_SIZE)

    @property
    def has_numbers(self) -> bool:
        """Whether its names wait for the pictures."""
        return not self.fields.isdisjoint(_NUMBERS)

    def target(self, folder: str, stem: str, extension: str) -> FileName:
        """`stem` is the input's, with the folders that are mirrored."""
        inner, name = os.path.split(stem)
        known = {"stem": name, "ext": extension, "dir": inner}
        shown = pattern = ""
        for text, field, padding in self._parts:
            text += known.get(field or "", "")
            is_number = field in _NUMBERS
            shown += text + (f"{{{field}}}" if is_number else "")
            pattern += _escaped(text) + (f"{{{field}:{padding}}}" if is_number else "")
        if _goes_up(shown):
            raise UsageError(f"--name gives {shown}, which would lead outside -o")
        folder = folder if "dir" in self.fields else os.path.join(folder, inner)
        path = _joined(folder, shown)
        if not self.has_numbers:
            return FileName(path)
        return FileName(
            path, _joined(_escaped(folder), pattern), self.has_size, "frame" in self.fields
        )


def _parsed(text: str) -> Iterable[Part]:
    try:
        pieces = list(string.Formatter().parse(text))
    except ValueError:
        raise ValueError(f"{text!r} has a brace with no partner; write {{{{ for a brace") from None
    for literal, field, padding, conversion in pieces:
        if field is not None and (field not in (*_OF_INPUT, *_NUMBERS) or conversion):
            known = ", ".join(f"{{{name}}}" for name in (*_OF_INPUT, *_NUMBERS))
            raise ValueError(f"{{{field}{'!' if conversion else ''}}} is not one of {known}")
        if padding and not (field in _NUMBERS and re.fullmatch(r"(0[1-9])?d?", padding)):
            raise ValueError(f"{{{field}:{padding}}}: only numbers are padded, as in {{frame:03}}")
        yield Part(literal, field, padding or "")


def default_template(is_split: bool) -> Template:
    return Template("{stem}-{frame:04}.{ext}" if is_split else "{stem}.{ext}")


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _goes_up(name: str) -> bool:
    return os.pardir in name.split("/")


def _joined(folder: str, name: str) -> str:
    # An empty {dir} leaves a slash in front, or two together.
    return os.path.join(folder, *(part for part in name.split("/") if part not in ("", ".")))


class NumberedNames:
    """Tells which paths may turn out the same, while their sizes and frames are still unknown."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._unknown: dict[tuple[str, ...], set[int]] = {}
        """By the text between a path's runs of digits: the runs that are yet to be filled in."""
        for path in paths:
            pieces = _DIGITS.split(path)
            unknown = self._unknown.setdefault(tuple(pieces[::2]), set())
            unknown.update(n for n in range(1, len(pieces), 2) if "{" in pieces[n])

    def key(self, path: str) -> str:
        """Equal for two paths, of which one may be a finished name, if they may be one file."""
        pieces = _DIGITS.split(path)
        for n in self._unknown.get(tuple(pieces[::2]), ()):
            pieces[n] = "0"
        return "".join(pieces)
