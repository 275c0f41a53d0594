"""Rectangles of pixels, and how far a window reaches beyond one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class BorderSize(NamedTuple):
    """How many pixels a window reads on each side of its anchor."""

    top: int = 0
    right: int = 0
    bottom: int = 0
    left: int = 0

    @classmethod
    def of(cls, *sizes: int) -> BorderSize:
        """From one number (all sides), two (top and bottom, left and right) or four."""
        if len(sizes) not in (1, 2, 4):
            raise ValueError(f"a border has 1, 2 or 4 numbers, not {len(sizes)}")
        return cls(*sizes * (4 // len(sizes)))

    @classmethod
    def of_window(cls, width: int, height: int) -> BorderSize:
        """Of a window whose anchor is at size // 2."""
        return cls(height // 2, (width - 1) // 2, (height - 1) // 2, width // 2)

    @property
    def empty(self) -> bool:
        return not any(self)

    @property
    def uniform(self) -> bool:
        return len(set(self)) == 1

    def scaled(self, factor: int) -> BorderSize:
        return BorderSize(*(side * factor for side in self))

    def limited(self, limit: BorderSize) -> BorderSize:
        return BorderSize(*map(min, self, limit))

    def plus(self, other: BorderSize) -> BorderSize:
        """The reach of one window applied after another."""
        return BorderSize(*(a + b for a, b in zip(self, other, strict=True)))


class Rect(NamedTuple):
    """A rectangle of pixels; `right` and `bottom` are just outside it."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> Rect:
        return cls(left, top, max(right - left, 0), max(bottom - top, 0))

    @classmethod
    def around(cls, rects: Sequence[Rect]) -> Rect:
        left, top = min(r.left for r in rects), min(r.top for r in rects)
        return cls.between(left, top, max(r.right for r in rects), max(r.bottom for r in rects))

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def pixels(self) -> int:
        return self.width * self.height

    @property
    def empty(self) -> bool:
        return self.width == 0 or self.height == 0

    @property
    def slices(self) -> tuple[slice, slice]:
        """For an array of rows."""
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def intersection(self, other: Rect) -> Rect:
        return Rect.between(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def contains(self, other: Rect) -> bool:
        return self.intersection(other) == other

    def shrunk(self, by: BorderSize) -> Rect:
        return Rect.between(
            self.left + by.left, self.top + by.top, self.right - by.right, self.bottom - by.bottom
        )

    def cut_into_rows(self, height: int) -> Iterator[Rect]:
        """Parts of `height` rows, from the top down. The last may have fewer."""
        for top in range(self.top, self.bottom, height):
            yield Rect(self.left, top, self.width, min(height, self.bottom - top))

    def mirrored_in(self, outer: Rect, across: bool, down: bool) -> Rect:
        """Where it lies once `outer`, which begins at 0, 0, has been flipped."""
        left = outer.width - self.right if across else self.left
        return Rect(left, outer.height - self.bottom if down else self.top, self.width, self.height)

    def transposed(self) -> Rect:
        return Rect(self.top, self.left, self.height, self.width)

    def moved(self, dx: int, dy: int) -> Rect:
        return Rect(self.left + dx, self.top + dy, self.width, self.height)

    def __str__(self) -> str:
        return f"{self.width}x{self.height}+{self.left}+{self.top}"


def grown(start: int, end: int, halo: int, length: int, wraps: bool) -> tuple[int, int]:
    """A span of an axis with a halo at both ends. Only one that `wraps` may reach outside."""
    start, end = start - halo, end + halo
    if not wraps:
        return max(start, 0), min(end, length)
    return (0, length) if end - start >= length else (start, end)
