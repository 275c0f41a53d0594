"""What is known of a format without loading its reader or writer."""

from __future__ import annotations

import importlib
from functools import cache
from typing import Any, NamedTuple

from clvision.core.extras import install_command
from clvision.core.image import MAX_SIDE, U8, PixelType

METADATA = ("icc", "cicp", "gamma", "exif", "xmp", "iptc", "comments", "text", "timing")


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    magic: bytes
    """A pattern for the first bytes."""
    reader: str
    writer: str
    """Modules of this package, with `read(source, options)` and a class `Writer`. A format that is
    only read has no writer."""
    types: tuple[PixelType, ...] = (U8,)
    channels: tuple[int, ...] = (1, 2, 3, 4)
    frames: bool = False
    """Whether one file holds several."""
    mixed: bool = False
    """Whether those may differ in size and type."""
    counts: bool = False
    """Whether it keeps 9- to 15-bit samples as they are."""
    palette: bool = False
    lossy: bool = False
    setting: str = ""
    """The option that tunes its coding: quality or compression."""
    most_side: int = MAX_SIDE
    markers: tuple[str, ...] = ()
    """If an image is a folder with this extension: the files of which one is in it. That is read
    first, and written last."""
    keeps: tuple[str, ...] = ()
    """The metadata that its writer records, out of `METADATA`. Its writer gets no other:
    `conform` converts the rest, or drops it with a notice."""
    depths: tuple[int, ...] = ()
    """The numbers of bits between 8 and 16 that its header can state."""
    inks: bool = False
    """Whether it holds CMYK."""
    one_bit: bool = False
    """Whether it can store black and white in one bit a pixel."""
    resolution: bool = False
    """Whether it has a place of its own for dots an inch."""
    extra: str = ""
    """The extra of the package that brings its library, if a default install lacks that."""
    on_request: bool = False
    """Whether a folder's files are passed over without `--include`: documents and videos."""
    gives_way: bool = False
    """Whether a folder's file yields to those in other formats when their names clash. Scripts
    count on those names, from before clvision read this format."""
    written_as: str = ""
    """For one that is only read: the extension of its outputs in a batch, if that is fixed."""

    def is_installed(self) -> bool:
        return not self.extra or _is_importable(self.reader)

    def module(self, name: str) -> Any:
        """Raises ValueError if its library is missing."""
        try:
            return _module(name)
        except ModuleNotFoundError as error:
            lacking = f"the extra `{self.extra}`" if self.extra else f"the library {error.name}"
            raise ValueError(
                f"{self.name} needs {lacking}; install it with: {install_command(self.extra)}"
            ) from error


@cache
def _module(name: str) -> Any:
    return importlib.import_module(f"{__package__}.{name}")


@cache
def _is_importable(name: str) -> bool:
    try:
        return bool(_module(name))
    except ModuleNotFoundError:
        return False
