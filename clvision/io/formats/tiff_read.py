"""TIFF in: each of its pictures, with its tags and its mask."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import Any

import tifffile

from clvision.core.frame import Frame
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.io.formats import colours, tiff_layout
from clvision.io.formats.reader import (
    Stored,
    chosen_level,
)
from clvision.io.formats.tiff_layout import File, Picture
from clvision.io.formats.tiff_page import Page
from clvision.io.formats.unread import CAMERA_RAW
from clvision.io.metadata import exif, geotiff, ifd, tiff_tags
from clvision.io.options import ReadOptions
from clvision.io.storage.source import CUT_SHORT, Source

_DNG_VERSION = 50706
_SENSOR_DATA = (32803, 34892)
_DECODING_TAGS = {
    *(256, 257, 258, 259, 262, 266, 273, 277, 278, 279, 284, 317, 320),
    *(322, 323, 324, 325, 338, 339, 347, 529, 530, 532),
}

# What tifffile would print about a damaged file is checked for here, and raised.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    file = File(source)
    _check_not_raw(file.tiff)
    for picture in tiff_layout.pictures(file, options):
        with picture.file.source.lock:
            page, spec = _described(picture, options)
            frames = page.frames(spec)
            if picture.mask is not None and options.level:
                options.notice("its mask is left out, since it is that of level 0")
            elif picture.mask is not None:
                mask = Page(picture.mask, picture.file, options)
                frames = [_masked(frame, mask, options) for frame in frames]
        turn = exif.orientation(spec.tags.exif, spec.tags.xmp)
        for frame in frames:
            yield Stored(frame, turn, page.lossy, page.model, page.profile)


def _described(picture: Picture, options: ReadOptions) -> tuple[Page, Spec]:
    """The page of the level that is asked for. Only that of level 0 has all the tags."""
    file, levels, described, _, shift = picture
    full, tags = levels[0], levels[chosen_level(len(levels), options)]
    _check_tags(tags, file, options)
    described = described._replace(keeps_values=geotiff.keeps_values(full))
    page, directories = Page(tags, file, options, shift, described), file.directories()
    spec = page.spec.sized(full.imagewidth, full.imagelength)
    spec = tiff_tags.with_tags(spec, full, directories, described, page.bands)
    if directories.is_damaged and full.tags.get(ifd.EXIF) is not None:
        options.notice("some of its EXIF tags are damaged, and are left out")
    if geotiff.is_map(full) and not (described.keeps_values or spec.palette):
        if 1 < full.bitspersample < 8 and page.palette is None:
            options.notice(f"its {full.bitspersample}-bit values are scaled to the range of u8")
        if geotiff.nodata(full) is not None and options.nodata is None:
            hint = "; --indexed keeps it" if page.palette is not None else ""
            options.notice(f"its nodata is left out, since reading changes its values{hint}")
    if page.is_converted:
        spec = spec._replace(colour=colours.CONVERTED)
    if len(levels) > 1:
        spec = spec._replace(tags=spec.tags._replace(levels=len(levels) - options.level))
    return page, spec.resized(page.spec.width, page.spec.height) if options.level else spec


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


def _check_tags(tags: Any, data: File, options: ReadOptions) -> None:
    """tifffile passes over a tag that lies beyond the file's end, and then uses its default."""
    for tag in data.directories().beyond_end(tags.offset, data.size):
        if tag in _DECODING_TAGS:
            raise ValueError(f"{CUT_SHORT}: its tag {tifffile.TIFF.TAGS.get(tag)} is missing")
        options.notice(f"tag {tifffile.TIFF.TAGS.get(tag, tag)} is cut short, and is left out")
