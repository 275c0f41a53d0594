"""Which rows of an image a band of the result reads."""

from __future__ import annotations


def rows_read(first: int, last: int, height: int, mode: str) -> tuple[int, int]:
    """The rows that hold rows first..last, which may lie outside, under a border rule."""
    if first >= 0 and last <= height:
        return first, last
    if mode == "wrap":
        start = first % height
        return (start, start + last - first) if start + last - first <= height else (0, height)
    if mode.startswith("reflect"):
        first, last = min(first, 2 * height - 1 - last), max(last, 1 - first)
    first = min(max(first, 0), height - 1)
    return first, min(max(last, first + 1), height)
