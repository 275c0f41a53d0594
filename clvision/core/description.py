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
    overhang: tuple[int, int] = (0, 0)
    """Of a JPEG that was decoded smaller: the eighths of its last column and row that lie outside
    the picture. Below 0, of its first."""

    def resampled(self, first: Pair, step: Pair = (1, 1)) -> Grid:
        """Of an image whose pixel (x, y) lies at `first` + (x, y) × `step` of this one."""
        scales, dpi = self.scales, self.dpi
        if scales:
            x, y = (scales[n].starting_at(first[n]).every(step[n]) for n in (0, 1))
            scales = x, y
        return Grid(scales, dpi and (dpi[0] / abs(step[0]), dpi[1] / abs(step[1])))

    def transposed(self) -> Grid:
        scales, dpi = self.scales, self.dpi
        return Grid(scales and scales[::-1], dpi and dpi[::-1], self.overhang[::-1])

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


class Cicp(NamedTuple):
    """A colour space by its code points in ITU-T H.273, as video and its still formats name it."""

    primaries: int
    """1 is sRGB's, 9 BT.2020's and 12 Display P3's."""
    transfer: int
    """13 is sRGB's, 8 linear light, 16 PQ and 18 HLG."""
    full_range: bool = True
    """Of the RGB values as they are held, whatever the range of the YUV that they came from."""


class Colour(NamedTuple):
    """Which colours the values stand for. Code points count first, then the profile."""

    icc: bytes | None = None
    png_chunks: tuple[tuple[bytes, bytes], ...] = ()
    """gAMA, cHRM and sRGB."""
    cicp: Cicp | None = None
    is_converted: bool = False
    """Whether a step has put the values into it, so that EXIF and XMP name another."""


class Text(NamedTuple):
    """A PNG text chunk."""

    keyword: str
    text: str
    language: str = ""
    translated_keyword: str = ""


class Tags(NamedTuple):
    """What a file says of a frame that no step changes. `Metadata` explains each."""

    exif: bytes | None = None
    xmp: bytes | None = None
    duration: float | None = None
    loops: int | None = None
    bilevel: bool = False
    compressed: bool = False
    extended_xmp: bytes | None = None
    iptc: bytes | None = None
    comments: tuple[bytes, ...] = ()
    text: tuple[Text, ...] = ()
    full_chroma: bool = False
    left_out: tuple[str, ...] = ()
    extra_band: bool = False
    is_page: bool = False

    def stripped(self) -> Tags:
        """With only what says how to store and play the frame."""
        return self._replace(
            exif=None, xmp=None, extended_xmp=None, iptc=None, comments=(), text=(), left_out=()
        )
