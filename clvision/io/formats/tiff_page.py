"""The pixels of a TIFF's page. tifffile decodes only the strips and tiles that a box touches."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import imagecodecs

from clvision.core.frame import Frame
from clvision.core.image import BY_DTYPE, MAX_CHANNELS, U8, U16, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.io import machine
from clvision.io.formats import colours, tiff_ycbcr
from clvision.io.formats.reader import (
    check_pixels,
    decoded_once,
    loaded_samples,
    loaded_type,
    stated_maximum,
)
from clvision.io.formats.tiff_layout import File
from clvision.io.metadata import geotiff, tiff_tags
from clvision.io.metadata.tiff_tags import Described
from clvision.io.options import ReadOptions
from clvision.io.palette import as_rgba
from clvision.io.storage.source import CUT_SHORT, check_memory

_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_MASK, _CIE_LAB, _ICC_LAB = 4, 8, 9
_COLOUR_SAMPLES = {_MIN_IS_WHITE: 1, _MIN_IS_BLACK: 1, _PALETTE: 1, _MASK: 1, _CMYK: 4}
_COLOUR_SAMPLES |= dict.fromkeys((_RGB, _YCBCR, _CIE_LAB, _ICC_LAB), 3)
_MODELS = {_PALETTE: "palette", _CMYK: "CMYK", _CIE_LAB: "Lab", _ICC_LAB: "Lab"}
_PREMULTIPLIED, _STRAIGHT = 1, 2
_JPEG = (6, 7, 33007, 34892)
_APERIO_YCBCR, _LERC = 33003, 34887
# In a JPEG 2000 codestream, the place of the second component's subsampling across.
_CHROMA_STEP = 46
_PLAIN = Described()
_PHOTOMETRIC = 262


class Page:
    def __init__(
        self,
        tags: Any,
        data: File,
        options: ReadOptions,
        shift: int = 0,
        described: Described = _PLAIN,
    ) -> None:
        self.described = described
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
        self.bands = tags.samplesperpixel - (self.photometric == _CMYK)
        self.spec = self._spec(width, height)
        self._latest: tuple[Rect, NDArray] | None = None
        self.profile = self._profile()
        self.model, self.lossy = _MODELS.get(self.photometric), tags.compression in _JPEG
        self._decode, self._missing = tags.decode, self._missing_value()
        self._lock = threading.Lock()
        self._kept: dict[int, tuple[NDArray | None, Any]] = {}

    @property
    def is_converted(self) -> bool:
        """Whether reading turns its colours into sRGB."""
        return self.photometric in (_CMYK, _CIE_LAB, _ICC_LAB)

    def _photometric(self) -> Any:
        tags = self.tags
        # A microscope's palette only says how to show intensities.
        has_lut = tags.photometric in (_MIN_IS_WHITE, _PALETTE) and tags.bitspersample >= 8
        if (
            has_lut
            and self.described.stack
            and not (self.options.indexed or tiff_tags.has_own_palette(tags))
        ):
            return _MIN_IS_BLACK
        # The decoder itself converts only if the chroma is subsampled.
        if tags.compression == _APERIO_YCBCR and tags.samplesperpixel == 3:
            return _YCBCR if self.data.at(self.offsets[0] + _CHROMA_STEP, 1)[0] == 1 else _RGB
        if _PHOTOMETRIC in tags.tags or tags.bitspersample == 1 or tags.compression == 6:
            is_decoded = tags.photometric == _YCBCR and tags.compression in _JPEG
            return _RGB if is_decoded else tags.photometric
        is_colour = tags.samplesperpixel >= 3
        meaning = "RGB" if is_colour else "grey, with 0 as black"
        self.options.notice(f"it has no PhotometricInterpretation, and is taken as {meaning}")
        return _RGB if is_colour else _MIN_IS_BLACK

    def _missing_value(self) -> NDArray:
        """Of pixels that the file does not store."""
        mark, dtype = geotiff.nodata(self.tags) or 0, self.tags.dtype
        with np.errstate(all="ignore"):
            value = np.array(mark).astype(dtype)
        return value if dtype.kind == "f" or value == mark else np.zeros((), dtype)

    def _profile(self) -> bytes | None:
        """The one that reading applies."""
        if not self.is_converted:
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
        colour_samples = _COLOUR_SAMPLES.get(self.photometric)
        if not colour_samples or colour_samples > samples:
            name = getattr(self.photometric, "name", self.photometric)
            raise ValueError(f"its colour space, {name}, is not supported")
        alpha = self.extra in (_PREMULTIPLIED, _STRAIGHT) and samples == colour_samples + 1
        if self.palette is not None:
            if self.options.indexed and samples == 1 and bits <= 16:
                entries = as_rgba(self.palette)
                type = U8 if bits <= 8 else U16
                return Spec(width, height, 1, type, kind=Kind.INDEXED, palette=entries.tobytes())
            return Spec(width, height, samples + 2, U8, alpha, from_palette=samples == 1)
        channels = self.bands if self.bands <= MAX_CHANNELS else 1
        if channels < self.bands and self.photometric not in (_MIN_IS_BLACK, _RGB):
            raise ValueError(f"it has {self.bands} channels, and so must be grey or RGB")
        type = loaded_type(np.dtype(tags.dtype))
        if self.photometric in (_CIE_LAB, _ICC_LAB) and tags.dtype.kind == "i" and bits <= 16:
            type = U8 if bits == 8 else U16
        kind, maximum = tiff_tags.own_marks(tags)
        if not type.is_signed:
            maximum = stated_maximum(bits) or maximum
        if (values := self.described.values) is not None:
            return Spec(
                width,
                height,
                1,
                BY_DTYPE[values.dtype.name],
                white_is_unknown=values.dtype.kind == "f",
            )
        return Spec(width, height, channels, type, alpha, kind, maximum)

    def frames(self, spec: Spec) -> list[Frame]:
        """One, or with more than four bands, one a band."""
        if self.bands <= MAX_CHANNELS:
            return [self.frame(spec)]
        assert spec.stack
        stack = spec.stack.with_fastest("c").changed("c", length=self.bands)
        return [
            Frame(
                spec._replace(stack=stack.changed("c", position=band)),
                partial(self._read_band, band),
                reads_boxes=self.tags.is_tiled,
            )
            for band in range(self.bands)
        ]

    def _read_band(self, band: int, box: Rect) -> NDArray:
        with self._lock:
            if self.planes > 1:
                return self._converted(self._decoded(box, [band]))
            # Interleaved bands are decoded together, and asked for one after another.
            if not (self._latest and self._latest[0] == box):
                self._latest = box, self._converted(self._decoded(box, [0]))
            return np.ascontiguousarray(self._latest[1][..., band : band + 1])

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
            return self._converted(self._decoded(box, range(self.planes)))

    def _decoded(self, box: Rect, planes: Sequence[int]) -> NDArray:
        tags, height = self.tags, self.spec.height
        tall = tags.tilelength or min(tags.rowsperstrip or height, height)
        wide = tags.tilewidth or self.spec.width
        across, down = ceil_div(self.spec.width, wide), ceil_div(height, tall)
        shape = box.height, box.width, len(planes) if self.planes > 1 else tags.samplesperpixel
        check_memory(max(math.prod(shape), tall * tags.tilewidth) * self.stored.itemsize)
        result = np.empty(shape, tags.dtype)
        wanted = [
            (plane * down + row) * across + column
            for row in range(box.top // tall, ceil_div(box.bottom, tall))
            for plane in planes
            for column in range(box.left // wide, ceil_div(box.right, wide))
        ]
        kept, self._kept = self._kept, {}

        def place(index: int) -> None:
            segment, (plane, _, y, x, _) = decoded = kept.get(index) or self._segment(index)
            if y + tall > box.bottom - min(tall, box.height) and box.bottom < height:
                self._kept[index] = decoded  # the next band begins near here
            overlap = box.intersection(Rect(x, y, wide, tall))
            area = result[overlap.moved(-box.left, -box.top).slices]
            area = area[..., plane : plane + 1] if len(planes) > 1 else area
            area[:] = self._missing if segment is None else segment[0][overlap.moved(-x, -y).slices]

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
        if data and tags.compression == _LERC and tags.predictor == 1:
            _, place, shape = self._decode(None, index)
            return self._lerc(data, shape), place
        segment, place, _ = self._decode(
            data, index, jpegtables=tags.jpegtables, jpegheader=tags.jpegheader
        )
        return segment, place

    def _lerc(self, data: bytes, shape: tuple[int, ...]) -> NDArray:
        """LERC keeps NaN, or an alpha that is all or nothing, in a mask, which tifffile drops."""
        values, valid = imagecodecs.lerc_decode(data, masks=True)
        if valid is None:
            valid = np.ones(shape[:3], bool)
        elif valid.ndim == 3:  # bands whose holes differ lie one after another
            values, valid = np.moveaxis(values, 0, 2), np.moveaxis(valid, 0, 2)
        values, valid = (each.reshape(*shape[:3], -1) for each in (values, valid))
        hole = np.nan if self.stored.kind == "f" else self._missing
        samples = np.where(valid, values.view(self.stored), hole)
        if self.extra == _STRAIGHT and samples.shape[3] == shape[3] - 1:
            samples = np.concatenate([samples, valid * np.uint8(U8.highest)], axis=3)
        return samples.reshape(shape)

    def _converted(self, samples: NDArray) -> NDArray:
        spec, bits = self.spec, self.tags.bitspersample
        if self.described.values is not None:
            return np.asarray(self.described.values[samples])
        if self.palette is not None:
            indices = samples.astype("uint8") if samples.dtype == bool else samples
            if spec.kind is Kind.INDEXED:
                return indices
            rest = colours.rescaled(indices[..., 1:], 2**bits - 1, "uint8")
            samples = np.concatenate([self.palette[indices[..., 0]], rest], axis=2)
        elif self.photometric in (_CIE_LAB, _ICC_LAB) and samples.dtype.kind == "i":
            samples = samples.astype(spec.type.dtype)
        elif 1 < bits < 8 and not self.described.keeps_values:
            samples = colours.rescaled(samples, 2**bits - 1, "uint8")
        else:
            samples = loaded_samples(samples, self.options)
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
