"""The host's half of kernels/regions/flood.cl."""

from __future__ import annotations

from clvision.core.launch import Kernel, Run
from clvision.core.sizes import ceil_div
from clvision.core.view import View

# Waiting for the device costs more than a turn in which no tile is awake.
_TURNS_AT_ONCE = 8


def flood(run: Run, dst: View, image: View, markers: View, downwards: bool) -> None:
    """Write the label of the marker whose water reaches each pixel first."""
    side, group = run.target.flood_tile

    def kernel(name: str) -> Kernel:
        types = {"T": image.type, "MARKER": markers.type}
        return run.kernel("regions/flood.cl", name, SIDE=side, ROWS=4, **types)

    width, height, flip = image.width, image.height, -int(downwards)
    across, down = ceil_div(width, side), ceil_div(height, side)
    arrivals = run.array("uint64", (width + 2) * (height + 2))
    woken = run.array("uint32", (across + 2) * (down + 2), zeroed=True)
    last_change = run.array("uint32", 1, zeroed=True)
    kernel("start_flood").over_pixels(width + 2, height + 2, arrivals, image, markers, flip)
    turn = 0
    while run.read(last_change)[0] == turn:
        for _ in range(_TURNS_AT_ONCE):
            turn += 1
            args = arrivals, woken, last_change, image, flip, turn
            kernel("spread").launch((ceil_div(across, 2), down), group, *args)
    links = run.array("uint32", arrivals.length)
    kernel("link_upstream").over_pixels(width, height, links, arrivals, markers)
    kernel("paint_flood").over_pixels(width, height, dst, links, markers)
