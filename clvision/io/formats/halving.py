"""Makes a level of a pyramid from the one before."""

from __future__ import annotations

from clvision.core.image import Kind, Spec
from clvision.core.lazy import NDArray, np


def averages(image: Spec) -> bool:
    """If not, a level has every other pixel of the one before, and so no new values."""
    return image.kind is Kind.PICTURE and image.nodata is None


def halved(values: NDArray, image: Spec, y_axis: int = 0) -> NDArray:
    """Some of the image's values, with x as the axis after y. An odd edge is repeated."""
    before, even, odd = (slice(None),) * y_axis, slice(0, None, 2), slice(1, None, 2)
    if not averages(image):
        return values[*before, even, even]
    sides = y_axis, y_axis + 1
    padding = [(0, length % 2 if axis in sides else 0) for axis, length in enumerate(values.shape)]
    padded, is_float = np.pad(values, padding, "edge"), values.dtype.kind == "f"
    wide = "float64" if is_float else "int32" if values.itemsize < 4 else "int64"
    with np.errstate(invalid="ignore"):
        rows = np.add(padded[*before, even], padded[*before, odd], dtype=wide)
        sums = rows[*before, :, even] + rows[*before, :, odd]
    means: NDArray = (sums / 4 if is_float else (sums + 2) >> 2).astype(values.dtype)
    return means
