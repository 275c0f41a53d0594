"""Between NumPy's arrays and clvision's frames."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from clvision.core.errors import ImageError, UsageError
from clvision.core.frame import Frame
from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.metadata import Metadata, with_metadata
from clvision.core.samples import described, frames_shape, supported
from clvision.run.observer import Observer

_LONGEST_PATH = 4096


class ClvisionWarning(UserWarning):
    """Something happened to the pixels that the caller may not expect."""


class Warner(Observer):
    def notice(self, text: str) -> None:
        import warnings

        warnings.warn(text, ClvisionWarning, stacklevel=2)


WARNER = Warner()


def as_path(path: Any) -> str:
    if not isinstance(path, str | bytes | os.PathLike):
        raise UsageError(f"a file is named by a string or a Path, not by {type(path).__name__}")
    if isinstance(path, bytes) and (b"\0" in path or b"\n" in path or len(path) > _LONGEST_PATH):
        raise UsageError(
            f"these {len(path)} bytes are no file's name; give a path, not the content"
        )
    return os.fsdecode(path)


def as_named(images: Any) -> Mapping[str, Any]:
    if not isinstance(images, Mapping | None):
        raise UsageError(f"images= takes a dict of names and images, not {type(images).__name__}")
    return images or {}


def as_array(image: Any) -> NDArray:
    if type(image) is np.ndarray:
        return image
    if isinstance(image, str | os.PathLike):
        raise ImageError(f"{image} is a path, not an image; pass clvision.read(path)")
    if isinstance(image, int | float):
        raise ImageError(f"{image} is a number, not an image; a constant is given as value=")
    if isinstance(image, np.ndarray) and np.ma.is_masked(image):
        WARNER.notice(
            "the array's mask is left out, so masked values count; "
            "pass clvision.Image(array.filled(N), nodata=N)"
        )
    try:
        return np.asarray(image)
    except ValueError as error:
        raise ImageError(f"the image cannot be made an array: {error}") from None


def frames_of(
    array: Any, metadata: Metadata | None = None, alpha: bool = False, kind: Kind = Kind.PICTURE
) -> list[Frame]:
    pixels = as_array(array)
    try:
        shape, spec = _layout(pixels.shape, pixels.dtype, alpha, kind)
        pixels = supported(pixels, WARNER.notice).reshape(shape)
    except ValueError as error:
        raise ImageError(f"the array {error}") from None
    if metadata:
        spec = with_metadata(spec, metadata)
    return [Frame.of(pixels[number], spec) for number in range(shape[0])]


def volume_of(array: NDArray) -> Frame:
    """(H, W), (Z, H, W) or (Z, H, W, C)."""
    if not 2 <= array.ndim <= 4 or not array.size:
        raise ImageError(
            f"the array has the shape {array.shape}; a volume is (Z, H, W) or (Z, H, W, C)"
        )
    slices = array if array.ndim == 4 else array.reshape(-1, *array.shape[-2:], 1)
    [frame] = frames_of(slices.reshape(-1, *slices.shape[2:]))
    frame.spec = frame.spec._replace(slice_height=slices.shape[1])
    return frame


def joined_slices(pixels: NDArray, volume: Spec, axes: int) -> NDArray:
    """A volume's (rows, W, C) pixels as an array of `axes` axes, or of more if it needs them."""
    slices = pixels.reshape(volume.depth, -1, volume.width, volume.channels)
    if volume.channels > 1 or axes == 4:
        return slices
    return slices[0, ..., 0] if axes == 2 and volume.depth == 1 else slices[..., 0]


@lru_cache(maxsize=256)
def _layout(
    shape: tuple[int, ...], dtype: np.dtype[Any], alpha: bool, kind: Kind
) -> tuple[tuple[int, ...], Spec]:
    """Kept, since this would be a tenth of a call on a small array."""
    shape = frames_shape(shape)
    frame = np.broadcast_to(np.empty((), dtype), shape[1:])
    return shape, described(frame, alpha)._replace(kind=kind)


def joined(frames: Sequence[NDArray], axes: int = 2) -> NDArray:
    """One array of (H, W, C) frames, with at least `axes` axes, and no more than it needs."""
    if len(frames) > 1 and len({(frame.shape, frame.dtype) for frame in frames}) > 1:
        raise ImageError("the frames differ in size or type; take each from Image.frames")
    if len(frames) > 1:
        return np.stack(frames)
    frame = frames[0]
    if axes == 4:
        return frame[np.newaxis]
    return frame[..., 0] if frame.shape[2] == 1 and axes == 2 else frame


def check_out(out: Any, shape: tuple[int, ...], dtype: str) -> None:
    if not isinstance(out, np.ndarray) or not out.flags.writeable:
        raise UsageError("out= takes a NumPy array that can be written")
    if out.shape != shape or out.dtype != dtype:
        raise ImageError(f"out= is {out.shape} {out.dtype}, but the result is {shape} {dtype}")
