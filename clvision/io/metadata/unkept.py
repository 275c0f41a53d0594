"""Names the metadata that a file has and a description has no place for."""

from __future__ import annotations

from collections.abc import Iterable

from clvision.core.text import printable

_MAX_NAMES = 8


def left_out(whose: str, names: Iterable[str]) -> tuple[str, ...]:
    """For `Tags.left_out`; empty without names."""
    shown = [printable(name)[:40] for name in dict.fromkeys(names)]
    if len(shown) > _MAX_NAMES:
        shown[_MAX_NAMES:] = [f"and {len(shown) - _MAX_NAMES} more"]
    return (f"some {whose} metadata ({', '.join(shown)})",) if shown else ()
