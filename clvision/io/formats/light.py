"""What Radiance HDR and OpenEXR share: their values are linear light, with white at 1."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence

from clvision.core import colour_spaces, icc
from clvision.core.colour_spaces import LINEAR
from clvision.core.description import Cicp, Colour
from clvision.core.frame import Frame
from clvision.core.image import PixelType, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata

_LINEAR_SRGB = Colour(cicp=Cicp(1, LINEAR))
_PLAIN_TRANSFERS = (LINEAR, colour_spaces.SRGB_CURVE, colour_spaces.PQ)
_D65 = (0.3127, 0.329)
# x and y of red, green, blue and white, by code point.
_PRIMARIES = {
    1: (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, *_D65),
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *_D65),
}
# Little CMS works in a range that ends.
_BRIGHTEST = 1e4
_PNG_UNIT = 100_000
_GAMMA_OF_1 = struct.pack(">I", _PNG_UNIT)


def described(chromaticities: Sequence[float] | None, notice: Callable[[str], None]) -> Metadata:
    """Linear light in these primaries, or in sRGB's."""
    given = chromaticities or _PRIMARIES[1]
    for code, known in _PRIMARIES.items():
        if np.allclose(given, known, atol=0.001):
            return Metadata(cicp=Cicp(code, LINEAR))
    if not all(abs(value) < 2 for value in given):
        notice("its primaries make no sense, so sRGB's are assumed")
        return Metadata(cicp=Cicp(1, LINEAR))
    # Some primaries of film work lie outside the visible colours, below zero.
    white_first = (round(value * _PNG_UNIT) for value in (*given[6:], *given[:6]))
    return Metadata(
        png_colour=((b"gAMA", _GAMMA_OF_1), (b"cHRM", struct.pack(">8i", *white_first)))
    )


def linear(frame: Frame, notice: Callable[[str], None]) -> tuple[NDArray, Sequence[float] | None]:
    """The frame as f32 light, and its primaries unless they are sRGB's.

    Floats with no colour tags are data, and stay as they are. So do classes.
    """
    spec, colour = frame.spec, frame.spec.colour
    if not colour and (spec.kind.is_classes or (spec.type.is_float and spec.white == 1)):
        return frame.pixels().astype("float32", copy=False), None
    pixels, chunks = _scaled(frame), dict(colour.png_chunks if colour else ())
    shades = pixels[..., : spec.channels - spec.alpha]
    points = colour_spaces.hdr(colour) or (colour and colour.cicp)
    if not (points or (colour and colour.icc)) and chunks.get(b"gAMA") == _GAMMA_OF_1:
        if len(chunks.get(b"cHRM", b"")) != 32:
            return pixels, None
        values = [value / _PNG_UNIT for value in struct.unpack(">8i", chunks[b"cHRM"])]
        return pixels, (*values[2:], *values[:2])
    if colour_spaces.is_srgb(colour):
        points = Cicp(1, colour_spaces.SRGB_CURVE)
    if not points or points.transfer != LINEAR:
        notice("the values are turned into linear light, with white at 1")
    if points and points.primaries in _PRIMARIES and points.transfer in _PLAIN_TRANSFERS:
        if points.transfer != LINEAR:
            shades[...] = colour_spaces.light(points, np.maximum(shades, 0))
        return pixels, None if points.primaries == 1 else _PRIMARIES[points.primaries]
    # Colours beyond sRGB's become negative values, and so are not lost.
    is_grey = shades.shape[2] == 1
    own, light = (colour_spaces.profile(each, is_grey) for each in (colour, _LINEAR_SRGB))
    shades[...] = icc.converted(shades, own, light)
    return pixels, None


def _scaled(frame: Frame) -> NDArray:
    spec = frame.spec
    whites = [spec.white] * (spec.channels - spec.alpha) + [spec.opaque] * spec.alpha
    return np.asarray(np.divide(frame.pixels(), np.array(whites, "float32"), dtype="float32"))


def has_known_white(spec: Spec) -> bool:
    """Whether floats are linear light, or have been converted by `color`, with white at 1."""
    colour = spec.colour
    if not colour or spec.white != 1 or spec.white_is_unknown or colour_spaces.is_cmyk(spec):
        return False
    if colour.is_converted:
        return colour_spaces.is_srgb(colour)
    if colour.cicp:
        return colour.cicp.transfer == LINEAR
    return dict(colour.png_chunks).get(b"gAMA") == _GAMMA_OF_1


def as_srgb(pixels: NDArray, spec: Spec, type: PixelType) -> NDArray:
    values = np.nan_to_num(pixels)
    shades = values[..., : 3 if spec.channels >= 3 else 1]
    if not colour_spaces.is_srgb(spec.colour):
        is_grey = shades.shape[2] == 1
        own, srgb = (colour_spaces.profile(each, is_grey) for each in (spec.colour, None))
        shades[...] = icc.converted(shades.clip(-_BRIGHTEST, _BRIGHTEST), own, srgb)
    return np.asarray(np.rint(values.clip(0, 1) * np.float32(type.white)), type.dtype)
