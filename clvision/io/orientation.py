"""Turns a frame upright, as its file's orientation says."""

from __future__ import annotations

from clvision.core.frame import Frame
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.io.formats.reader import decoded_once
from clvision.io.metadata import exif


def turned_upright(frame: Frame, orientation: int) -> Frame:
    """`orientation` is as EXIF numbers it."""
    spec = frame.spec
    if spec.tags.exif or spec.tags.xmp:
        frame.spec = spec = spec._replace(tags=exif.upright(spec.tags))
    if orientation not in range(2, 9):
        return frame

    swaps, flips_x, flips_y = (
        orientation > 4,
        orientation in (2, 3, 6, 7),
        orientation in (3, 4, 7, 8),
    )

    def turned() -> NDArray:
        pixels = np.ascontiguousarray(frame.pixels())
        # A pixel as one item, so that NumPy moves it in one piece.
        items = pixels.view(f"V{pixels.strides[1]}")[..., 0]
        items = items.T if swaps else items
        items = items[::-1] if flips_y else items
        items = items[:, ::-1] if flips_x else items
        return items.copy().view(pixels.dtype)

    def turned_on(run: Run) -> View | None:
        view = frame.decode_on(run) if frame.decode_on else None
        return view and run.pack((view.transposed() if swaps else view).mirrored(flips_x, flips_y))

    spec = spec.transposed() if swaps else spec
    across, down = spec.grid.overhang
    overhang = -across if flips_x else across, -down if flips_y else down
    upright = decoded_once(spec._replace(grid=spec.grid._replace(overhang=overhang)), turned)
    upright.decode_on = turned_on if frame.decode_on else None
    upright.jpeg = frame.jpeg and (frame.jpeg[0], True)
    return upright
