"""BMP, through Pillow."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial

from clvision.core.frame import Frame
from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import np
from clvision.core.metadata import with_metadata
from clvision.io.formats import bmp_header, pillow
from clvision.io.formats.reader import Stored, decoded_once
from clvision.io.formats.writer import FormatWriter, check_room_for
from clvision.io.metadata.resolution import to_per_metre
from clvision.io.options import ReadOptions
from clvision.io.palette import as_rgba
from clvision.io.storage.source import Source

# As dots a metre, it fits in the header's 31 bits.
_HIGHEST_DPI = 50_000_000


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    if masked := bmp_header.with_masks(data, options):
        yield Stored(masked)
        return
    image = pillow.opened(data, "Bmp", options)
    metadata = pillow.metadata(image)._replace(
        icc=bmp_header.profile(data), png_colour=bmp_header.calibration(data)
    )
    has_palette, alpha = image.mode == "P", image.has_transparency_data
    if has_palette and options.indexed:
        spec = Spec(image.width, image.height, 1, U8, kind=Kind.INDEXED)
        rgb = np.array(image.getpalette("RGB"), "uint8").reshape(-1, 3)
        metadata = metadata._replace(palette=as_rgba(rgb).tobytes())
    else:
        channels = 1 if image.mode in ("1", "L") and not alpha else 3 + alpha
        spec = Spec(image.width, image.height, channels, U8, alpha, from_palette=has_palette)
    frame = decoded_once(with_metadata(spec, metadata), partial(pillow.decoded, image, spec))
    yield Stored(frame, model="palette" if has_palette else None)


class Writer(FormatWriter):
    seeks = True

    def add(self, frame: Frame) -> None:
        check_room_for(frame.spec)
        self.file.write(bmp_header.with_profile(self._encoded(frame), frame.spec.colour))

    def _encoded(self, frame: Frame) -> bytes:
        spec, pixels = frame.spec, frame.pixels()
        if spec.channels == 4:
            # Pillow would write the alpha without the header that says what it is.
            import imagecodecs

            across = to_per_metre((spec.grid.dpi or (96,))[0])
            return bytes(imagecodecs.bmp_encode(np.ascontiguousarray(pixels), ppm=across))
        dpi = [min(each, _HIGHEST_DPI) for each in spec.grid.dpi or (0, 0)]
        if self.options.bits == 1:
            return pillow.encoded(pixels > 0, self.format, dpi=dpi)
        if not spec.palette:
            return pillow.encoded(pixels, self.format, dpi=dpi)
        entries = np.frombuffer(spec.palette, "uint8").reshape(-1, 4)
        pillow.paletted(pixels[..., 0], entries).save(file := io.BytesIO(), "BMP", dpi=dpi)
        return file.getvalue()
