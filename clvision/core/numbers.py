"""Numbers as people type them, on the command line and in text files."""

from __future__ import annotations

import re
from os import PathLike

from clvision.core.paths import is_url

_SEPARATORS = re.compile(r"[,;\s]+")
# A spreadsheet's error cell, such as #DIV/0!, is a fault and no comment.
_COMMENT = re.compile(r"(?<!\S)#(?!N/A\b|[A-Z/0]+[!?]).*")
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)", re.I | re.A)


def number(text: str) -> float:
    """A decimal number; integers stay `int`, so that they stay exact."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is not a number")
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def numbers(text: str) -> tuple[float, ...]:
    """Numbers with commas, semicolons or white space between them."""
    if re.search(r"\d,\d", text) and re.search(r"\d(\s*;\s*|\s+)[+-]?\d", text):
        raise ValueError(
            f"{text.strip()!r} mixes separators, so a comma may be a decimal mark; "
            "write decimals with a point and use one separator"
        )
    if re.search(r"(^|[,;])\s*[,;]\s*[^,;\s]", text):
        raise ValueError(f"{text.strip()!r} has an empty place")
    return tuple(number(word.strip('"')) for word in _SEPARATORS.split(text) if word)


def read_text(path: str | PathLike[str]) -> str:
    """A text file that a person saved: UTF-8, or the UTF-16 that PowerShell and Excel write."""
    import json

    if is_url(str(path)):
        raise ValueError(f"{path} must be a local file; of an object, only an image is read")
    try:
        with open(path, "rb") as file:
            data = file.read()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def content_lines(text: str) -> list[tuple[int, str]]:
    """Each line that holds more than a `#` comment or separators, with its number."""
    lines = ((n, _COMMENT.sub("", line)) for n, line in enumerate(text.splitlines(), 1))
    return [(n, line) for n, line in lines if _SEPARATORS.sub("", line)]


def read_rows(path: str | PathLike[str]) -> tuple[tuple[float, ...], ...]:
    """A text file's numbers, a row a line."""
    return tuple(row for rows in read_paragraphs(path) for row in rows)


def read_paragraphs(path: str | PathLike[str]) -> list[list[tuple[float, ...]]]:
    """The same, in the groups that empty lines or lines of comment set apart."""
    paragraphs: list[list[tuple[float, ...]]] = []
    previous = -1
    for line_number, line in content_lines(read_text(path)):
        if line_number > previous + 1:
            paragraphs.append([])
        previous = line_number
        try:
            paragraphs[-1].append(numbers(line))
        except ValueError as error:
            raise ValueError(f"{path}, line {line_number}: {error}") from None
    return paragraphs
