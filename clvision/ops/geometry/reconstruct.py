from __future__ import annotations

from collections.abc import Iterator

from clvision.core.errors import ImageError
from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import SequenceOp
from clvision.core.launch import Run
from clvision.core.op import Alpha
from clvision.core.view import View
from clvision.ops.geometry import _laplacian
from clvision.ops.geometry._half import halved


class Reconstruct(SequenceOp):
    """Put a Laplacian pyramid back together.

    The frames are the levels that `pyramid --kind laplacian` gives, largest first. From the
    smallest up, the image so far is enlarged, the next level is added, and the sum is saturated to
    the type of the smallest, which is the original's. Integers come back exactly; f32 within
    its rounding, and with NaN where a level holds NaN or infinity. Several pyramids in a row give a
    frame each.
    """

    example = "pyramid --kind laplacian then reconstruct scene.png out.png"
    alpha = Alpha.CHANNEL
    averages = True
    moves_pixels = True
    folds = True

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[View]:
        levels: list[View] = []
        for frame in frames:
            if levels and not _follows(frame.spec, levels):
                yield _collapsed(run, levels)
            levels.append(frame)
        if levels:
            yield _collapsed(run, levels)


def _follows(frame: Spec, levels: list[View]) -> bool:
    """Whether `frame` is the next of `levels`, and not the first of another pyramid."""
    first, last = levels[0].spec, levels[-1].spec
    wanted = halved(last.width, last.height)
    smaller = (frame.width, frame.height) == wanted and frame.rect != last.rect
    if smaller and frame.channels == last.channels:
        return True
    if (frame.rect, frame.type) == (first.rect, first.type):
        return False
    raise ImageError(
        f"reconstruct got a {frame} frame after a {last} one, where the next level is "
        f"{wanted[0]}x{wanted[1]}; it takes the frames of `pyramid --kind laplacian`"
    )


def _collapsed(run: Run, levels: list[View]) -> View:
    """Empties `levels`."""
    image = levels.pop()
    signed = all(level.type.is_signed for level in levels)
    if levels and not (signed and image.type in FILTER_TYPES):
        raise ImageError(
            f"reconstruct got levels of {levels[0].type} that end in {image.type}; it takes "
            "those of `pyramid --kind laplacian`, which are signed but for the last"
        )
    while levels:
        image = _laplacian.with_detail(run, image, levels.pop())
    return image
