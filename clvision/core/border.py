"""What a window reads outside the image."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import U8, PixelType

# In the order of the BORDER_* numbers in kernels/lib/border.h.
KERNEL_MODES = ("replicate", "constant", "reflect", "reflect101", "wrap")


class Border(NamedTuple):
    """A border rule, as a kernel's `Border` argument."""

    mode: str = "replicate"
    values: tuple[float, ...] = ()
    """For `constant`, a value of `type` for each channel; 0 where there is none."""
    type: PixelType = U8
