"""Recipes: steps as text, with shell quoting and no expansion."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator

from clvision.core.chain import INPUT, MAX_STEPS, Link
from clvision.core.errors import UsageError
from clvision.core.numbers import read_text
from clvision.syntax.grammar import Piece, Splitter, links_of

# A comment begins a word, as in a shell; a quotation or an escape hides one. A colour after
# an option that takes one is its value.
_COLOUR = r"--(?:background|color|upper|value|border-value)\s+#[\da-fA-F]{3,8}(?!\S)"
_COMMENT = re.compile(rf"""("(?:\\.|[^"\\])*"|'[^']*'|\\.|{_COLOUR})|(?<!\S)#.*""")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and with a line that ends in a backslash joined to the next."""
    start, held = 0, ""
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        line = _COMMENT.sub(
            lambda found: found[1] or "", line.replace("\N{NO-BREAK SPACE}", " ")
        ).rstrip()
        start, held = start or number, held + line
        if line.endswith("\\"):
            held = held[:-1] + " "
        else:
            yield start, held
            start, held = 0, ""
    if held:
        yield start, held


def _pieces(line: str) -> list[Piece]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise UsageError(str(error).lower()) from None
    # A line break separates steps as `then` does, so both together are one.
    splitter = Splitter.of(words[1:] if words[:1] == ["then"] else words)
    if splitter.run_options or splitter.wants_help:
        option = (splitter.run_options or ["--help"])[0].partition("=")[0]
        raise UsageError(f"{option} is for a whole run, and goes on the command line")
    if splitter.paths:
        raise UsageError(f"{splitter.paths[0]!r} is neither an option nor a step")
    if splitter.wants_value:
        splitter.check_complete()
    return splitter.pieces


def links_of_text(text: str, path: str | None = None) -> list[Link]:
    """Paths in the text start from the folder of `path`, the file that it came from."""
    links: list[Link] = []
    names = {INPUT}
    for number, line in _lines(text):
        try:
            links += links_of(_pieces(line), os.path.dirname(path or ""), names)
            if len(links) > MAX_STEPS:
                raise UsageError(f"a pipeline may have at most {MAX_STEPS} steps")
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}" if path else str(error)) from None
    if not links:
        raise UsageError(f"{path or 'the text'} holds no steps")
    return links


def links_of_file(path: str) -> list[Link]:
    try:
        text = read_text(path)
    except ValueError as error:
        raise UsageError(f"--recipe: {error}") from None
    return links_of_text(text, path)
