"""Stores a picture that `quantize` has left with few colours as indices into a palette."""

from __future__ import annotations

from clvision.core.frame import Frame
from clvision.core.image import U8, Kind, Spec
from clvision.core.lazy import NDArray, np

_MAX_COLOURS = 256


def as_rgba(pixels: NDArray) -> NDArray:
    """Of 8-bit grey or RGB, with alpha or without."""
    channels = pixels.shape[-1]
    rgba = np.full((*pixels.shape[:-1], 4), 255, "uint8")
    for channel in range(3):
        rgba[..., channel] = pixels[..., channel if channels > 2 else 0]
    if channels % 2 == 0:
        rgba[..., 3] = pixels[..., -1]
    return rgba


def _packed(pixels: NDArray) -> NDArray:
    """Each in 32 bits, with alpha as the highest byte."""
    return as_rgba(pixels).view("<u4")[..., 0]


def _colours(frame: Frame) -> NDArray | None:
    """In order, and so the transparent ones first; None if there are too many."""
    from PIL import Image

    found = np.empty(0, "<u4")
    for band in frame.bands():
        counts = Image.fromarray(band if band.shape[2] > 1 else band[..., 0]).getcolors()
        if counts is None:
            return None
        own = np.array([colour for _, colour in counts], "uint8").reshape(len(counts), -1)
        if len(found := np.union1d(found, _packed(own))) > _MAX_COLOURS:
            return None
    return found


def as_indices(frame: Frame, holds_alpha: bool) -> Frame:
    """The frame as it is, if a palette cannot hold it exactly."""
    spec = frame.spec
    is_picture = spec.kind is Kind.PICTURE and spec.alpha == (spec.channels % 2 == 0)
    colours = _colours(frame) if is_picture and spec.type is U8 and not spec.maximum else None
    if colours is None or (colours[0] >> 24 < 255 and not holds_alpha):
        return frame
    indexed = spec._replace(channels=1, alpha=False, kind=Kind.INDEXED, palette=colours.tobytes())
    return frame.changed(
        indexed,
        lambda box: colours.searchsorted(_packed(frame.read(box))).astype("uint8")[..., None],
    )


def from_indices(indexed: Frame, picture: Spec) -> Frame:
    """Undoes `as_indices` of a frame that was `picture`."""
    channels = ([0], [0, 3], [0, 1, 2], [0, 1, 2, 3])[picture.channels - 1]
    entries = np.frombuffer(indexed.spec.palette or b"", "uint8").reshape(-1, 4)[:, channels]
    return indexed.changed(picture, lambda box: entries[indexed.read(box)[..., 0]])
