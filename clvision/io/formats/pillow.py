"""What the formats share that Pillow decodes and encodes."""

from __future__ import annotations

import importlib
import io
import threading
from typing import Any

from PIL import Image

from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata
from clvision.io.formats import Format
from clvision.io.formats.reader import check_pixels
from clvision.io.formats.writer import squeezed
from clvision.io.metadata import exif
from clvision.io.metadata.resolution import INCH, from_per_metre
from clvision.io.options import ReadOptions

_lifting = threading.Lock()


class Unguarded:
    """Lifts Pillow's limit on pixels, which is global; --max-pixels takes its place."""

    users = 0
    limit: int | None = None

    def __enter__(self) -> None:
        with _lifting:
            if not Unguarded.users:
                Unguarded.limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            Unguarded.users += 1

    def __exit__(self, *exception: object) -> None:
        with _lifting:
            Unguarded.users -= 1
            if not Unguarded.users:
                Image.MAX_IMAGE_PIXELS = Unguarded.limit


def opened(data: bytes, plugin: str, options: ReadOptions) -> Any:
    opener = getattr(importlib.import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    with Unguarded():
        image = opener(io.BytesIO(data))
    check_pixels(image.width, image.height, options.max_pixels)
    return image


def metadata(image: Any) -> Metadata:
    info = image.info
    found = (info.get("exif") or b"").removeprefix(exif.PREFIX) or None
    dpi = from_per_metre(*(round(n / INCH) for n in info.get("dpi") or (0, 0)))
    return Metadata(
        icc=info.get("icc_profile") or None,
        exif=found,
        xmp=info.get("xmp") or None,
        dpi=dpi or exif.dpi(found),
        loops=info.get("loop"),
        bilevel=image.mode == "1",
    )


def decoded(image: Any, spec: Spec) -> NDArray:
    mode = "P" if spec.kind is Kind.INDEXED else ("L", "LA", "RGB", "RGBA")[spec.channels - 1]
    with Unguarded():
        return np.asarray(image if image.mode == mode else image.convert(mode))


def encoded(pixels: NDArray, format: Format, **settings: Any) -> bytes:
    import imageio.v3 as imageio

    arrays, extension = [squeezed(pixels)], "." + format.extensions[0]
    data: bytes = imageio.imwrite(
        "<bytes>", arrays, plugin="pillow", extension=extension, is_batch=True, **settings
    )
    return data


def paletted(indices: NDArray, entries: NDArray) -> Any:
    """`entries` are RGBA, of which Pillow's image gets the colours."""
    image = Image.fromarray(indices.astype("uint8"))
    image.putpalette(entries[:, :3].tobytes())
    return image
