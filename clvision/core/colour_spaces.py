"""What a description's colour tags mean: profiles, PNG's gamma, and the code points of H.273."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache, lru_cache

from clvision.core import icc
from clvision.core.description import Cicp, Colour
from clvision.core.image import Spec
from clvision.core.lazy import NDArray, np

SRGB = Colour(png_chunks=((b"sRGB", b"\0"),))
"""Says that values are sRGB, which is also what is taken of those with no tags."""
UNSPECIFIED, LINEAR, SRGB_CURVE, PQ, HLG = 2, 8, 13, 16, 18
LIGHT_LEVELS = "the record of HDR light levels"
"""What notices call the peak and mean light, and the mastering display."""
KNEE = 0.5
"""HDR's light, with reference white at 1, is kept up to here and compressed above."""
# Of ITU-R BT.2408, in cd/m²: reference white, and the display that HLG is shown on.
_WHITE, _HLG_PEAK, _PQ_PEAK = 203, 1000, 10000
HLG_SYSTEM_GAMMA, HLG_GAIN = 1.2, _HLG_PEAK / _WHITE

_D65, _C = (0.3127, 0.329), (0.31, 0.316)
_P3 = 0.68, 0.32, 0.265, 0.69, 0.15, 0.06
# x and y of white, red, green and blue.
_PRIMARIES: dict[int, tuple[str, tuple[float, ...]]] = {
    1: ("BT.709", (*_D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)),
    4: ("BT.470 M", (*_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08)),
    5: ("BT.601 625", (*_D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06)),
    6: ("BT.601 525", (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),
    8: ("film", (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049)),
    9: ("BT.2020", (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046)),
    11: ("DCI-P3", (0.314, 0.351, *_P3)),
    12: ("Display P3", (*_D65, *_P3)),
    22: ("EBU 3213", (*_D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077)),
}
_PRIMARIES |= {UNSPECIFIED: _PRIMARIES[1], 7: _PRIMARIES[6]}
_SRGB_PRIMARIES = _PRIMARIES[1][1]
_SRGB_PARAMETERS = 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045
# The curves of BT.709 and its kin are those of a camera. Browsers show their values as sRGB.
_TRANSFERS: dict[int, tuple[str, tuple[float, ...]]] = {
    **dict.fromkeys((1, 6, 7, 11, 12, 14, 15), ("BT.709 curve", _SRGB_PARAMETERS)),
    **dict.fromkeys((UNSPECIFIED, SRGB_CURVE), ("sRGB curve", _SRGB_PARAMETERS)),
    4: ("gamma 2.2", (2.2,)),
    5: ("gamma 2.8", (2.8,)),
    LINEAR: ("linear", (1.0,)),
    17: ("gamma 2.6", (2.6, (52.37 / 48) ** (1 / 2.6), 0, 0, 0)),
    PQ: ("PQ", ()),
    HLG: ("HLG", ()),
}
_CURVE_SAMPLES = 1024


def of_code_points(primaries: int, transfer: int) -> Cicp | None:
    """None where they say no more than that a file has no tags."""
    # AVIF and HEIC have 16 bits for each, but H.273 ends at 255.
    primaries, transfer = (code if code < 256 else UNSPECIFIED for code in (primaries, transfer))
    is_plain = primaries in (0, 1, UNSPECIFIED) and transfer in (0, UNSPECIFIED, SRGB_CURVE)
    return None if is_plain else Cicp(primaries, transfer)


def png_chunks(
    chromaticities: Sequence[float], gamma: float | None = None
) -> tuple[tuple[bytes, bytes], ...]:
    """For x and y of white, red, green and blue; none if they are sRGB's, or nonsense."""
    if len(chromaticities) != 8 or not all(0 <= value < 1 for value in chromaticities):
        return ()
    points = np.reshape(chromaticities, (4, 2))
    if not points[:, 1].all() or abs(np.linalg.det(points[2:] - points[1])) < 0.001:
        return ()
    chunks = [(b"gAMA", round(100000 / gamma).to_bytes(4))] if gamma and 0.1 < gamma < 10 else []
    chunks.append((b"cHRM", struct.pack(">8i", *(round(n * 100000) for n in chromaticities))))
    return () if is_srgb(Colour(png_chunks=tuple(chunks))) else tuple(chunks)


@cache
def adobe_rgb() -> bytes:
    primaries = *_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06
    return icc.made("Adobe RGB (1998) compatible", icc.parametric_curve(563 / 256), primaries, {})


def is_cmyk(image: Spec) -> bool:
    """Whether its four channels are inks, as `color --to-profile` can make them."""
    own = image.colour and image.colour.icc
    return image.channels == 4 and not image.alpha and icc.space(own or b"") == icc.CMYK


def hdr(colour: Colour | None) -> Cicp | None:
    """The code points, also a profile's own, if they are PQ's or HLG's."""
    points = colour and colour.cicp
    if colour and not points and len(tag := icc.tags(colour.icc or b"").get(b"cicp", b"")) >= 12:
        points = Cicp(tag[8], tag[9], bool(tag[11]))
    return points if points and points.transfer in (PQ, HLG) else None


def name(colour: Colour | None) -> str | None:
    if colour and colour.icc and not hdr(colour):
        return icc.description(colour.icc) or "an unnamed profile"
    if colour and (points := hdr(colour) or colour.cicp):
        primaries = _PRIMARIES.get(points.primaries, (f"primaries {points.primaries}",))[0]
        transfer = _TRANSFERS.get(points.transfer, (f"transfer {points.transfer}",))[0]
        return f"{primaries} {transfer}" + ("" if points.full_range else ", limited range")
    if not colour:
        return None
    gamma, primaries_given = _png_space(colour)
    curve = "sRGB" if gamma is None else f"gamma {gamma:.3g}"
    return curve if primaries_given is None else f"{curve} with its own primaries"


def _png_space(colour: Colour) -> tuple[float | None, tuple[float, ...] | None]:
    """The gamma and the chromaticities, each None if it is absent or stands for sRGB's."""
    chunks = dict(colour.png_chunks)
    if b"sRGB" in chunks:
        return None, None
    stored = int.from_bytes(chunks.get(b"gAMA", b"")[:4])
    primaries = None
    if len(chunks.get(b"cHRM", b"")) == 32:
        primaries = tuple(n / 100000 for n in struct.unpack(">8i", chunks[b"cHRM"]))
        if all(abs(a - b) < 0.002 for a, b in zip(primaries, _SRGB_PRIMARIES, strict=True)):
            primaries = None
    # PNG has encoders write a gamma of 1/2.2 for sRGB.
    stands_for_srgb = abs(stored - 45455) < 500 and primaries is None
    return None if stands_for_srgb or not 1000 < stored < 10**7 else 100000 / stored, primaries


def light(points: Cicp, values: NDArray) -> NDArray:
    """Of values from 0 to 1, with reference white at 1. For HLG, the scene's, up to 1."""
    if not points.full_range:
        values = ((values * 255 - 16) / 219).clip(0, 1)
    if points.transfer == PQ:
        root = values ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        return np.asarray(ratio ** (8192 / 1305) * _PQ_PEAK / _WHITE)
    if points.transfer == HLG:
        bright = (np.exp((values - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(values <= 0.5, values**2 / 3, bright)
    power, gain, offset, slope, foot = (*_TRANSFERS[points.transfer][1], 1, 0, 0, 0)[:5]
    return np.where(values < foot, slope * values, (gain * values + offset) ** power)


def _curve(points: Cicp) -> bytes:
    parameters = _TRANSFERS[points.transfer][1]
    if parameters and points.full_range:
        return icc.parametric_curve(*parameters)
    shown = light(points, np.linspace(0, 1, _CURVE_SAMPLES))
    if points.transfer == HLG:
        shown = HLG_GAIN * shown**HLG_SYSTEM_GAMMA
    if not parameters:
        # For viewers that know nothing of HDR, the curve that `color` gives to greys.
        above = np.maximum(shown - KNEE, 0)
        shown = np.minimum(shown, KNEE) + (1 - KNEE) * above / (above + 1 - KNEE)
    return icc.sampled_curve(shown)


@lru_cache(maxsize=32)
def profile(colour: Colour | None, is_grey: bool = False) -> bytes:
    """An ICC profile for grey or for RGB that shows values as `colour` does. Raises ValueError."""
    colour = colour or SRGB
    if colour.icc and not colour.cicp:
        return _fitted(colour.icc, is_grey)
    more = {}
    if points := colour.cicp:
        if points.primaries not in _PRIMARIES or points.transfer not in _TRANSFERS:
            if colour.icc:
                return _fitted(colour.icc, is_grey)
            raise ValueError(f"the colour space ({name(colour)}) is not one that clvision knows")
        curve, primaries = _curve(points), _PRIMARIES[points.primaries][1]
        if points.transfer in (PQ, HLG):
            more[b"cicp"] = b"cicp" + struct.pack(">4xBBxB", *points)
    else:
        gamma, given = _png_space(colour)
        curve = icc.parametric_curve(*(_SRGB_PARAMETERS if gamma is None else (gamma,)))
        primaries = given or _SRGB_PRIMARIES
    title = name(colour._replace(icc=None)) or ""
    result = icc.made(title, curve, None if is_grey else primaries, more)
    # A profile beside code points is for viewers that lack them, and so says the same, as a rule.
    if colour.icc and not (more and not hdr(Colour(colour.icc))) and _alike(colour.icc, result):
        return _fitted(colour.icc, is_grey)
    return result


def _fitted(own: bytes, is_grey: bool) -> bytes:
    """`own`, or a profile for the other number of channels in which greys look as they do in it."""
    space = icc.space(own)
    if space == (icc.GREY if is_grey else icc.RGB):
        return own
    if space not in (icc.GREY, icc.RGB):
        raise ValueError("the colour profile is neither for grey nor for RGB")
    greys = np.linspace(0, 1, _CURVE_SAMPLES, dtype="float32")[:, None]
    xyz = icc.converted(greys.repeat(icc.CHANNELS[space], 1), own, icc.built_in("xyz"))
    title = f"{icc.description(own)} for {'grey' if is_grey else 'RGB'}"
    return icc.made(title, icc.sampled_curve(xyz[:, 1]), None if is_grey else _SRGB_PRIMARIES, {})


@cache
def probes(channels: int) -> NDArray:
    """8-bit pixels that show up a difference between two conversions: greys, shadows, a lattice."""
    greys = np.arange(256, dtype="uint8")[:, None].repeat(channels, 1)
    if channels == 1:
        return greys
    levels = np.array([0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 80, 105, 130, 160, 190, 220, 255], "uint8")
    return np.vstack([greys, np.stack(np.meshgrid(*[levels] * 3), -1).reshape(-1, 3)])


def _alike(first: bytes, second: bytes) -> bool:
    """Whether converting from one to the other moves no 8-bit value by more than 1."""
    pixels = probes(icc.CHANNELS[icc.space(second)])
    try:
        first = _fitted(first, icc.space(second) == icc.GREY)
        moved = icc.converted(pixels, first, second).astype("int16")
    except ValueError:
        return False
    return bool(np.abs(moved - pixels).max() <= 1)


@lru_cache(maxsize=32)
def is_srgb(colour: Colour | None) -> bool:
    """Whether values look the same without these tags."""
    if colour is None:
        return True
    if points := colour.cicp:
        primaries, transfer = _PRIMARIES.get(points.primaries), _TRANSFERS.get(points.transfer)
        is_same = primaries is _PRIMARIES[1] and transfer and transfer[1] is _SRGB_PARAMETERS
        return bool(is_same and points.full_range)
    if colour.icc:
        return _alike(colour.icc, profile(None, icc.space(colour.icc) == icc.GREY))
    return _png_space(colour) == (None, None)
