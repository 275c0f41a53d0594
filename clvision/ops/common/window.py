"""The window options, and the shapes that they describe."""

from __future__ import annotations

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

from clvision.core.errors import UsageError
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.params import Choice, Integer, Picture, Size
from clvision.core.region import BorderSize

MAX_RADIUS = 32767


class Chord(NamedTuple):
    """A run of a window's pixels along a row, placed from the anchor."""

    y: int
    left: int
    length: int


class Window(NamedTuple):
    reach: BorderSize
    chords: tuple[Chord, ...]

    @property
    def width(self) -> int:
        return self.reach.left + 1 + self.reach.right

    @property
    def height(self) -> int:
        return self.reach.top + 1 + self.reach.bottom

    @property
    def area(self) -> int:
        return sum(chord.length for chord in self.chords)

    @property
    def is_box(self) -> bool:
        return self.area == self.width * self.height

    def mirrored(self) -> Window:
        top, right, bottom, left = self.reach
        chords = (Chord(-y, 1 - first - length, length) for y, first, length in self.chords)
        return Window(BorderSize(bottom, left, top, right), tuple(sorted(chords)))

    def offsets(self) -> list[tuple[int, int]]:
        """Each pixel's (x, y) from the anchor, in raster order."""
        return [(left + n, y) for y, left, length in self.chords for n in range(length)]


def box(reach: BorderSize) -> Window:
    rows = range(-reach.top, reach.bottom + 1)
    return Window(reach, tuple(Chord(y, -reach.left, reach.left + 1 + reach.right) for y in rows))


@lru_cache(maxsize=64)
def shaped(shape: str, width: int, height: int) -> Window:
    reach = BorderSize.of_window(width, height)
    if shape == "box":
        return box(reach)
    radius = width // 2
    chords = []
    for y in range(-reach.top, reach.bottom + 1):
        if shape == "cross":
            chords.append(Chord(y, 0, 1) if y else Chord(0, -reach.left, width))
            continue
        half = radius - abs(y) if shape == "diamond" else math.isqrt(radius**2 + radius - y * y)
        chords.append(Chord(y, -half, 2 * half + 1))
    return Window(reach, tuple(chords))


def drawn(picture: NDArray) -> Window:
    """The window of a picture's non-zero pixels; transparent ones are outside it."""
    has_alpha = picture.shape[2] in (2, 4)
    inside = picture[..., : picture.shape[2] - has_alpha].any(axis=2)
    if has_alpha:
        inside &= picture[..., -1] != 0
    height, width = inside.shape
    reach = BorderSize.of_window(width, height)
    rows, edges = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    runs = zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)
    chords = (Chord(y - reach.top, start - reach.left, end - start) for y, start, end in runs)
    return Window(reach, tuple(chords))


class Sized(Op):
    """`--size` or `--radius`."""

    size = Size((3, 3), high=2 * MAX_RADIUS + 1, help="The window's width and height.")
    radius = Integer(None, high=MAX_RADIUS, help="The same as --size 2N+1.")

    def check(self) -> None:
        super().check()
        self.exclusive("size", "radius")

    @property
    def window_size(self) -> tuple[int, int]:
        return self.size if self.radius is None else (2 * self.radius + 1,) * 2


class Shaped(Sized):
    """A window of any shape, with its anchor at size // 2."""

    shape = Choice(
        "box",
        ("box", "cross", "diamond", "disk"),
        help="A diamond is |x| + |y| ≤ R, and a disk x² + y² ≤ R² + R.",
    )
    element = Picture(None, help="A picture whose non-zero pixels are the window.")

    def check(self) -> None:
        super().check()
        if self.element is not None:
            self.refuse("size", "radius", "shape", reason="with --element")
            if not self.window.chords:
                raise UsageError(f"{self.name} --element has no pixel that is not zero")
        width, height = self.window_size
        if self.shape in ("diamond", "disk") and (width != height or width % 2 == 0):
            raise UsageError(
                f"{self.name} --shape {self.shape} needs an odd, square size, not "
                f"{width}x{height}; try --radius {max(width, height) // 2}"
            )

    @cached_property
    def window(self) -> Window:
        if self.element is not None:
            return drawn(self.element)
        return shaped(self.shape, *self.window_size)
