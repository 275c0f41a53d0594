"""Fits a description to a format: what that cannot hold is converted, or dropped with a notice."""

from __future__ import annotations

from collections.abc import Callable

from clvision.core import colour_spaces, icc
from clvision.core.description import Colour, Tags
from clvision.core.image import Spec
from clvision.core.text import printable
from clvision.io.formats import JPEG, TIFF, Format
from clvision.io.metadata import exif, xmp

Notice = Callable[[str], None]
_NAMES = {
    "exif": "the EXIF",
    "xmp": "the XMP",
    "iptc": "the IPTC",
    "comments": "the comment",
    "text": "the text",
}
_NOTHING = Tags()
# Programs write 72 or 96 when nobody has chosen, and shrinking lowers that.
_SCREEN_DPI = 96
_WAY_OUT = "end the steps with `color --to srgb`"


def fitted(spec: Spec, format: Format, notice: Notice) -> Spec:
    if spec.tags != _NOTHING:
        spec = spec._replace(tags=_tags(spec, format, notice))
    if spec.colour and not (colour_spaces.is_cmyk(spec) and "icc" in format.keeps):
        spec = spec._replace(colour=_colour(spec, spec.colour, format, notice))
    if spec.grid.dpi and not format.resolution:
        _tell_of_resolution(spec, format, notice)
    if spec.stack and spec.length("c") > 1 and not format.counts:
        notice(f"in {format.name} each channel is a frame; `colorize` makes one picture of them")
    if spec.grid.georeference and format is not TIFF:
        notice(f"{format.name} has no place for the georeferencing, which .tif keeps")
    if spec.nodata is not None and format is not TIFF:
        notice(f"{format.name} cannot mark {spec.nodata:g} as nodata, which .tif does")
    return spec


def _tell_of_resolution(spec: Spec, format: Format, notice: Notice) -> None:
    is_chosen = spec.grid.dpi and round(spec.grid.dpi[0]) > _SCREEN_DPI
    # An array of numbers is not printed.
    if is_chosen and not format.counts and not exif.dpi(spec.tags.exif):
        notice(f"the resolution is left out, as {format.name} has no field of its own for it")


def _name(colour: Colour | None) -> str:
    return printable(colour_spaces.name(colour) or "")[:80]


def _colour(spec: Spec, colour: Colour, format: Format, notice: Notice) -> Colour | None:
    keeps, is_grey = format.keeps, spec.channels <= 2 and not spec.palette
    held = Colour(
        colour.icc if "icc" in keeps else None,
        colour.png_chunks if "gamma" in keeps else (),
        (colour.cicp or colour_spaces.hdr(colour)) if "cicp" in keeps else None,
    )
    # What counts first must be held, or else be turned into a profile.
    is_said = held.cicp if colour.cicp else held.icc if colour.icc else held.png_chunks
    suits = not held.icc or icc.space(held.icc) == (icc.GREY if is_grey else icc.RGB)
    # Few viewers know PNG's code points yet, so a profile goes beside them.
    needs_profile = "gamma" in keeps and held.cicp and not held.icc
    if is_said and suits and not needs_profile:
        return held
    if colour_spaces.is_srgb(colour):
        return held._replace(icc=None)
    if "icc" not in keeps:
        notice(
            f"{format.name} has no colour profile ({_name(colour)}), so the colours will look "
            f"different; {_WAY_OUT}"
        )
        return None
    try:
        profile = colour_spaces.profile(colour, is_grey)
    except ValueError as error:
        if not held.cicp:
            notice(f"{error}, so it is left out")
        return held._replace(icc=None)
    if colour_spaces.hdr(colour) and not held.cicp:
        notice(
            f"{format.name} is not made for HDR, so {_name(colour)} is written as a profile, "
            f"which some viewers ignore; to be sure, {_WAY_OUT}"
        )
    return held._replace(icc=profile)


def _tags(spec: Spec, format: Format, notice: Notice) -> Tags:
    tags, lost = spec.tags, set(spec.tags.left_out)
    if unheld := [name for name in _NAMES if getattr(tags, name) and name not in format.keeps]:
        names = [_NAMES[name] for name in unheld]
        listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
        verb = "are" if len(names) > 1 else "is"
        notice(f"{format.name} has no place for {listed}, which {verb} left out")
        tags = tags._replace(**{name: getattr(_NOTHING, name) for name in unheld})
    if tags.duration is not None and format.frames and "timing" not in format.keeps:
        notice(f"{format.name} has no place for the frames' timing, which is left out")
    if tags.exif:
        tags = tags._replace(exif=exif.refreshed(tags.exif, spec))
    if tags.xmp:
        try:
            tags = _with_true_xmp(tags, spec, format, lost)
        except ValueError as error:
            notice(f"{error} and may no longer be true, so it is left out")
            tags = tags._replace(xmp=None, extended_xmp=None)
    for what in sorted(lost):
        notice(f"{what} cannot be carried over, and is left out")
    return tags


def _with_true_xmp(tags: Tags, spec: Spec, format: Format, lost: set[str]) -> Tags:
    assert tags.xmp
    packet, announced = xmp.refreshed(tags.xmp, spec)
    if announced:
        lost -= {what for what in lost if what.startswith("the appended")}
        lost |= announced
    if tags.extended_xmp and format is not JPEG:
        return tags._replace(xmp=xmp.joined(packet, tags.extended_xmp), extended_xmp=None)
    return tags._replace(xmp=packet)
