"""Resamples a volume: along z, then along x by the flat kernels, and then along y."""

from __future__ import annotations

from collections.abc import Sequence

from clvision.core.border import Border
from clvision.core.image import F32, Spec
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.options import Rounded
from clvision.ops.common.scale import float_scale
from clvision.ops.common.slice_sums import SliceWeights, weigh_slices
from clvision.ops.common.slices import OnVolume, listed, new_volume, pick_rows
from clvision.ops.geometry._resample import Resample
from clvision.ops.geometry._weights import Axis, Taps, taps


class ResampleVolume(Rounded, OnVolume):
    moves_pixels = True
    axes: Given[tuple[Axis, Axis, Axis]] = Given()

    @property
    def _picks(self) -> bool:
        return self.axes[0].filter == "nearest"

    @property
    def alpha(self) -> Alpha:  # type: ignore[override]
        return Alpha.CHANNEL if self._picks else Alpha.WEIGHT

    @property
    def overshoots(self) -> bool:
        return self.axes[0].filter in ("bicubic", "lanczos")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        sides, first, steps = zip(*((a.result, a.first, a.step) for a in self.axes), strict=True)
        return image.resampled_volume(sides, first, steps)

    def _slice_taps(self, box: Rect) -> Taps:
        height, every = self.axes[1].result, taps(self.axes[2])
        own = slice(box.top // height, box.bottom // height)
        return Taps(every.first[own], every.weights[own])

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        deep = self._slice_taps(box)
        return [image.slices(int(deep.first[0]), int(deep.first[-1]) + deep.length)]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        (across, down, _), deep = self.axes, self._slice_taps(dst.box)
        deep = deep._replace(first=deep.first - src.top // down.source)
        if self._picks:
            rows = new_volume(run, src.spec, src.width, down.result, dst.spec.depth)
            lists = (run.upload(_heaviest(each)) for each in (taps(down), deep))
            pick_rows(run, rows, src, Border(), 0, *lists)
            _resample_rows(run, dst.alone(), rows, across)
            return
        slices = new_volume(run, src.spec.retyped(F32), src.width, down.source, dst.spec.depth)
        _weigh(run, slices.by_slices(), src.by_slices(), deep, truncate=False)
        narrow = run.image(slices.spec.sized(dst.width, slices.height))
        _resample_rows(run, narrow, slices, across)
        dst, narrow = (view.by_slices().rows_as_frames() for view in (dst, narrow))
        _weigh(run, dst, narrow, taps(down), truncate=self.truncates)


def _heaviest(along: Taps) -> NDArray:
    return np.asarray(along.first + along.weights.argmax(axis=1), "int32")


def _resample_rows(run: Run, dst: View, src: View, across: Axis) -> None:
    same = Axis(src.height, src.height, "nearest" if across.filter == "nearest" else "bilinear")
    Resample(across=across, down=same).apply(run, dst, src)


def _weigh(run: Run, dst: View, src: View, along: Taps, *, truncate: bool) -> None:
    rows = listed(run, range(src.height), [0], src.height, "replicate")
    slices = np.add.outer(along.first, np.arange(along.length)).astype("int32")
    table = SliceWeights(rows, run.upload(slices), run.upload(along.weights), along.length)
    weigh_slices(run, dst, src, Border(), table, float_scale(dst.type, 1, truncate), is_mean=True)
