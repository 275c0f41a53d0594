"""Which rows of an image a band of the result reads."""

from __future__ import annotations

from clvision.core.image import Spec
from clvision.core.region import Rect


def rows_read(first: int, last: int, image: Spec, mode: str) -> Rect:
    """The rows that hold rows first..last, which may lie outside, under a border rule."""
    height = image.height
    if first >= 0 and last <= height:
        return image.rows(first, last)
    if mode == "wrap":
        rows = image.rows(first % height, first % height + last - first)
        return rows if rows.bottom <= height else image.rect
    if mode.startswith("reflect"):
        first, last = min(first, 2 * height - 1 - last), max(last, 1 - first)
    return image.rows(first, last)
