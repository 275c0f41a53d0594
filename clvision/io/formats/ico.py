"""Windows icons, through Pillow. An icon is one picture in several sizes."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import cached_property

from PIL import IcoImagePlugin, Image

from clvision.core.frame import Frame
from clvision.core.image import U8, Spec
from clvision.core.lazy import np
from clvision.io.formats import png_read
from clvision.io.formats.png_chunks import SIGNATURE
from clvision.io.formats.reader import Stored, decoded_once
from clvision.io.formats.writer import FormatWriter, squeezed
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    data = source.rest()
    icon = IcoImagePlugin.IcoFile(io.BytesIO(data))
    best = max(icon.entry, key=lambda entry: (entry.square, entry.bpp))
    if len(icon.entry) > 1:
        options.notice(f"it has {len(icon.entry)} pictures, and only the largest is read")
    stored = data[best.offset : best.offset + best.size]
    if len(stored) < best.size:
        raise ValueError(CUT_SHORT)
    if stored.startswith(SIGNATURE):
        yield next(png_read.read(Source.of(stored), options))
        return
    # The bitmap's own header counts the rows of its mask too.
    width, rows = (int.from_bytes(stored[at : at + 4], "little") for at in (4, 8))
    if (width, rows // 2) != best.dim:
        raise ValueError("its picture does not have the size that its header states")
    spec, index = Spec(*best.dim, 4, U8, alpha=True), icon.entry.index(best)
    yield Stored(decoded_once(spec, lambda: np.asarray(icon.frame(index).convert("RGBA"))))


class Writer(FormatWriter):
    """Each frame is one of the icon's sizes."""

    seeks = True

    @cached_property
    def images(self) -> dict[tuple[int, int], Image.Image]:
        return {}

    def add(self, frame: Frame) -> None:
        size = frame.spec.width, frame.spec.height
        if size in self.images:
            raise ValueError("ICO holds one picture of each size; use .tif, or --split")
        # Windows takes a PNG in an icon only as RGBA.
        self.images[size] = Image.fromarray(squeezed(frame.pixels())).convert("RGBA")

    def close(self) -> None:
        largest, *others = (self.images[size] for size in sorted(self.images, reverse=True))
        if any(image.height > largest.height for image in others):
            raise ValueError("ICO needs each size to fit in the largest; use .tif, or --split")
        largest.save(self.file, "ICO", sizes=list(self.images), append_images=others)
