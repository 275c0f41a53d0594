"""Weighted sums in a volume.

A separable filter sums along z first. That pass leaves rows of the border between the slices, so
the flat kernels can then take all slices at once as one tall image.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.image import F32, S32, PixelType, Spec
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.params import Given
from clvision.core.view import Array, View
from clvision.ops.common import matrix_filter, separable_filter
from clvision.ops.common.scale import Scale, float_scale, integer_scale, sum_range
from clvision.ops.common.slice_sums import SliceWeights, weigh_slices
from clvision.ops.common.slices import (
    LaidOut,
    VolumeWindow,
    listed,
    new_volume,
    pick_rows,
    slices_within,
)
from clvision.ops.common.tables import on_device
from clvision.ops.common.weights import Weights


class Factors(NamedTuple):
    """Weights that are the products of three lists, each of an odd length."""

    across: Sequence[float]
    down: Sequence[float]
    deep: Sequence[float]
    divisor: float = 1
    is_blur: bool = False
    """Whether each list is symmetric and adds up to 1, so that a flat volume must stay flat."""

    @classmethod
    def of_mean(cls, lists: Sequence[Sequence[int]], type: PixelType) -> Factors:
        """Integers stay so for a volume of integers, which is then summed exactly."""
        across, down, deep = ([*each, *[0] * (1 - len(each) % 2)] for each in lists)
        if not type.is_float:
            return cls(across, down, deep, sum(across) * sum(down) * sum(deep))
        across, down, deep = (np.divide(each, sum(each)).tolist() for each in (across, down, deep))
        return cls(across, down, deep, is_blur=all(len(each) % 2 for each in lists))

    @property
    def is_integer(self) -> bool:
        return all(isinstance(weight, int) for each in self[:3] for weight in each)

    @property
    def totals(self) -> tuple[float, float]:
        """Of the positive products, and of the negative ones."""
        lists = self.across, self.down, self.deep
        size = math.prod(sum(map(abs, each)) for each in lists)
        total = math.prod(map(sum, lists))
        return (total + size) // 2, (total - size) // 2


def _scale(
    dst: View, src: View, totals: tuple[float, float] | None, divisor: float, truncate: bool
) -> Scale:
    """With `totals` the weights are integers."""
    if totals and not src.type.is_float:
        return integer_scale(dst.type, sum_range(src.type, *totals), int(divisor), truncate)
    return float_scale(dst.type, divisor, truncate)


def _repeated(run: Run, weights: tuple[float, ...], type: PixelType, count: int) -> Array:
    return run.upload(np.tile(np.array(weights, type.dtype), count))


def separable(
    run: Run, dst: View, src: View, factors: Factors, border: Border, truncate: bool
) -> None:
    across, down, deep, divisor, is_blur = factors
    scale = _scale(dst, src, factors.totals if factors.is_integer else None, divisor, truncate)
    type = F32 if scale.sum is F32 else S32
    (width, height, depth), own = src.spec.sides, slices_within(dst, src)
    margin, reach = len(down) // 2, len(deep) // 2
    table = SliceWeights(
        listed(run, range(-margin, height + margin), [0], height, border.mode),
        listed(run, own, range(-reach, reach + 1), depth, border.mode),
        on_device(run, _repeated, tuple(deep), type, len(own)),
        len(deep),
    )
    sums = new_volume(run, src.spec.retyped(type), width, height + 2 * margin, len(own))
    unscaled = float_scale(F32) if type is F32 else integer_scale(S32, (0, 0), 1, False)
    weigh_slices(run, sums.by_slices(), src.by_slices(), border, table, unscaled, is_blur)

    gain = 1 if is_blur else sum(deep)
    border = Border(border.mode, tuple(value * gain for value in border.values), type)
    apart = run.image(sums.spec.retyped(dst.type)) if margin else dst
    # Only the list of taps leaves out weights of 0, which would otherwise pass a NaN on.
    hides_nan = src.type.is_float and not (all(across) and all(down))
    if hides_nan or max(len(across), len(down)) // 2 > separable_filter.MAX_RADIUS:
        matrix_filter.two_passes(run, apart, sums, np.array(across), np.array(down), border, scale)
    else:
        separable_filter.separable(run, apart, sums, across, down, border, scale, anchored=is_blur)
    if margin:
        rows = listed(run, range(margin, margin + height), [0], height + margin, "replicate")
        slices = listed(run, range(len(own)), [0], len(own), "replicate")
        pick_rows(run, dst, apart, Border(), 0, rows, slices)


def _factors_of(weights: Weights, type: PixelType) -> Factors | None:
    depth, height, width = weights.matrix.shape
    if not (outer := Weights(weights.matrix.reshape(depth, -1), 1).factors):
        return None
    if not (inner := Weights(outer[0].reshape(height, width), 1).factors):
        return None
    # The sums along z are kept in 32 bits.
    if weights.is_integer and not type.is_float and abs(outer[1]).sum() > S32.highest // 2**16:
        return None
    return Factors(inner[0].tolist(), inner[1].tolist(), outer[1].tolist(), weights.divisor)


def correlate(
    run: Run, dst: View, src: View, weights: Weights, border: Border, truncate: bool
) -> None:
    """With a (depth, height, width) matrix."""
    if factors := _factors_of(weights, src.type):
        separable(run, dst, src, factors, border, truncate)
        return
    matrix = weights.matrix
    scale = _scale(
        dst, src, weights.totals if weights.is_integer else None, weights.divisor, truncate
    )
    laid_out = LaidOut.of(run, dst, src, border, matrix.shape)
    offsets, values = laid_out.offsets(matrix), matrix[matrix != 0].astype(scale.sum.dtype)
    args = laid_out.volume, run.upload(offsets), run.upload(values), len(values), scale.argument
    defines = {"T": src.type, "LANES": run.target.slice_lanes, **scale.defines}
    kernel = run.kernel("filters/weigh_voxels.cl", "weigh_voxels", **defines)
    kernel.over_vectors(dst.samples, dst.height, dst.by_slices(), *args)


class SeparableFilter(VolumeWindow):
    factors: Given[Factors] = Given()
    truncate: Given[bool] = Given(False)
    to: Given[PixelType | None] = Given(None)
    """For a part of its step's work, whose result is not the step's."""

    @property
    def reach(self) -> int:
        return len(self.factors.deep) // 2

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(self.to) if self.to else super().infer(image)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        separable(run, dst, src, self.factors, self.outside, self.truncate)


class MatrixFilter(VolumeWindow):
    weights: Given[Weights] = Given()

    @property
    def reach(self) -> int:
        return len(self.weights.matrix) // 2

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        correlate(run, dst, src, self.weights, self.outside, self.step.truncates)
