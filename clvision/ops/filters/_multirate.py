"""A very wide Gaussian, at a cost that does not grow with it.

So smooth a result is known from every `step`th sample. Each axis is shrunk to those by a cubic
B-spline, blurred there, and enlarged by the same spline; the variances of the three add up.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.image import F32
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.ops.common.scale import float_scale
from clvision.ops.common.separable_filter import MAX_RADIUS
from clvision.ops.filters._gaussian_kernel import GaussianKernel1D

_SAMPLES_PER_SIGMA = 5


class Stage(NamedTuple):
    """The arguments of kernels/filters/multirate.cl, and the length of its result."""

    length: int
    weights: NDArray
    up: int = 1
    down: int = 1
    offset: int = 0
    origin: int = 0


class _Coarse(NamedTuple):
    """The blur between shrinking and enlarging, in units of `step` pixels."""

    step: int
    sigma: float
    cut: float

    @classmethod
    def of(cls, kernel: GaussianKernel1D) -> _Coarse:
        step = int(kernel.sigma / _SAMPLES_PER_SIGMA)
        sigma = math.sqrt((kernel.sigma / step) ** 2 - 2 / 3)
        return cls(step, sigma, (kernel.radius + 0.5) / kernel.sigma * sigma)

    @property
    def radius(self) -> int:
        return math.ceil(self.cut - 0.5)


def reach(kernel: GaussianKernel1D) -> int:
    if kernel.radius <= MAX_RADIUS:
        return kernel.radius
    coarse = _Coarse.of(kernel)
    return (coarse.radius + 4) * coarse.step


def _spline(x: NDArray) -> NDArray:
    outer, inner = (np.maximum(edge - abs(x), 0) ** 3 for edge in (2, 1))
    return np.asarray((outer - 4 * inner) / 6)


def _stages(kernel: GaussianKernel1D, start: int, length: int) -> list[Stage]:
    """For pixels from `start`. The coarse grid is the whole image's, so tiling changes nothing."""
    if kernel.radius <= MAX_RADIUS:
        blur = Stage(length, np.array([kernel.weights()]), origin=-kernel.radius)
        return [blur, Stage(length, np.ones((1, 1)))]
    coarse = _Coarse.of(kernel)
    step, radius = coarse.step, coarse.radius
    first = start // step - 1
    count = (start + length - 1) // step + 3 - first
    x = np.arange(-radius, radius + 1)
    curve = np.exp(-0.5 * (x / coarse.sigma) ** 2) * np.minimum(coarse.cut + 0.5 - abs(x), 1)
    shrink = _spline(np.arange(1 - 2 * step, 2 * step) / step) / step
    enlarge = _spline(np.arange(step)[:, None] / step + 1 - np.arange(4))
    origin = (first - radius - 2) * step + 1 - start
    return [
        Stage(count + 2 * radius, shrink[None], down=step, origin=origin),
        Stage(count, curve[None] / curve.sum()),
        Stage(length, enlarge, up=step, offset=start % step),
    ]


def blur(
    run: Run,
    dst: View,
    src: View,
    across: GaussianKernel1D,
    down: GaussianKernel1D,
    border: Border,
    truncate: bool,
) -> None:
    def launch(name: str, stage: Stage, image: View, result: View) -> View:
        scale = float_scale(result.type, truncate=truncate)
        lanes = run.target.multirate_lanes
        launcher = run.kernel(
            "filters/multirate.cl", name, T=image.type, LANES=lanes, **scale.defines
        )
        weights = run.upload(stage.weights.astype("float32")), stage.weights.shape[1]
        args = result, image, border._replace(type=image.type), *weights, *stage[2:]
        if name == "mean_across":
            launcher.over_pixels(result.width, result.height, *args)
        else:
            launcher.over_vectors(result.samples, result.height, *args, scale.argument)
        return result

    floats = src.spec.retyped(F32)
    *first_stages, last_stage = _stages(down, src.top, src.height)
    for stage in first_stages:
        src = launch("mean_down", stage, src, run.image(floats.sized(src.width, stage.length)))
    for stage in _stages(across, 0, src.width):
        src = launch("mean_across", stage, src, run.image(floats.sized(stage.length, src.height)))
    launch("mean_down", last_stage, src, dst)
