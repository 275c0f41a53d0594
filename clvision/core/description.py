"""The parts of an image's description that say where its pixels lie and what they show."""

from __future__ import annotations

from typing import NamedTuple

Pair = tuple[float, float]


class Scale(NamedTuple):
    """Where the samples along an axis lie: sample i is at origin + i × spacing."""

    spacing: float
    unit: str = ""
    origin: float = 0.0

    def starting_at(self, index: float) -> Scale:
        return Scale(self.spacing, self.unit, self.origin + index * self.spacing)

    def every(self, step: float) -> Scale:
        return Scale(self.spacing * step, self.unit, self.origin)


class Grid(NamedTuple):
    """The axes x and y."""

    scales: tuple[Scale, Scale] | None = None
    """In the scene, as a microscope measures it."""
    dpi: Pair | None = None
    """On paper."""

    def resampled(self, first: Pair, step: Pair = (1, 1)) -> Grid:
        """Of an image whose pixel (x, y) lies at `first` + (x, y) × `step` of this one."""
        scales, dpi = self
        if scales:
            x, y = (scales[n].starting_at(first[n]).every(step[n]) for n in (0, 1))
            scales = x, y
        return Grid(scales, dpi and (dpi[0] / abs(step[0]), dpi[1] / abs(step[1])))

    def transposed(self) -> Grid:
        scales, dpi = self
        return Grid(scales and (scales[1], scales[0]), dpi and (dpi[1], dpi[0]))

    def without_origin(self) -> Grid:
        """Of an image that keeps the pixels' size, but not the axes' directions."""
        if not self.scales:
            return self
        x, y = (Scale(abs(scale.spacing), scale.unit) for scale in self.scales)
        return Grid((x, y), self.dpi)


class StackAxis(NamedTuple):
    """An axis along which a file's frames lie: c (channels as planes), z or t."""

    name: str
    length: int = 1
    scale: Scale | None = None
    labels: tuple[str, ...] = ()
    """A name for each position, as channels have."""


class Stack(NamedTuple):
    """How a microscope's file arranges its frames."""

    style: str
    """imagej or ome."""
    axes: tuple[StackAxis, ...]
    """c, z and t, in any order. The first changes from each frame to the next."""
    display: str | None = None
    """How ImageJ shows the channels."""

    def axis(self, name: str) -> StackAxis:
        return next(axis for axis in self.axes if axis.name == name)


class Colour(NamedTuple):
    """Which colours the values stand for."""

    icc: bytes | None = None
    png_chunks: tuple[tuple[bytes, bytes], ...] = ()
    """gAMA, cHRM, sRGB and cICP."""


class Tags(NamedTuple):
    """What a file says of a frame that no step changes. `Metadata` explains each."""

    exif: bytes | None = None
    xmp: bytes | None = None
    duration: float | None = None
    loops: int | None = None
    bilevel: bool = False
    compressed: bool = False
