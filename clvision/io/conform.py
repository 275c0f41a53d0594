"""Fits a frame to what a format holds: with a notice where that costs something, else refused."""

from __future__ import annotations

from collections.abc import Callable

from clvision.core import colour_spaces
from clvision.core.frame import Frame
from clvision.core.image import U8, U16, U32, Kind, PixelType, Spec
from clvision.core.lazy import NDArray, np
from clvision.io import overrides
from clvision.io.conform_metadata import fitted
from clvision.io.formats import GIF, PBM, PDF, PNG, Format, colours
from clvision.io.metadata import stripping
from clvision.io.options import WriteOptions
from clvision.io.palette import as_indices


def conformed(frame: Frame, format: Format, options: WriteOptions) -> Frame:
    spec = frame.spec
    if max(spec.width, spec.height) > format.most_side:
        raise ValueError(
            f"{format.name} holds at most {format.most_side} pixels a side, and this is "
            f"{spec.width}x{spec.height}; use .png or .tif"
        )
    if spec.kind.is_classes and (format.lossy or (options.quality and format.setting == "quality")):
        options.notice(f"{format.name} is lossy, so these classes will not come back as they are")
    if options.bits == 1 and format.one_bit:
        frame = overrides.in_one_bit(frame)
    elif options.bits == 1:
        options.notice(f"{format.name} cannot store one bit a pixel, so --bits 1 has no effect")
    if options.fps:
        frame = frame.changed(overrides.with_timing(frame.spec, format, options.fps))
    # The writers of GIF and PNG see to their own palettes, which have alpha.
    if spec.quantized and format.palette and format not in (GIF, PNG) and options.bits != 1:
        frame = as_indices(frame, holds_alpha=False)
    frame = _with_palette(frame, format, options)
    frame = _with_channels(_with_type(frame, format, options), format, options)
    spec = frame.spec
    if options.strip:
        # The resolution of a page is its size.
        is_paged = format is PDF or spec.tags.is_page
        keep = (*options.keep, "dpi") if is_paged else options.keep
        spec = stripping.stripped(spec, options._replace(keep=keep), format.keeps)
    if options.dpi:
        spec = overrides.with_resolution(spec, format, options)
    return frame.changed(fitted(spec, format, options.notice))


def _mapped(frame: Frame, spec: Spec, convert: Callable[[NDArray], NDArray]) -> Frame:
    return frame.changed(spec, lambda box: convert(frame.read(box)))


def _with_palette(frame: Frame, format: Format, options: WriteOptions) -> Frame:
    spec, palette = frame.spec, frame.spec.palette
    if palette is None:
        return frame
    indexed = (spec.kind, spec.channels) == (Kind.INDEXED, 1) and spec.type in (U8, U16)
    if indexed and format.palette and (spec.type == U8 or format.counts):
        # Arithmetic may have made indices that the palette lacks.
        is_complete = frame.band_height >= spec.height
        entries = int(frame.pixels().max()) + 1 if is_complete else 256
        palette += b"\0\0\0\xff" * (entries - len(palette) // 4)
    else:
        palette = None
        if indexed and not format.counts:
            size = "16-bit " if format.palette else ""
            options.notice(
                f"{format.name} has no {size}palette, so the indices are written as greys"
            )
    return frame.changed(spec._replace(palette=palette))


def _with_type(frame: Frame, format: Format, options: WriteOptions) -> Frame:
    spec = frame.spec
    if spec.type == U32 and U32 not in format.types and U16 in format.types:
        return _mapped(frame, spec.retyped(U16), lambda pixels: _narrowed(pixels, format))
    if spec.type == U16 and U8 in format.types and format is not PBM:
        target, highest = _stored_range(spec, format)
        if target == U16 and (highest == spec.white or format.counts):
            return frame
        if spec.kind.is_classes:
            raise ValueError(f"{format.name} would scale these labels; use .png or .tif")
        white = int(spec.white)
        options.notice(f"values 0 to {white} are scaled to 0 to {highest} for {format.name}")
        scaled = spec.retyped(target)._replace(maximum=None if highest == target.white else highest)
        return _mapped(frame, scaled, lambda p: colours.rescaled(p, white, target.dtype, highest))
    if spec.type not in format.types and spec.type.is_float and spec.colour and U8 in format.types:
        from clvision.io.formats import light

        if light.has_known_white(spec):
            target = U16 if U16 in format.types and not format.lossy else U8
            options.notice(
                f"light from 0 to 1 is written as {target} sRGB for {format.name}, and what is "
                "brighter is clipped; `color --to srgb --tone-map` keeps highlights"
            )
            shown = spec.with_own_white(target)._replace(colour=colours.CONVERTED)
            return _mapped(frame, shown, lambda pixels: light.as_srgb(pixels, spec, target))
    if spec.type not in format.types:
        raise ValueError(
            f"{format.name} cannot hold {spec.type} values; use .tif or .npy, or end the steps "
            f"with `depth --to {format.types[0]}`"
            + (" or `normalize --to u8`" if U8 in format.types else "")
        )
    return frame


def _stored_range(spec: Spec, format: Format) -> tuple[PixelType, int]:
    """The type and the white in which `format` stores a u16 image."""
    whites = [2**bits - 1 for bits in format.depths]
    if spec.white in whites:
        return U16, int(spec.white)
    if U16 in format.types:
        return U16, int(U16.highest)
    # In 8 bits, HDR would show bands.
    return (U16, whites[-1]) if whites and colour_spaces.hdr(spec.colour) else (U8, int(U8.highest))


def _narrowed(pixels: NDArray, format: Format) -> NDArray:
    if (highest := pixels.max()) > U16.highest:
        raise ValueError(f"{format.name} cannot hold the value {highest}; use .tif or .npy")
    return pixels.astype("uint16")


def _with_channels(frame: Frame, format: Format, options: WriteOptions) -> Frame:
    spec = frame.spec
    if colour_spaces.is_cmyk(spec):
        if not format.inks:
            raise ValueError(f"{format.name} cannot hold CMYK; use .tif or .jpg")
        return frame
    holds_bands = format.counts and spec.channels in format.channels
    if spec.tags.extra_band and spec.channels in (2, 4) and not spec.alpha and not holds_bands:
        options.notice(
            f"channel {spec.channels - 1} is not alpha, and {format.name} has no place for it, so "
            "it is left out; .tif keeps it"
        )
        frame = _mapped(frame, spec._replace(channels=spec.channels - 1), lambda p: p[..., :-1])
        return _with_channels(frame, format, options)
    if spec.channels in format.channels:
        return frame
    if spec.channels == 2 and 4 in format.channels:
        return _mapped(frame, spec._replace(channels=4), lambda pixels: pixels[..., [0, 0, 0, 1]])
    if spec.channels in (2, 4):
        if not spec.alpha:
            raise ValueError(
                f"{format.name} cannot hold {spec.channels} channels; use .png or .tif"
            )
        options.notice(f"{format.name} has no alpha, so the image is laid over white")
        opaque = spec._replace(channels=spec.channels - 1, alpha=False)
        frame = _mapped(frame, opaque, lambda pixels: colours.over_white(pixels, spec.opaque))
        return _with_channels(frame, format, options)
    if spec.channels == 1:
        return _mapped(
            frame, spec._replace(channels=3), lambda pixels: np.repeat(pixels, 3, axis=2)
        )
    raise ValueError(f"{format.name} cannot hold colour; use .ppm, or end the steps with `gray`")
