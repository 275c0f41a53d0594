"""Stored colour as the grey, RGB and straight alpha that steps work on."""

from __future__ import annotations

from clvision.core.lazy import NDArray, np


def from_cmyk(inks: NDArray, inverted: bool = False) -> NDArray:
    """By the plain formula. Channels after the fourth, such as alpha, are kept."""
    white = np.iinfo(inks.dtype).max
    paper = (inks[..., :4] if inverted else white - inks[..., :4]).astype("uint32")
    rgb = ((paper[..., :3] * paper[..., 3:] + white // 2) // white).astype(inks.dtype)
    return np.concatenate([rgb, inks[..., 4:]], axis=-1)


def from_ycbcr(pixels: NDArray) -> NDArray:
    """Full-range BT.601, as JPEG and TIFF have it."""
    white = np.iinfo(pixels.dtype).max
    centred = pixels[..., :3] - np.array([0, (white + 1) / 2, (white + 1) / 2], "float32")
    rgb = centred @ np.array([[1, 1, 1], [0, -0.344136, 1.772], [1.402, -0.714136, 0]], "float32")
    return np.concatenate([np.clip(rgb + 0.5, 0, white).astype(pixels.dtype), pixels[..., 3:]], -1)


def unpremultiplied(pixels: NDArray, white: float) -> NDArray:
    alpha = pixels[..., -1:].astype("float64")
    colour = np.divide(
        pixels[..., :-1] * float(white), alpha, np.zeros(pixels[..., :-1].shape), where=alpha > 0
    )
    if pixels.dtype.kind != "f":
        colour = np.minimum(np.floor(colour + 0.5), white)
    return np.concatenate([colour.astype(pixels.dtype), pixels[..., -1:]], axis=-1)


def rescaled(samples: NDArray, maximum: int, dtype: str) -> NDArray:
    """0..maximum over the whole range of an unsigned `dtype`, to nearest."""
    white = np.iinfo(dtype).max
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
