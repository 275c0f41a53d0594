"""HEIC in, through libheif, which crops and turns each picture as its file says."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pillow_heif

from clvision.core import colour_spaces
from clvision.core.image import U8, U16, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.io.formats import colours
from clvision.io.formats.reader import Stored, decoded_once, stated_maximum
from clvision.io.metadata import exif
from clvision.io.options import ReadOptions
from clvision.io.storage.source import Source


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    file = pillow_heif.open_heif(source.rest(), convert_hdr_to_8bit=False, hdr_to_16bit=False)
    if not len(file):
        return
    image = file[file.primary_index]
    if len(file) > 1:
        options.notice(f"it has {len(file)} pictures, and only the primary one is read")
    if file.mimetype.endswith("sequence"):
        options.notice("it is a sequence, and only its cover picture is read")
    if not options.orient:
        options.notice("a HEIC picture is always turned upright, also with --no-orient")
    bands, bits = image.mode.partition(";")[0], image.info["bit_depth"]
    width, height = image.size
    spec = Spec(width, height, len(bands), U16 if bits > 8 else U8, image.has_alpha)
    spec = with_metadata(spec._replace(maximum=stated_maximum(bits)), _metadata(image.info))
    # EXIF only repeats the turn that libheif has made.
    spec = spec._replace(tags=exif.upright(spec.tags))
    yield Stored(decoded_once(spec, partial(_decode, image, spec)), lossy=True)


def _metadata(info: dict[str, Any]) -> Metadata:
    found = (info.get("exif") or b"").removeprefix(exif.PREFIX) or None
    icc = info.get("icc_profile") or None
    cicp = None
    if not icc and (nclx := info.get("nclx_profile")):
        cicp = colour_spaces.of_code_points(
            nclx["color_primaries"], nclx["transfer_characteristics"]
        )
    left_out = {"the depth map"} if info.get("depth_images") else set()
    for kind in info.get("aux", ()):
        left_out.add("the gain map" if "gainmap" in kind else "an auxiliary picture")
    if info.get("content_light_level") or info.get("mastering_display_colour_volume"):
        left_out.add(colour_spaces.LIGHT_LEVELS)
    return Metadata(
        icc=icc,
        cicp=cicp,
        exif=found,
        xmp=info.get("xmp") or None,
        dpi=exif.dpi(found),
        full_chroma=info.get("chroma") == 444,
        left_out=tuple(sorted(left_out)),
    )


def _decode(image: Any, spec: Spec) -> NDArray:
    pixels = np.asarray(image)
    if pixels.shape[:2] != (spec.height, spec.width):
        raise ValueError("its picture does not have the size that its header states")
    return colours.unpremultiplied(pixels, spec.white) if image.premultiplied_alpha else pixels
