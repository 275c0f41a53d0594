"""Stored colour as the grey, RGB and straight alpha that steps work on."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from clvision.core import icc
from clvision.core.colour_spaces import SRGB
from clvision.core.lazy import NDArray, np
from clvision.core.text import printable

CONVERTED = SRGB._replace(is_converted=True)
"""The colour of what has been read from CMYK or Lab."""
BT601_WEIGHTS = 0.299, 0.587, 0.114


def press_profile(profile: bytes | None, notice: Callable[[str], None]) -> bytes | None:
    """The one through which a CMYK file is read, if it has one that works."""
    if profile and _converts_inks(profile):
        name = printable(icc.description(profile))[:80]
        notice(f"CMYK is converted to sRGB through its profile ({name})")
        return profile
    fault = "a profile that cannot be used" if profile else "no profile"
    notice(f"its CMYK has {fault}, so it is converted to sRGB as for a typical press")
    return None


@cache
def _typical_press() -> bytes:
    """Graeme W. Gill's "Chemical proof", in the public domain, cut down to its table from inks."""
    with open(os.path.join(os.path.dirname(__file__), "default_cmyk.icc"), "rb") as file:
        return file.read()


@lru_cache(maxsize=8)
def _converts_inks(profile: bytes) -> bool:
    if icc.space(profile) != icc.CMYK:
        return False
    try:
        icc.converted(np.zeros((1, 4), "float32"), profile, icc.built_in("srgb"))
    except ValueError:
        return False
    return True


def from_cmyk(inks: NDArray, inverted: bool = False, profile: bytes | None = None) -> NDArray:
    """In sRGB. Channels after the fourth, such as alpha, are kept."""
    if inks.dtype not in ("uint8", "uint16"):
        raise ValueError("CMYK is supported only in 8 and 16 bits")
    own = ~inks[..., :4] if inverted else inks[..., :4]
    rgb = icc.converted(own, profile or _typical_press(), icc.built_in("srgb"))
    return np.concatenate([rgb, inks[..., 4:]], axis=-1)


def from_lab(pixels: NDArray, is_signed: bool, profile: bytes | None) -> NDArray:
    """TIFF's, under D50: with a and b in two's complement, or else with 128 added."""
    if pixels.dtype.kind == "f":
        lab = pixels[..., :3]
    else:
        half = 1 << 8 * pixels.itemsize - 1
        chroma = pixels[..., 1:3] ^ half if is_signed else pixels[..., 1:3]
        white = 2 * half - (1 if is_signed else half >> 7)
        lab = np.dstack([pixels[..., 0] * (100 / white), chroma * (128 / half) - 128])
    source = profile if profile and icc.space(profile) == icc.LAB else icc.built_in("lab4")
    rgb = icc.converted(lab.astype("float32"), source, icc.built_in("srgb"), pixels.dtype.name)
    return np.concatenate([rgb, pixels[..., 3:]], axis=-1)


def from_ycbcr(
    pixels: NDArray, weights: Sequence[float] = BT601_WEIGHTS, levels: Sequence[float] | None = None
) -> NDArray:
    """`levels` are TIFF's: codes of black and white for Y, and of 0 and most for Cb and Cr."""
    white = np.iinfo(pixels.dtype).max
    half = (white + 1) / 2
    levels = levels or (0, white, half, white, half, white)
    zero, full = np.array(levels, "float32").reshape(3, 2).T
    centred = (pixels[..., :3] - zero) * (
        np.array([white, half - 1, half - 1], "float32") / (full - zero)
    )
    red, green, blue = weights
    from_cb, from_cr = 2 - 2 * blue, 2 - 2 * red
    matrix = [
        [1, 1, 1],
        [0, -from_cb * blue / green, from_cb],
        [from_cr, -from_cr * red / green, 0],
    ]
    rgb = centred @ np.array(matrix, "float32")
    return np.concatenate([np.clip(rgb + 0.5, 0, white).astype(pixels.dtype), pixels[..., 3:]], -1)


def unpremultiplied(pixels: NDArray, white: float) -> NDArray:
    alpha = pixels[..., -1:].astype("float64")
    colour = np.divide(
        pixels[..., :-1] * float(white), alpha, np.zeros(pixels[..., :-1].shape), where=alpha > 0
    )
    if pixels.dtype.kind != "f":
        colour = np.minimum(np.floor(colour + 0.5), white)
    return np.concatenate([colour.astype(pixels.dtype), pixels[..., -1:]], axis=-1)


def rescaled(samples: NDArray, maximum: int, dtype: str, white: int | None = None) -> NDArray:
    """0..maximum over 0..white, by default the whole range of an unsigned `dtype`, to nearest."""
    white = white or np.iinfo(dtype).max
    table = (np.arange(maximum + 1, dtype="int64") * white + maximum // 2) // maximum
    return np.asarray(table.astype(dtype).take(samples, mode="clip"))


def over_white(pixels: NDArray, white: float) -> NDArray:
    colour, alpha = pixels[..., :-1], pixels[..., -1:]
    if pixels.dtype.kind == "f":
        return np.asarray(colour * alpha + (1 - alpha))
    top, alpha = int(white), alpha.astype("uint32")
    return np.asarray((colour * alpha + top * (top - alpha) + top // 2) // top).astype(pixels.dtype)


def is_mask(pixels: NDArray) -> bool:
    """Whether every sample is 0 or 255. A picture is found out by a few rows."""
    if pixels.dtype != "uint8":
        return False
    parts = (
        pixels[:: len(pixels) // 8 + 1],
        *(pixels[n : n + 256] for n in range(0, len(pixels), 256)),
    )
    return all((part + np.uint8(1)).max() <= 1 for part in parts)
