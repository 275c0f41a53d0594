"""The step or option that a user most likely meant. It is loaded only for a line that is wrong."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from clvision.syntax import vocabulary


def for_option(spelling: str, known: Sequence[str], otherwise: str) -> str:
    if f"-{spelling}" in known:
        return f"did you mean -{spelling}?"
    if (own := vocabulary.OPTIONS.get(spelling, "").partition(" ")[0]) in known:
        return f"in clvision that is {own}"
    # With one dash it is another tool's word, and no typing error.
    is_foreign = spelling[1] != "-" or vocabulary.is_known(spelling[2:])
    return otherwise if is_foreign else for_typo(spelling, known, otherwise)


def for_typo(word: str, known: Sequence[str], otherwise: str) -> str:
    """The nearest of the `known` words. A typing error seldom hits the first letter."""
    # Without the dashes, which would make any two short options alike.
    bare, spellings = word.lower().lstrip("-"), {name.lstrip("-"): name for name in known}
    close = [
        name
        for name in difflib.get_close_matches(bare, spellings, 5, 0.75)
        if name[0] == bare[0] or bare in (name[1:], name[1::-1] + name[2:])
    ]
    close += [name for name in spellings if len(bare) > 2 and name.startswith(bare)]
    return f"did you mean {spellings[close[0]]}?" if close else otherwise
