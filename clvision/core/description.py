"""The parts of an image's description that say where its pixels lie and what they show."""

from __future__ import annotations

from typing import NamedTuple

Pair = tuple[float, float]
_GEOGRAPHIC_SYSTEM, _PROJECTED_SYSTEM, _USER_DEFINED = 2048, 3072, 32767


class Scale(NamedTuple):
    """Where the samples along an axis lie: sample i is at origin + i × spacing."""

    spacing: float
    unit: str = ""
    origin: float = 0.0

    def starting_at(self, index: float) -> Scale:
        return Scale(self.spacing, self.unit, self.origin + index * self.spacing)

    def every(self, step: float) -> Scale:
        return Scale(self.spacing * step, self.unit, self.origin)


class Georeference(NamedTuple):
    """Where an image lies on a map."""

    transform: tuple[float, ...]
    """(a, b, c, d, e, f), as rasterio has it: the top left corner of pixel (x, y) lies at
    (a x + b y + c, d x + e y + f)."""
    keys: tuple[int, ...] = ()
    """With the next two, GeoTIFF's description of the coordinate system."""
    numbers: tuple[float, ...] = ()
    text: str = ""

    def key(self, number: int) -> int | None:
        """The value of a GeoTIFF key that is a code."""
        entries = (self.keys[at : at + 4] for at in range(4, len(self.keys) - 3, 4))
        return next((entry[3] for entry in entries if entry[:2] == (number, 0)), None)

    @property
    def epsg(self) -> int | None:
        code = self.key(_PROJECTED_SYSTEM) or self.key(_GEOGRAPHIC_SYSTEM)
        return None if code == _USER_DEFINED else code

    def on_map(self, x: float, y: float) -> Pair:
        """The centre of pixel (x, y)."""
        a, b, c, d, e, f = self.transform
        return a * (x + 0.5) + b * (y + 0.5) + c, d * (x + 0.5) + e * (y + 0.5) + f

    def resampled(self, first: Pair, step: Pair) -> Georeference:
        a, b, _, d, e, _ = self.transform
        c, f = self.on_map(first[0] - step[0] / 2, first[1] - step[1] / 2)
        return self._replace(transform=(a * step[0], b * step[1], c, d * step[0], e * step[1], f))

    def transposed(self) -> Georeference:
        a, b, c, d, e, f = self.transform
        return self._replace(transform=(b, a, c, e, d, f))


class Grid(NamedTuple):
    """The axes x and y."""

    scales: tuple[Scale, Scale] | None = None
    """In the scene, as a microscope measures it."""
    dpi: Pair | None = None
    """On paper."""
    overhang: tuple[int, int] = (0, 0)
    """Of a JPEG that was decoded smaller: the eighths of its last column and row that lie outside
    the picture. Below 0, of its first."""
    georeference: Georeference | None = None

    def resampled(self, first: Pair, step: Pair = (1, 1)) -> Grid:
        """Of an image whose pixel (x, y) lies at `first` + (x, y) × `step` of this one."""
        scales, dpi, place = self.scales, self.dpi, self.georeference
        if scales:
            x, y = (scales[n].starting_at(first[n]).every(step[n]) for n in (0, 1))
            scales = x, y
        dpi = dpi and (dpi[0] / abs(step[0]), dpi[1] / abs(step[1]))
        return Grid(scales, dpi, (0, 0), place and place.resampled(first, step))

    def transposed(self) -> Grid:
        scales, dpi, overhang, place = self
        place = place and place.transposed()
        return Grid(scales and scales[::-1], dpi and dpi[::-1], overhang[::-1], place)

    def without_origin(self) -> Grid:
        """Of an image that keeps the pixels' size, but not the axes' directions."""
        if not self.scales:
            return self._replace(georeference=None)
        x, y = (Scale(abs(scale.spacing), scale.unit) for scale in self.scales)
        return Grid((x, y), self.dpi)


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
    levels: int = 1
    chunked: bool = False
    """Whether each part of it is a file of its own, so that none is to be read without need."""

    def stripped(self) -> Tags:
        """With only what says how to store and play the frame."""
        return self._replace(
            exif=None, xmp=None, extended_xmp=None, iptc=None, comments=(), text=(), left_out=()
        )
