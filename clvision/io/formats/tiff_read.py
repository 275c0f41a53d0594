"""TIFF in. tifffile decodes strips and tiles; only those that a box touches are read."""

from __future__ import annotations

import io
import logging
import math
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any

import tifffile

from clvision.core.frame import Frame
from clvision.core.image import MAX_CHANNELS, U8, U16, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.samples import loaded_type, supported
from clvision.core.sizes import ceil_div
from clvision.io import machine
from clvision.io.formats import CAMERA_RAW, colours, tiff_ycbcr
from clvision.io.metadata import exif, ifd, tiff_stacks, tiff_tags
from clvision.io.options import ReadOptions
from clvision.io.storage.source import (
    CUT_SHORT,
    Source,
    Stored,
    check_memory,
    check_pixels,
    decoded_once,
)

_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_MASK, _CIE_LAB, _ICC_LAB = 4, 8, 9
_COLOUR_SAMPLES = {_MIN_IS_WHITE: 1, _MIN_IS_BLACK: 1, _PALETTE: 1, _MASK: 1, _CMYK: 4}
_COLOUR_SAMPLES |= dict.fromkeys((_RGB, _YCBCR, _CIE_LAB, _ICC_LAB), 3)
_MODELS = {_PALETTE: "palette", _CMYK: "CMYK", _CIE_LAB: "Lab", _ICC_LAB: "Lab"}
_PREMULTIPLIED, _STRAIGHT = 1, 2
_JPEG = (6, 7, 33007, 34892)
_THUMBNAIL_OR_MASK = 0b101
_PHOTOMETRIC, _DNG_VERSION = 262, 50706
_SENSOR_DATA = (32803, 34892)
_DECODING_TAGS = {
    *(256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 284, 317, 320),
    *(322, 323, 324, 325, 338, 339, 347, 529, 530, 532),
}

# What tifffile would print about a damaged file is checked for here, and raised.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class Bytes:
    """A file, or all that came down a pipe, read by place."""

    def __init__(self, source: Source) -> None:
        self.source = source
        in_memory = source.size is None or source.position > 0
        self.data = source.rest() if in_memory else None
        self.size = source.size or 0 if self.data is None else len(self.data)

    def at(self, offset: int, count: int) -> NDArray:
        if offset + count > self.size:
            raise ValueError(CUT_SHORT)
        if self.data is None:
            return self.source.at(offset, count)
        return np.frombuffer(self.data, "uint8", count, offset)

    def directories(self) -> ifd.Reader:
        return ifd.Reader(lambda offset, count: self.at(offset, count).tobytes())


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = Bytes(source)
    if data.data is None:
        source.file.seek(0)
    handle = source.file if data.data is None else io.BytesIO(data.data)
    # Microscopes' dialects stay off: every page is taken as its own tags describe it.
    file = tifffile.TiffFile(handle, name="image", is_lsm=False, is_ndpi=False, is_scanimage=False)
    count = len(file.pages)
    if not count:
        raise ValueError(CUT_SHORT)
    directories = data.directories()
    if directories.number(directories.link(file.pages[count - 1].offset), directories.word):
        raise ValueError(f"{CUT_SHORT} or damaged after page {count}")
    first = file.pages.first
    _check_not_raw(file)
    thumbnail_first = count > 1 and first.is_reduced and not all(p.is_reduced for p in file.pages)
    stack = tiff_stacks.described(file, options)
    for index, (tags, mask) in enumerate(_pictures(file, source, thumbnail_first)):
        with source.lock:
            _check_tags(tags, data, options)
            page, directories = Page(tags, data, options), data.directories()
            spec = tiff_tags.with_tags(page.spec, tags, directories, stack)
            spec = spec._replace(stack=spec.stack and spec.stack.at(index))
            if directories.is_damaged and tags.tags.get(ifd.EXIF) is not None:
                options.notice("some of its EXIF tags are damaged, and are left out")
            if page.photometric in (_CMYK, _CIE_LAB, _ICC_LAB):
                spec = spec._replace(colour=colours.CONVERTED)
            frame = page.frame(spec)
            if mask is not None:
                frame = _masked(frame, Page(mask, data, options), options)
        turn, lossy = exif.orientation(spec.tags.exif, spec.tags.xmp), tags.compression in _JPEG
        yield Stored(frame, turn, lossy, _MODELS.get(page.photometric), page.profile)
        # ImageJ describes only the first picture of a stack beyond 4 GB; the rest follow it.
        for number in range(1, stack.images if count == 1 and page.is_plain else 0):
            spec = spec._replace(stack=spec.stack and spec.stack.at(number))
            yield Stored(Page(tags, data, options, number * tags.nbytes).frame(spec))
    if stack.images > count > 1:
        raise ValueError(f"it has {count} of its {stack.images} pages")


def _pictures(file: Any, source: Source, thumbnail_first: bool) -> Iterator[tuple[Any, Any]]:
    """Each page that is a frame, and the mask of the same size that follows it, if any."""
    picture = mask = None
    for index in range(len(file.pages)):
        with source.lock:
            page = file.pages[index]
        if not ((index or thumbnail_first) and page.subfiletype & _THUMBNAIL_OR_MASK):
            if picture is not None:
                yield picture, mask
            picture, mask = page, None
        elif picture is not None and page.is_mask and page.shaped[2:4] == picture.shaped[2:4]:
            mask = page
    if picture is not None:
        yield picture, mask


def _masked(frame: Frame, page: Page, options: ReadOptions) -> Frame:
    """With the mask as its alpha."""
    spec, mask = frame.spec, page.frame(page.spec)
    if spec.alpha or spec.channels not in (1, 3) or spec.kind.is_classes:
        options.notice("its mask is left out, since this image cannot have it as alpha")
        return frame

    # GDAL marks valid pixels by 1, or by 255.
    def read(box: Rect) -> NDArray:
        alpha = np.where(mask.read(box)[..., :1], spec.opaque, 0).astype(spec.type.dtype)
        return np.concatenate([frame.read(box), alpha], axis=2)

    return frame.changed(spec._replace(channels=spec.channels + 1, alpha=True), read)


def _check_not_raw(file: Any) -> None:
    """Most raw formats are TIFFs whose first page is a small preview."""
    first = file.pages.first
    inner = list(first.pages or ())
    if _DNG_VERSION in first.tags or any(p.photometric in _SENSOR_DATA for p in (first, *inner)):
        raise ValueError(CAMERA_RAW)
    if first.is_reduced and any(page.size > first.size for page in inner):
        raise ValueError("its page is only a preview, of a picture in a sub-directory")


def _check_tags(tags: Any, data: Bytes, options: ReadOptions) -> None:
    """tifffile passes over a tag that lies beyond the file's end, and then uses its default."""
    for tag in data.directories().beyond_end(tags.offset, data.size):
        if tag in _DECODING_TAGS:
            raise ValueError(f"{CUT_SHORT}: its tag {tifffile.TIFF.TAGS.get(tag)} is missing")
        options.notice(f"tag {tifffile.TIFF.TAGS.get(tag, tag)} is cut short, and is left out")


class Page:
    def __init__(self, tags: Any, data: Bytes, options: ReadOptions, shift: int = 0) -> None:
        self.tags, self.data, self.options = tags, data, options
        self.offsets = [offset + shift for offset in tags.dataoffsets]
        self.planes, depth, height, width, _ = tags.shaped
        check_pixels(width, height, options.max_pixels)
        if tags.dtype is None or depth > 1 or not isinstance(tags.bitspersample, int):
            raise ValueError("its kind of samples is not supported")
        ends = (
            offset + count for offset, count in zip(self.offsets, tags.databytecounts, strict=True)
        )
        if len(self.offsets) < math.prod(tags.chunked) or max(ends) > data.size:
            raise ValueError(CUT_SHORT)
        self.stored = np.dtype(tags.dtype).newbyteorder(tags.parent.byteorder)
        self.is_plain = (
            tags.is_final and self.planes == 1 and tags.bitspersample == 8 * self.stored.itemsize
        )
        self.extra = (*tags.extrasamples, 0)[0]
        self.photometric = self._photometric()
        self.palette = self._palette()
        self.spec = self._spec(width, height)
        self.profile = self._profile()
        self._decode = tags.decode
        self._lock = threading.Lock()
        self._kept: dict[int, tuple[NDArray | None, Any]] = {}

    def _photometric(self) -> Any:
        tags = self.tags
        if _PHOTOMETRIC in tags.tags or tags.bitspersample == 1 or tags.compression == 6:
            is_decoded = tags.photometric == _YCBCR and tags.compression in _JPEG
            return _RGB if is_decoded else tags.photometric
        is_colour = tags.samplesperpixel >= 3
        meaning = "RGB" if is_colour else "grey, with 0 as black"
        self.options.notice(f"it has no PhotometricInterpretation, and is taken as {meaning}")
        return _RGB if is_colour else _MIN_IS_BLACK

    def _profile(self) -> bytes | None:
        """The one that reading applies."""
        if self.photometric not in (_CMYK, _CIE_LAB, _ICC_LAB):
            return None
        own = self.tags.tags.valueof(tiff_tags.ICC)
        own = own if isinstance(own, bytes) else None
        if self.photometric == _CMYK:
            return colours.press_profile(own, self.options.notice)
        self.options.notice("Lab is converted to sRGB")
        return own

    def _palette(self) -> NDArray | None:
        if self.photometric != _PALETTE:
            return None
        entries = np.array(self.tags.colormap, "uint16").T
        # Some writers store 8-bit entries as they are, and some shifted instead of scaled.
        if entries.max() <= U8.highest:
            return entries.astype("uint8")
        shifted = not (entries & 0xFF).any()
        return (
            (entries >> 8).astype("uint8") if shifted else colours.rescaled(entries, 65535, "uint8")
        )

    def _spec(self, width: int, height: int) -> Spec:
        tags, samples, bits = self.tags, self.tags.samplesperpixel, self.tags.bitspersample
        colour = _COLOUR_SAMPLES
        if colour.get(self.photometric, 99) > samples:
            name = getattr(self.photometric, "name", self.photometric)
            raise ValueError(f"its colour space, {name}, is not supported")
        alpha = (
            self.extra in (_PREMULTIPLIED, _STRAIGHT) and samples == colour[self.photometric] + 1
        )
        if self.palette is not None:
            if self.options.indexed and samples == 1 and bits <= 16:
                entries = np.pad(self.palette, ((0, 0), (0, 1)), constant_values=255)
                type = U8 if bits <= 8 else U16
                return Spec(width, height, 1, type, kind=Kind.INDEXED, palette=entries.tobytes())
            return Spec(width, height, samples + 2, U8, alpha, from_palette=samples == 1)
        channels = samples - (self.photometric == _CMYK)
        if channels > MAX_CHANNELS:
            raise ValueError(f"it has {channels} channels, and at most 4 are supported")
        try:
            type = loaded_type(np.dtype(tags.dtype))
        except ValueError as error:
            raise ValueError(f"it {error}") from None
        if self.photometric in (_CIE_LAB, _ICC_LAB) and tags.dtype.kind == "i" and bits <= 16:
            type = U8 if bits == 8 else U16
        kind, maximum = tiff_tags.own_marks(tags)
        if 8 < bits < 16 and not type.is_signed:
            maximum = 2**bits - 1
        return Spec(width, height, channels, type, alpha, kind, maximum)

    def frame(self, spec: Spec) -> Frame:
        if tiff_ycbcr.needs_libtiff(self.tags, self.data.at):
            whole = partial(self.data.at, 0, self.data.size)
            return decoded_once(spec, lambda: tiff_ycbcr.by_libtiff(self.tags, whole()))
        if self.is_plain:
            return Frame.by_rows(spec, self._plain_rows)
        return Frame(spec, self._read, reads_boxes=self.tags.is_tiled)

    def _plain_rows(self, top: int, bottom: int) -> NDArray:
        width, samples = self.spec.width, self.tags.samplesperpixel
        row = width * samples * self.stored.itemsize
        data = self.data.at(self.offsets[0] + top * row, (bottom - top) * row)
        return self._converted(data.view(self.stored).reshape(-1, width, samples))

    def _read(self, box: Rect) -> NDArray:
        with self._lock:
            return self._converted(self._decoded(box))

    def _decoded(self, box: Rect) -> NDArray:
        tags, height = self.tags, self.spec.height
        tall = tags.tilelength or min(tags.rowsperstrip or height, height)
        wide = tags.tilewidth or self.spec.width
        across, down = ceil_div(self.spec.width, wide), ceil_div(height, tall)
        shape = box.height, box.width, tags.samplesperpixel
        check_memory(max(math.prod(shape), tall * tags.tilewidth) * self.stored.itemsize)
        result = np.empty(shape, tags.dtype)
        wanted = [
            (plane * down + row) * across + column
            for row in range(box.top // tall, ceil_div(box.bottom, tall))
            for plane in range(self.planes)
            for column in range(box.left // wide, ceil_div(box.right, wide))
        ]
        kept, self._kept = self._kept, {}

        def place(index: int) -> None:
            segment, (plane, _, y, x, _) = decoded = kept.get(index) or self._segment(index)
            if y + tall > box.bottom - min(tall, box.height) and box.bottom < height:
                self._kept[index] = decoded  # the next band begins near here
            overlap = box.intersection(Rect(x, y, wide, tall))
            area = result[overlap.moved(-box.left, -box.top).slices]
            area = area[..., plane : plane + 1] if self.planes > 1 else area
            area[:] = tags.nodata if segment is None else segment[0][overlap.moved(-x, -y).slices]

        # Threads are worth their start only for a good deal of work each.
        groups = [wanted[at::64] for at in range(64)] if result.nbytes > 1 << 20 else [wanted]
        threads = self.options.threads if len(groups) > 1 else 1
        for _ in machine.in_order(lambda group: [*map(place, group)], groups, threads):
            pass
        return result

    def _segment(self, index: int) -> tuple[NDArray | None, Any]:
        tags, offset, count = self.tags, self.offsets[index], self.tags.databytecounts[index]
        if bool(offset) != bool(count):
            raise ValueError("a part of it is missing")
        # Maps leave out empty tiles, and mark them so.
        data = self.data.at(offset, count).tobytes() if count else None
        if data and tags.compression == 7 and b"\xff\xd9" not in data[-64:]:
            raise ValueError("a part of it is cut short")
        segment, place, _ = self._decode(
            data, index, jpegtables=tags.jpegtables, jpegheader=tags.jpegheader
        )
        return segment, place

    def _converted(self, samples: NDArray) -> NDArray:
        spec, bits = self.spec, self.tags.bitspersample
        if self.palette is not None:
            indices = samples.astype("uint8") if samples.dtype == bool else samples
            if spec.kind is Kind.INDEXED:
                return indices
            rest = colours.rescaled(indices[..., 1:], 2**bits - 1, "uint8")
            samples = np.concatenate([self.palette[indices[..., 0]], rest], axis=2)
        elif self.photometric in (_CIE_LAB, _ICC_LAB) and samples.dtype.kind == "i":
            samples = samples.astype(spec.type.dtype)
        elif 1 < bits < 8:
            samples = colours.rescaled(samples, 2**bits - 1, "uint8")
        else:
            samples = supported(samples, self.options.notice)
        if self.photometric == _MIN_IS_WHITE:
            white = -1 if spec.type.is_signed and not spec.type.is_float else spec.white
            samples = np.concatenate([white - samples[..., :1], samples[..., 1:]], axis=2)
        elif self.photometric == _CMYK:
            samples = colours.from_cmyk(samples, profile=self.profile)
        elif self.photometric in (_CIE_LAB, _ICC_LAB):
            samples = colours.from_lab(samples, self.photometric == _CIE_LAB, self.profile)
        elif self.photometric == _YCBCR:
            samples = colours.from_ycbcr(samples, *tiff_ycbcr.coding(self.tags))
        if spec.alpha and self.extra == _PREMULTIPLIED:
            samples = colours.unpremultiplied(samples, spec.opaque)
        return samples
