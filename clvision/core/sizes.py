"""Amounts of memory, as users type and read them, and rounding sizes up."""

import math
import re

_UNITS = "BKMGT"


def parse_bytes(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*(?:([KMGT])I?)?B?", text.strip().upper(), re.ASCII)
    size = int(float(match[1]) * 1024 ** _UNITS.index(match[2] or "B")) if match else 0
    if size <= 0:
        raise ValueError(f"{text!r} is not an amount of memory such as 512M or 2G")
    return size


def parse_file_size(value: int | str) -> int:
    try:
        return parse_bytes(str(value))
    except ValueError:
        raise ValueError(f"{value!r} is not a size such as 60K or 2M") from None


def show_bytes(size: int) -> str:
    """Rounded up, so that it is enough when typed back."""
    power = 0
    while size > 9999 * 1024**power and power < len(_UNITS) - 1:
        power += 1
    return f"{math.ceil(size / 1024**power)}{_UNITS[power]}"


def ceil_div(dividend: int, divisor: int) -> int:
    return (dividend + divisor - 1) // divisor


def round_up(size: int, multiple: int) -> int:
    return ceil_div(size, multiple) * multiple
