"""Units of length, as files and users spell them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable

_METRES = {"Å": 1e-10, "nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "m": 1.0, "km": 1e3}
_METRES |= {"pm": 1e-12, "in": 0.0254, "ft": 0.3048}
_PREFIXES = {"pico": "p", "nano": "n", "micro": "µ", "milli": "m", "": ""}
_PREFIXES |= {"centi": "c", "kilo": "k"}
_SPELLINGS = {
    **{name + ending: f"{p}m" for name, p in _PREFIXES.items() for ending in ("meter", "metre")},
    **{f"{name}second": f"{prefix}s" for name, prefix in _PREFIXES.items()},
    **dict.fromkeys(("um", "\N{GREEK SMALL LETTER MU}m", "micron"), "µm"),
    "angstrom": "Å",
    "inch": "in",
    "inche": "in",
    "foot": "ft",
    "feet": "ft",
    "sec": "s",
    "msec": "ms",
    "usec": "µs",
    "minute": "min",
    "hour": "h",
    "hr": "h",
    "day": "d",
}
# Left to `re` to compile, which few runs need.
_LENGTH = (
    r"(?P<number>(\d+\.?\d*|\.\d+)(e-?\d+)?)(?P<percent>%)?"
    r"( ?(?P<unit>microns?|[pnuµ\N{GREEK SMALL LETTER MU}mck]?m|Å|in|ft)(?P<power>\^?[2²3³])?)?"
)


def symbol(unit: str) -> str:
    """µm for micron, um or micrometers. One that is not known stays as it is."""
    word = unit.lower()
    return _SPELLINGS.get(word) or _SPELLINGS.get(word.removesuffix("s")) or unit


def factor(unit: str, to: str) -> float | None:
    """How many of `to` make one `unit`; None if they are not both lengths."""
    unit, to = symbol(unit), symbol(to)
    if unit == to:
        return 1.0
    if unit in _METRES and to in _METRES:
        return float(f"{_METRES[unit] / _METRES[to]:.15g}")
    return None


def length(text: str) -> tuple[float, str] | None:
    """The number and the unit's symbol, if `text` is one length with a unit."""
    match = re.fullmatch(_LENGTH, text.strip())
    is_length = match and match["unit"] and not (match["power"] or match["percent"])
    return (float(match["number"]), symbol(match["unit"])) if match and is_length else None


def has_unit(text: str) -> bool:
    return any(map(str.isalpha, text.replace("x", ""))) and any(
        match["unit"] for match in re.finditer(_LENGTH, text)
    )


def with_pixels(text: str, pixels: Callable[[int, float, str, int], float]) -> str:
    """With `pixels(index, number, unit, power)` for each length. 10x5um is 10umx5um."""
    last = [match for match in re.finditer(_LENGTH, text) if match["unit"]][-1]
    indices = itertools.count()

    def replaced(match: re.Match[str]) -> str:
        index, unit = next(indices), match if match["unit"] else last
        if match["percent"]:
            return match[0]
        power = 1 if not unit["power"] else 2 if unit["power"][-1] in "2²" else 3
        return repr(pixels(index, float(match["number"]), unit["unit"], power))

    return re.sub(_LENGTH, replaced, text)
