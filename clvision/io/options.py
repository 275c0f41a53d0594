"""What the user asked of reading and writing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from clvision.core.image import MAX_PIXELS, MAX_SIDE, Spec

PACKED_LAYOUTS = {
    "gray": (1, "uint8"),
    "gray16le": (1, "<u2"),
    "rgb24": (3, "uint8"),
    "rgba": (4, "uint8"),
}
YUV_LAYOUTS = ("nv12", "nv21", "yuv420p", "yuv444p", "yuyv422", "uyvy422")
STANDARD_STREAM = "-"
KEPT = ("icc", "copyright", "orientation", "date", "camera", "dpi", "exif", "xmp", "iptc")
"""What `--keep` can spare from `--strip`."""
PRESETS = ("web",)
_WEB_QUALITIES = {"JPEG": 82, "WebP": 80, "AVIF": 55, "JPEG XL": 80}


class Layout(NamedTuple):
    """How a headerless frame's bytes are laid out, by ffmpeg's name."""

    name: str
    matrix: str = "bt709"
    full: bool = False
    is_matrix_given: bool = False

    @classmethod
    def parse(cls, text: str) -> Layout:
        name, *more = text.lower().split(":")
        if name not in (*PACKED_LAYOUTS, *YUV_LAYOUTS):
            raise ValueError(f"{name!r} is not one of {', '.join((*PACKED_LAYOUTS, *YUV_LAYOUTS))}")
        if more and name in PACKED_LAYOUTS:
            raise ValueError(f"{name} is not YUV, so :{more[0]} has no use")
        if unknown := set(more) - {"bt709", "bt601", "full"}:
            raise ValueError(f"{unknown.pop()!r} is not one of bt709, bt601, full")
        return cls(
            name,
            "bt601" if "bt601" in more else "bt709",
            "full" in more,
            more not in ([], ["full"]),
        )

    def tell_assumptions(self, notice: Callable[[str], None]) -> None:
        if self.is_yuv and not self.is_matrix_given:
            notice(
                f"{self.name} is taken as BT.709, as HD video is; ffmpeg converts RGB by BT.601 "
                "unless told otherwise. Add :bt601 or :bt709 to the layout"
            )

    @property
    def is_yuv(self) -> bool:
        return self.name in YUV_LAYOUTS


class Raw(NamedTuple):
    width: int
    height: int
    layout: Layout

    @classmethod
    def parse(cls, text: str) -> Raw:
        match = re.fullmatch(r"(\d+)[xX](\d+):(.+)", text)
        if not match or not all(0 < int(side) <= MAX_SIDE for side in match.group(1, 2)):
            raise ValueError(f"{text!r} is not a size and a layout such as 1920x1080:rgb24")
        return cls(int(match[1]), int(match[2]), Layout.parse(match[3]))


def parse_kept(words: str | Iterable[str]) -> tuple[str, ...]:
    """In one order, however they were given."""
    given = {word.strip().lower() for word in words.split(",")} if isinstance(words, str) else words
    if unknown := [word for word in given if word not in KEPT]:
        raise ValueError(f"{unknown[0]!r} is not one of {', '.join(KEPT)}")
    return tuple(word for word in KEPT if word in given)


def parse_dpi(value: object) -> float:
    return _ratio(value, 1, 65535)


def parse_fps(value: object) -> float:
    return _ratio(value, 0.001, 1000)


def parse_bits(value: object) -> int:
    if str(value) != "1":
        raise ValueError("it takes only 1; the step `depth` gives 8 or 16 bits")
    return 1


def parse_nodata(value: object) -> float | str:
    try:
        return "none" if str(value).lower() == "none" else float(str(value))
    except ValueError:
        raise ValueError(f"{value!r} is not a number, nan or none") from None


def _ratio(value: object, low: float, high: float) -> float:
    """A number, or a fraction such as 30000/1001."""
    top, is_fraction, bottom = str(value).partition("/")
    try:
        number = float(top) / (float(bottom) if is_fraction else 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"{value!r} is not a number") from None
    if not low <= number <= high:
        raise ValueError(f"{value} is not from {low} to {high}")
    return number


def _ignore(*arguments: object) -> None:
    pass


class ReadOptions(NamedTuple):
    orient: bool = True
    indexed: bool = False
    max_pixels: int = MAX_PIXELS
    raw: Raw | None = None
    least_size: Callable[[Spec], tuple[int, int] | None] | None = None
    """For a picture of this description: a size down to which it may be decoded smaller."""
    notice: Callable[[str], None] = _ignore
    threads: int | None = None
    """For one image; None is all the cores."""
    dpi: float | None = None
    """At which a PDF's pages are drawn."""
    include: frozenset[str] = frozenset()
    """The names of the formats that are taken from a folder only on request."""
    headers_only: bool = False
    """Whether only the first frame and the number of frames matter, as for `info`."""
    series: int | None = None
    """Which of a file's images; None is all of them, one after another."""
    level: int = 0
    """Of a pyramid; 0 is the largest."""
    nodata: float | str | None = None
    """In place of the file's own: a value, or `none`."""
    slices: tuple[str, ...] = ()
    """For a DICOM file: all the files that are to be read with it, as one series."""
    volumes: bool = False
    """Whether a bare array of three axes is (Z, H, W), as under `--3d`."""
    on_set: Callable[[str, Sequence[str]], None] = _ignore
    """Is told of a file that is one of a set, and of the others, which are read with it."""


class WriteOptions(NamedTuple):
    format: str | None = None
    """An extension without its dot, zarr:VERSION or raw[:LAYOUT]. None goes by the file's name."""
    quality: int | None = None
    compression: int | None = None
    strip: bool = False
    notice: Callable[[str], None] = _ignore
    threads: int | None = None
    durable: bool = False
    """Whether to wait for the disk before replacing a file: for one that was an input."""
    qualities: tuple[tuple[str, int], ...] = ()
    """By a format's name. For that format, it comes before `quality`."""
    keep: tuple[str, ...] = ()
    progressive: bool = False
    max_bytes: int | None = None
    preset: str | None = None
    dpi: float | None = None
    fps: float | None = None
    bits: int | None = None
    is_sequence: bool = False
    """Whether the frames come from several files."""
    notice_once: Callable[[str], None] = _ignore
    """For a writer: tells without the file's name, so that a batch says it once."""
    describe_set: Callable[[str, Sequence[Spec]], str] | None = None
    """For a file of an OME-TIFF set: gives its description, from its name and its pages."""

    def for_format(self, name: str) -> WriteOptions:
        """With the quality for that format, and with what the preset stands for."""
        if not (self.qualities or self.preset):
            return self
        quality = dict(self.qualities).get(name, self.quality)
        if not self.preset:
            return self._replace(quality=quality)
        # An orientation is left only under --no-orient, and then the picture needs it.
        keep = (*self.keep, "copyright", "orientation")
        return self._replace(quality=quality or _WEB_QUALITIES.get(name), strip=True, keep=keep)

    @property
    def layout(self) -> Layout | None:
        name, _, text = (self.format or "").partition(":")
        return Layout.parse(text) if text and name != "zarr" else None
