"""`--dpi`, `--fps` and `--bits 1`, which say what a file is to have, whatever its input had."""

from __future__ import annotations

from clvision.core.frame import Frame
from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.io.formats import TIFF, Format
from clvision.io.metadata import exif, ifd
from clvision.io.metadata.ifd import Field
from clvision.io.options import WriteOptions

_INCHES = 2


def with_timing(spec: Spec, format: Format, fps: float) -> Spec:
    tags = spec.tags
    # In an animation, pages that are given a rate repeat, as they do without one.
    repeats = tags.duration is None and tags.loops is None and format.extra != "video"
    loops = 0 if repeats else tags.loops
    return spec._replace(tags=tags._replace(duration=1000 / fps, loops=loops))


def with_resolution(spec: Spec, format: Format, options: WriteOptions) -> Spec:
    assert options.dpi
    # --dpi has said how to draw a page, which keeps its size on paper.
    if spec.tags.is_page and spec.grid.dpi:
        return spec
    dpi = options.dpi, options.dpi
    spec = spec._replace(grid=spec.grid._replace(dpi=dpi))
    if format is TIFF and spec.grid.scales:
        options.notice("TIFF has one place for both, so --dpi replaces the calibrated pixel size")
        return spec._replace(grid=spec.grid._replace(scales=None))
    if format.resolution:
        return spec
    if "exif" in format.keeps and not spec.tags.exif:
        fields = dict.fromkeys((exif.X_RESOLUTION, exif.Y_RESOLUTION), Field.rational(options.dpi))
        packed = exif.packed({**fields, exif.RESOLUTION_UNIT: Field.of(ifd.SHORT, _INCHES)})
        return spec._replace(tags=spec.tags._replace(exif=packed))
    if not ("exif" in format.keeps and exif.dpi(spec.tags.exif)):
        options.notice(f"{format.name} has no place for the resolution of --dpi")
    return spec


def in_one_bit(frame: Frame) -> Frame:
    """As one channel of 0 and 255, from a picture that is black and white already."""
    spec = frame.spec
    refusal = "--bits 1 needs a black and white image; end the steps with `threshold`"
    if spec.kind is Kind.INDEXED:
        raise ValueError(refusal)

    def read(box: Rect) -> NDArray:
        pixels = frame.read(box)
        if spec.alpha and (pixels[..., -1] != spec.opaque).any():
            raise ValueError("--bits 1 has no transparency; add the step `flatten`")
        shades = pixels[..., : spec.channels - spec.alpha]
        white = shades[..., :1] == spec.white
        if np.where(white, shades != spec.white, shades != 0).any():
            raise ValueError(refusal)
        return np.where(white, np.uint8(255), np.uint8(0))

    return frame.changed(spec.plane(U8)._replace(tags=spec.tags._replace(bilevel=True)), read)
