"""The window options, and the shapes that they describe."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from clvision.core.errors import ImageError, UsageError
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.params import Choice, Picture
from clvision.core.region import BorderSize
from clvision.core.volume_params import IntegerPerAxis, WindowSize, along_axes
from clvision.ops.common.slices import MAX_WINDOW, with_odd_sides

MAX_RADIUS = 32767
SIZE_HELP = "The window's width and height; with --3d, WxHxD."
# Every voxel of such a window is listed.
_MAX_LISTED_SIDE = 255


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


def _inside(picture: NDArray) -> NDArray:
    """Its non-zero pixels, less the transparent ones."""
    has_alpha = picture.shape[-1] in (2, 4)
    inside = picture[..., : picture.shape[-1] - has_alpha].any(axis=-1)
    return np.asarray(inside & (picture[..., -1] != 0) if has_alpha else inside)


def _solid(shape: str, sides: tuple[int, ...]) -> NDArray:
    """A named shape's voxels, as (depth, height, width). A disk is a ball, or an ellipsoid."""
    if shape == "box":
        return np.ones(sides[::-1], bool)
    places = np.ix_(*(abs(np.arange(side) - side // 2) for side in sides[::-1]))
    axes = list(zip(places, sides[::-1], strict=True))
    if shape == "cross":
        return np.asarray(sum(place > 0 for place in places) <= 1)
    if shape == "diamond":
        return np.asarray(sum(place / max(side // 2, 1) for place, side in axes) <= 1 + 1e-9)
    return np.asarray(sum((2 * place / side) ** 2 for place, side in axes) < 1)


def drawn(inside: NDArray) -> Window:
    """The window of the pixels that are true."""
    height, width = inside.shape
    reach = BorderSize.of_window(width, height)
    rows, edges = np.nonzero(np.diff(inside, axis=1, prepend=False, append=False))
    runs = zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)
    chords = (Chord(y - reach.top, start - reach.left, end - start) for y, start, end in runs)
    return Window(reach, tuple(chords))


class Sized(Op):
    """`--size` or `--radius`."""

    size = WindowSize((3, 3), high=2 * MAX_RADIUS + 1, help=SIZE_HELP)
    radius = IntegerPerAxis(None, high=MAX_RADIUS, help="The same as --size 2N+1.")

    def check(self) -> None:
        super().check()
        self.exclusive("size", "radius")

    @property
    def window_size(self) -> tuple[int, int]:
        return self.window_sides[:2]

    @property
    def window_sides(self) -> tuple[int, int, int]:
        """With the depth that it has in a volume."""
        if self.radius is None:
            return (*self.size, self.size[0])[:3]
        x, y, z = (2 * radius + 1 for radius in along_axes(self.radius))
        return x, y, z

    def check_sides(self, sides: Sequence[int], most: int = MAX_WINDOW) -> None:
        """Of its window in a volume."""
        if max(sides) > most:
            raise ImageError(
                f"{self.name} takes such a window of at most {most} a side in a volume, "
                f"not {'x'.join(map(str, sides))}"
            )


class Shaped(Sized):
    """A window of any shape, with its anchor at size // 2."""

    shape = Choice(
        "box",
        ("box", "cross", "diamond", "disk"),
        help="A diamond is |x| + |y| ≤ R, and a disk x² + y² ≤ R² + R; with --3d, z counts too.",
    )
    element = Picture(None, help="A picture whose non-zero pixels are the window.")

    def check(self) -> None:
        super().check()
        if self.element is not None:
            self.refuse("size", "radius", "shape", reason="with --element")
            # A third axis may be the channels or the slices, until the chain says which.
            self._check_filled(self.element if self.element.ndim == 3 else _inside(self.element))
        width, height = self.window_size
        if self.shape not in ("diamond", "disk"):
            return
        if len(self.size) == 3 or isinstance(self.radius, tuple):
            if not all(side % 2 for side in self.window_sides):
                raise UsageError(f"{self.name} --shape {self.shape} needs odd sides")
        elif width != height or width % 2 == 0:
            raise UsageError(
                f"{self.name} --shape {self.shape} needs an odd, square size, not "
                f"{width}x{height}; try --radius {max(width, height) // 2}"
            )

    def check_flat(self) -> None:
        super().check_flat()
        if self.element is not None:
            self._check_filled(_inside(self.element))

    def _check_filled(self, element: NDArray) -> None:
        if not element.any():
            raise UsageError(f"{self.name} --element has no pixel that is not zero")

    @cached_property
    def window(self) -> Window:
        if self.element is not None:
            return drawn(_inside(self.element))
        return shaped(self.shape, *self.window_size)

    def voxels(self) -> NDArray:
        """The window in a volume, as (depth, height, width), all odd."""
        sides = self.window_sides if self.element is None else self.element.shape[2::-1]
        self.check_sides(sides, _MAX_LISTED_SIDE)
        return with_odd_sides(
            _solid(self.shape, sides) if self.element is None else _inside(self.element)
        )
