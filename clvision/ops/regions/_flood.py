"""The host's half of kernels/regions/flood.cl."""

from __future__ import annotations

from clvision.core.errors import ImageError
from clvision.core.image import U32
from clvision.core.launch import Kernel, Run
from clvision.core.sizes import ceil_div
from clvision.core.view import View

# Waiting for the device costs more than a turn in which no tile is awake.
_TURNS_AT_ONCE = 8


def flood(run: Run, dst: View, image: View, markers: View, downwards: bool) -> None:
    """Write the label of the marker whose water reaches each pixel first."""
    side, group = run.target.flood_tile
    if is_volume := bool(image.spec.slice_height):
        dst, image, markers = dst.by_slices(), image.by_slices(), markers.by_slices()

    def kernel(name: str) -> Kernel:
        types = {"T": image.type, "MARKER": markers.type}
        return run.kernel("regions/flood.cl", name, SIDE=side, ROWS=4, VOLUME=is_volume, **types)

    width, height, depth, flip = image.width, image.height, image.frames, -int(downwards)
    across, down, framed = ceil_div(width, side), ceil_div(height, side), depth + 2 * is_volume
    if (places := (width + 2) * (height + 2) * framed) > U32.highest:
        raise ImageError("watershed --markers cannot take so many voxels; `crop` them into parts")
    arrivals = run.array("uint64", places)
    woken = run.array("uint32", (across + 2) * (down + 2) * framed, zeroed=True)
    last_change = run.array("uint32", 1, zeroed=True)
    kernel("start_flood").over_pixels(
        width + 2, (height + 2) * framed, arrivals, image, markers, flip
    )
    turn = 0
    while run.read(last_change)[0] == turn:
        for _ in range(_TURNS_AT_ONCE):
            turn += 1
            args = arrivals, woken, last_change, image, flip, turn
            kernel("spread").launch((ceil_div(across, 2), down * depth), group, *args)
    links = run.array("uint32", arrivals.length)
    kernel("link_upstream").over_pixels(width, height * depth, links, arrivals, markers)
    kernel("paint_flood").over_pixels(width, height * depth, dst, links, markers)
