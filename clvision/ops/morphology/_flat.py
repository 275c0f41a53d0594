"""The largest or the smallest value under a window in a flat image: the choice of kernel."""

from __future__ import annotations

from functools import lru_cache

from clvision.core.border import Border
from clvision.core.launch import Define, Run
from clvision.core.view import View
from clvision.ops.common.window import Window
from clvision.ops.morphology._large import LargeWindow

_STENCIL_RADIUS = 2


def extreme(run: Run, dst: View, src: View, window: Window, border: Border, largest: bool) -> None:
    if max(window.reach) > _STENCIL_RADIUS:
        LargeWindow(run, src.spec, border, largest).apply(dst, src, window)
        return
    types: dict[str, Define] = {"T": src.type, "OUT": src.type, "CHANNELS": src.channels}
    shape = _stencil(window, largest)
    kernel = run.kernel("morphology/extreme_stencil.cl", "stencil", **types, **shape)
    kernel.over_vectors(dst.samples, dst.height, dst, src, border)


@lru_cache(maxsize=64)
def _stencil(window: Window, largest: bool) -> dict[str, int | str]:
    top, right, bottom, left = window.reach
    across, down = max(left, right), max(top, bottom)
    bits = sum(1 << (y + down) * 8 + x + across for x, y in window.offsets())
    shape = {"RADIUS_X": across, "RADIUS_Y": down, "ROWS": 4, "LARGEST": largest}
    return {**shape, "WINDOW": f"{bits:#x}ul"}
