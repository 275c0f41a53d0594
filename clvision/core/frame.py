"""A frame on the host, on its way from a file or to one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np


class Metadata(NamedTuple):
    """What a file says about a frame beside its pixels."""

    icc: bytes | None = None
    exif: bytes | None = None
    """A TIFF structure, without JPEG's "Exif" prefix."""
    xmp: bytes | None = None
    dpi: tuple[float, float] | None = None
    pixel_size: tuple[float, float, str] | None = None
    """Width and height of a pixel, and their unit, as ImageJ and OME files give them."""
    stack: tuple[tuple[str, str], ...] = ()
    """What an ImageJ or OME file says of its stack: its axes' lengths, the slice spacing."""
    duration: float | None = None
    """Milliseconds for which an animation shows this frame."""
    loops: int | None = None
    palette: bytes | None = None
    """RGBA entries, under `--indexed`."""
    bilevel: bool = False
    """Whether it was stored in one bit a pixel, as it will be again if it is still 0 and 255."""
    compressed: bool = False
    """Whether it came from a compressed TIFF."""
    png_colour: tuple[tuple[bytes, bytes], ...] = ()
    """PNG's gAMA, cHRM, sRGB and cICP chunks."""


class Frame:
    """A frame whose pixels are fetched when asked for, a range of rows at a time."""

    def __init__(
        self,
        spec: Spec,
        metadata: Metadata,
        rows: Callable[[int, int], NDArray],
        *,
        band_height: int | None = None,
    ) -> None:
        self.spec = spec
        self.metadata = metadata
        self.rows = rows
        """Rows top..bottom, as (height, width, channels)."""
        self.band_height = band_height or spec.height
        """How many rows to ask for at once."""

    @classmethod
    def of(cls, pixels: NDArray, spec: Spec, metadata: Metadata) -> Frame:
        return cls(spec, metadata, lambda top, bottom: pixels[top:bottom])

    def bands(self) -> Iterator[NDArray]:
        for top in range(0, self.spec.height, self.band_height):
            yield self.rows(top, min(top + self.band_height, self.spec.height))

    def pixels(self) -> NDArray:
        spec = self.spec
        if self.band_height >= spec.height:
            return self.rows(0, spec.height)
        pixels = np.empty((spec.height, spec.width, spec.channels), spec.type.dtype)
        for index, band in enumerate(self.bands()):
            pixels[index * self.band_height :][: len(band)] = band
        return pixels
