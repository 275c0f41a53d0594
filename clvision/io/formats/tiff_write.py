"""TIFF out, a band at a time.

All pixels come first and all directories last. So neither the number of pages nor the file's size,
which decides between TIFF and BigTIFF, has to be known at the start.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from clvision.core import colour_spaces
from clvision.core.frame import Frame
from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.io import machine
from clvision.io.formats.writer import FormatWriter, as_bytes
from clvision.io.metadata import ifd, tiff_tags
from clvision.io.metadata.ifd import LONG, LONG8, SHORT, Directory, Field

_STRIP_BYTES = 1 << 18
_STRIPS_A_WRITE = 16
_HEADER_ROOM = 16
_CLASSIC_LIMIT = 1 << 32
_NONE, _GROUP_4, _DEFLATE = 1, 4, 8
_STRIP_OFFSETS, _STRIP_LENGTHS = 273, 279


class Page(NamedTuple):
    spec: Spec
    tags: Directory
    offsets: list[int]
    lengths: list[int]


class Writer(FormatWriter):
    seeks = True

    @cached_property
    def pages(self) -> list[Page]:
        self.file.write(bytes(_HEADER_ROOM))
        return []

    def add(self, frame: Frame) -> None:
        spec, level = frame.spec, self.options.compression
        is_mask = spec.channels == 1 and self.holds_mask(frame)
        flat = is_mask or spec.kind is not Kind.PICTURE
        differences = not flat and not spec.type.is_float
        height = max(_STRIP_BYTES // spec.row_bytes, 1)
        encode: Callable[[NDArray], bytes] | None = None
        if is_mask and spec.tags.bilevel and (level != 0 or self.options.bits == 1):
            scheme, height, encode = _GROUP_4, min(frame.band_height, spec.height), group_4
        elif level or (level is None and (flat or spec.tags.compressed)):
            scheme = _DEFLATE
            encode = partial(_deflated, level=level or (4 if flat else 1), differences=differences)
        else:
            scheme = _NONE

        page = Page(spec, _layout(frame, scheme, height, differences), [], [])
        self.pages.append(page)
        start = self.file.tell()
        if encode:
            threads = self.options.threads if spec.height > height else 1
            for strip in machine.in_order(encode, _strips(frame, height), threads):
                page.lengths.append(self.file.write(strip))
        else:
            step = height * _STRIPS_A_WRITE
            for band in frame.bands():
                for top in range(0, len(band), step):
                    self.write_samples(band[top : top + step])
            tops = range(0, spec.height, height)
            page.lengths.extend(min(height, spec.height - top) * spec.row_bytes for top in tops)
        page.offsets.extend(itertools.accumulate(page.lengths[:-1], initial=start))

    def close(self) -> None:
        pages = self.pages
        if description := _description([page.spec for page in pages], self.location.name):
            pages[0].tags[tiff_tags.DESCRIPTION] = Field.text(description)
        self.file.write(bytes(self.file.tell() % 2))
        first = self.file.tell()
        big = first + sum(map(len, self._directories(first, big=True))) >= _CLASSIC_LIMIT
        self.file.writelines(self._directories(first, big))
        self.file.seek(0)
        self.file.write(ifd.header(first, big))

    def _directories(self, offset: int, big: bool) -> Iterator[bytes]:
        for page in self.pages:
            strips = {
                _STRIP_OFFSETS: Field.of(LONG8 if big else LONG, *page.offsets),
                _STRIP_LENGTHS: Field.of(LONG8 if big else LONG, *page.lengths),
            }
            data = ifd.serialised(page.tags | strips, offset, big, last=page is self.pages[-1])
            offset += len(data)
            yield data


def _description(pages: list[Spec], path: str) -> str | None:
    if not (pages[0].stack or pages[0].grid.scales or ".ome." in path.lower()):
        return None
    from clvision.io.metadata import tiff_stacks  # tifffile is slow to load

    return tiff_stacks.description(pages, path)


def _layout(frame: Frame, scheme: int, strip_height: int, differences: bool) -> Directory:
    spec, palette = frame.spec, frame.spec.palette
    colours = 3 if spec.channels - spec.alpha >= 3 else 1
    photometric = 0 if scheme == _GROUP_4 else 3 if palette else 2 if colours == 3 else 1
    if colour_spaces.is_cmyk(spec):
        colours, photometric = 4, 5
    sample_format = 3 if spec.type.is_float else 2 if spec.type.is_signed else 1
    tags = tiff_tags.describing(spec) | {
        256: Field.of(LONG, spec.width),
        257: Field.of(LONG, spec.height),
        258: Field.of(SHORT, *[1 if scheme == _GROUP_4 else 8 * spec.type.size] * spec.channels),
        259: Field.of(SHORT, scheme),
        262: Field.of(SHORT, photometric),
        277: Field.of(SHORT, spec.channels),
        278: Field.of(LONG, min(strip_height, spec.height)),
        284: Field.of(SHORT, 1),  # channels interleaved
        339: Field.of(SHORT, *[sample_format] * spec.channels),
    }
    if scheme == _DEFLATE and differences:
        tags[317] = Field.of(SHORT, 2)
    if palette:
        palette = palette.ljust(4 << 8 * spec.type.size, b"\0")
        entries = np.frombuffer(palette, "uint8").reshape(-1, 4)[:, :3]
        tags[320] = Field.of(SHORT, *(entries.T.astype("uint16") * 257).ravel().tolist())
    if extra := spec.channels - colours:
        tags[338] = Field.of(SHORT, *[0] * (extra - 1), 2 * spec.alpha)
    return tags


def _strips(frame: Frame, height: int) -> Iterator[NDArray]:
    """The frame's bands, cut again into strips of `height` rows."""
    waiting: list[NDArray] = []
    for band in frame.bands():
        while len(band):
            room = height - sum(map(len, waiting))
            waiting, band = [*waiting, band[:room]], band[room:]
            if sum(map(len, waiting)) == height:
                yield waiting[0] if len(waiting) == 1 else np.concatenate(waiting)
                waiting = []
    if waiting:
        yield np.concatenate(waiting)


def _deflated(strip: NDArray, level: int, differences: bool) -> bytes:
    from isal import isal_zlib
    from zlib_ng import zlib_ng

    if differences:
        source, strip = strip, strip.copy()
        np.subtract(source[:, 1:], source[:, :-1], out=strip[:, 1:])
    return bytes((isal_zlib if level < 3 else zlib_ng).compress(as_bytes(strip), level))


def group_4(strip: NDArray) -> bytes:
    """libtiff's fax coding, taken out of the file that it makes."""
    import imagecodecs

    black = strip[..., 0] == 0
    data = bytes(imagecodecs.tiff_encode(black, compression="ccittfax4", rowsperstrip=len(black)))
    reader = ifd.Reader(lambda offset, count: data[offset : offset + count])
    tags = reader.directory(reader.first)
    start, length = (
        int(getattr(tags[tag], "number", 0)) for tag in (_STRIP_OFFSETS, _STRIP_LENGTHS)
    )
    return data[start : start + length]
