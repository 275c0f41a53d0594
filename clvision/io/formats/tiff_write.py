"""TIFF out, a band at a time.

All pixels come first and all directories last. So neither the number of pages nor the file's size,
which decides between TIFF and BigTIFF, has to be known at the start.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from clvision.core import colour_spaces
from clvision.core.axes import Stack, joined
from clvision.core.frame import Frame
from clvision.core.image import Kind, Spec, by_picture
from clvision.core.lazy import NDArray, np
from clvision.io import machine
from clvision.io.formats import tiff_pyramid
from clvision.io.formats.tiff_pyramid import TILE
from clvision.io.formats.writer import FormatWriter, as_bytes
from clvision.io.metadata import geotiff, ifd, tiff_tags
from clvision.io.metadata.ifd import LONG, LONG8, SHORT, Directory, Field

_STRIP_BYTES = 1 << 18
_STRIPS_A_WRITE = 16
_HEADER_ROOM = 16
_CLASSIC_LIMIT = 1 << 32
_NONE, _GROUP_4, _DEFLATE = 1, 4, 8
_SUBFILE_TYPE, _TILE_WIDTH, _TILE_HEIGHT, _SUB_DIRECTORIES = 254, 322, 323, 330
# The tags of the offsets, and of the lengths.
_STRIP_PLACES, _TILE_PLACES = (273, 279), (324, 325)


class Page(NamedTuple):
    spec: Spec
    tags: Directory
    offsets: list[int]
    lengths: list[int]
    levels: list[Page]


class Writer(FormatWriter):
    seeks = True

    @cached_property
    def pages(self) -> list[Page]:
        self.file.write(bytes(_HEADER_ROOM))
        return []

    @cached_property
    def _codings(self) -> dict[Hashable, tuple[int, bool]]:
        """Of the first page of each shape: tifffile and ImageJ decode a whole stack by it."""
        return {}

    def add(self, frame: Frame) -> None:
        spec, level = frame.spec, self.options.compression
        if spec.tags.levels > 1 and self._is_ome(spec):
            self._add_pyramid(frame, spec.kind is Kind.PICTURE and not spec.type.is_float)
            return
        # Bands share a page, and so must be coded alike whatever they hold.
        is_band = spec.stack and spec.stack.style == "bands" and spec.length("c") > 1
        is_mask = spec.channels == 1 and not is_band and self.holds_mask(frame)
        flat = is_mask or spec.kind is not Kind.PICTURE
        differences = not flat and not spec.type.is_float
        height = max(_STRIP_BYTES // spec.row_bytes, 1)
        encode: Callable[[NDArray], bytes] | None = None
        if is_mask and spec.tags.bilevel and (level != 0 or self.options.bits == 1):
            scheme, height, encode = _GROUP_4, min(frame.band_height, spec.height), group_4
        else:
            deflates = level or (level is None and (flat or spec.tags.compressed))
            own = _DEFLATE if deflates else _NONE, differences
            scheme, differences = self._codings.setdefault(_shape(spec), own)
        if scheme == _DEFLATE:
            encode = partial(_deflated, level=level or (4 if flat else 1), differences=differences)

        page = Page(spec, _layout(spec, scheme, height, differences), [], [], [])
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

    def _add_pyramid(self, frame: Frame, differences: bool) -> None:
        levels = [
            Page(spec, _layout(spec, _DEFLATE, 0, differences), [], [], [])
            for spec in tiff_pyramid.level_specs(frame.spec)
        ]
        levels[0].levels.extend(levels[1:])
        self.pages.append(levels[0])
        effort = 1 if self.options.compression is None else self.options.compression

        def encode(tile: tuple[int, NDArray]) -> tuple[int, bytes]:
            return tile[0], _deflated(tile[1], effort, differences)

        tiles = tiff_pyramid.tiles(_strips(frame, TILE), [page.spec for page in levels])
        for number, data in machine.in_order(encode, tiles, self.options.threads):
            levels[number].offsets.append(self.file.tell())
            levels[number].lengths.append(self.file.write(data))

    @property
    def _name(self) -> str:
        return os.path.basename(self.location.name)

    def _is_ome(self, spec: Spec) -> bool:
        return ".ome." in self._name.lower() or bool(spec.stack and spec.stack.style == "ome")

    def close(self) -> None:
        pages, first = self.pages, self.pages[0].spec
        if describe := self.options.describe_set:
            text = describe(self._name, [page.spec for page in pages])
            pages[0].tags[tiff_tags.DESCRIPTION] = Field.text(text)
        elif self._is_ome(first) or (first.stack and first.stack.style != "bands"):
            _describe_stack(pages, self._is_ome(first))
        elif first.stack:
            pages = list(_with_bands_joined(pages))
        elif first.grid.scales and not first.grid.georeference:
            _describe_stack(pages, is_ome=False)
        self.file.write(bytes(self.file.tell() % 2))
        start = self.file.tell()
        big = start + sum(map(len, _directories(pages, start, big=True))) >= _CLASSIC_LIMIT
        directories = list(_directories(pages, start, big))
        self.file.writelines(directories)
        self.file.seek(0)
        self.file.write(ifd.header(start + sum(map(len, directories[: -len(pages)])), big))


def _directories(pages: list[Page], offset: int, big: bool) -> Iterator[bytes]:
    """Those of all the pages' levels, and then the pages' own."""
    word, starts = LONG8 if big else LONG, {}
    levels = [level for page in pages for level in page.levels]
    last = {id(pages[-1]), *(id(page.levels[-1]) for page in pages if page.levels)}
    for number, page in enumerate(levels + pages):
        places = _TILE_PLACES if _TILE_WIDTH in page.tags else _STRIP_PLACES
        tags = page.tags | {
            places[0]: Field.of(word, *page.offsets),
            places[1]: Field.of(word, *page.lengths),
        }
        if number < len(levels):
            starts[id(page)], tags[_SUBFILE_TYPE] = offset, Field.of(LONG, 1)
        elif page.levels:
            tags[_SUB_DIRECTORIES] = Field.of(word, *(starts[id(level)] for level in page.levels))
        data = ifd.serialised(tags, offset, big, last=id(page) in last)
        offset += len(data)
        yield data


def _shape(spec: Spec) -> Hashable:
    return spec.rect, spec.channels, spec.type


def _are_alike(pages: list[Page]) -> bool:
    return len({_shape(page.spec) for page in pages}) == 1


def _describe_stack(pages: list[Page], is_ome: bool) -> None:
    """Only now is it known which frames the steps gave."""
    from clvision.io.metadata import imagej, ome  # tifffile is slow to load

    specs = [page.spec for page in pages]
    images = ome.series_of(specs)
    if any(one.series == other.series for (_, one), (_, other) in itertools.pairwise(images)):
        return  # the frames of one image differ, as those of `pyramid` do, and stay plain pages
    # ImageJ has one image a file, and one order of its axes.
    if (
        is_ome
        or len(images) > 1
        or images[0][1].long_axes not in ("tzc", "tz", "tc", "zc", *"tzc", "")
    ):
        pages[0].tags[tiff_tags.DESCRIPTION] = Field.text(ome.description(specs))
        return
    pages[0].tags.update(imagej.describing(*images[0]))
    colours = {} if pages[0].spec.palette else imagej.colour_map(*images[0])
    for page in pages:
        page.tags.update(colours)


def _with_bands_joined(pages: list[Page]) -> Iterator[Page]:
    """Planes that are the bands of one picture share a page, as GDAL expects."""
    for bands in by_picture(pages, lambda page: page.spec):
        if not _are_alike(bands) or (len(bands) > 1 and bands[0].spec.channels > 1):
            yield from bands
            continue
        (first, *rest), count = bands, len(bands)
        channels = joined([band.spec.stack or Stack.of("bands") for band in bands]).axis("c")
        if len(channels.labels) == count * first.spec.channels:
            first.tags.update(geotiff.naming(channels.labels))
        if not rest:
            yield first
            continue
        tags = first.tags | {
            277: Field.of(SHORT, count),
            284: Field.of(SHORT, 2),  # a plane a channel
            338: Field.of(SHORT, *[0] * len(rest)),
        }
        for tag in (258, 339, tiff_tags.MAXIMUM):
            if isinstance(field := tags.get(tag), Field):
                tags[tag] = field._replace(data=field.data * count)
        offsets = [offset for band in bands for offset in band.offsets]
        yield Page(first.spec, tags, offsets, [n for band in bands for n in band.lengths], [])


def _layout(spec: Spec, scheme: int, strip_height: int, differences: bool) -> Directory:
    """With a `strip_height` of 0, for tiles."""
    palette = spec.palette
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
        284: Field.of(SHORT, 1),  # channels interleaved
        339: Field.of(SHORT, *[sample_format] * spec.channels),
    }
    if strip_height:
        tags[278] = Field.of(LONG, min(strip_height, spec.height))
    else:
        tags[_TILE_WIDTH] = tags[_TILE_HEIGHT] = Field.of(LONG, TILE)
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
    start, length = (int(getattr(tags[tag], "number", 0)) for tag in _STRIP_PLACES)
    return data[start : start + length]
