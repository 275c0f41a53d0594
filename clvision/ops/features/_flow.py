"""Pyramidal Lucas-Kanade between two images."""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import F32, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.geometry.pyramid import Halve

_LANES = 8
_GPU_SCRATCH = 64 << 20


class Level(NamedTuple):
    view: View
    origin: tuple[float, float]
    """Where its first pixel lies in the full image."""
    zoom: float


class Search(NamedTuple):
    size: int
    iterations: int
    epsilon: float


class Flow(NamedTuple):
    points: NDArray
    error: NDArray
    found: NDArray


def pyramid(run: Run, image: View, levels: int, window: int) -> list[Level]:
    """Up to `levels`, the finest first. One that is smaller than the window would only mislead."""
    made = [Level(image.alone(), (float(image.left), float(image.top)), 1.0)]
    while len(made) < levels and min(made[-1].view.width, made[-1].view.height) >= 2 * window:
        view, (x, y), zoom = made[-1]
        # Halving keeps the odd pixels of an even side, and the even pixels of an odd one.
        origin = x + (view.width % 2 == 0) / zoom, y + (view.height % 2 == 0) / zoom
        made.append(Level(run.apply(Halve(), view), origin, zoom / 2))
    return made


def follow(run: Run, old: list[Level], new: list[Level], points: NDArray, search: Search) -> Flow:
    """Where f32 `points`, which lie in the old image, are in the new one."""
    size, count, spec = search.size, len(points), old[0].view.spec
    floats = (3 * size + 2) * (ceil_div(size, _LANES) + 1) * _LANES
    workers = run.target.flow_workers or _GPU_SCRATCH // (4 * floats)
    scratch = run.image(Spec(floats, max(min(workers, count), 1), 1, F32))
    states, starts = run.array("float32", 4 * count, zeroed=True), run.upload(points)
    kernel = run.kernel("features/track.cl", "follow", T=spec.type, LANES=_LANES)
    group = run.target.flow_group
    how = size, search.iterations, search.epsilon, 255 / spec.white
    for before, after in zip(reversed(old), reversed(new), strict=True):
        level = before.view, after.view, *before.origin, before.zoom
        kernel.launch((min(workers, count),), group, states, starts, count, *level, scratch, *how)
    result = np.array(run.read(states)).reshape(count, 4)
    return Flow(points + result[:, :2], result[:, 2], result[:, 3] != 0)
