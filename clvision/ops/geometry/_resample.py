"""Separable resampling: what `resize` and the pyramids come down to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clvision.core.image import F32, U8, U16, Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.op import Alpha, Node
from clvision.core.params import Given
from clvision.core.region import BorderSize, Rect
from clvision.core.sizes import ceil_div, round_up
from clvision.core.view import Array, View
from clvision.ops.common.bits import bits_of
from clvision.ops.common.interpolation import rounding_bias
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.common.regions import Invalidate
from clvision.ops.common.tables import on_device
from clvision.ops.geometry._weights import Axis, taps
from clvision.ops.geometry.pad import Pad

# The one-pass kernel makes this many rows at once, from this many samples of each input row.
_LANES = 8
_CAPACITY = 768
_GPU_GROUP = 32 * _LANES
# Longer sums need the two-pass kernels, which add them in groups to keep 16 bits exact.
_MAX_TAPS = 128


class _Table(NamedTuple):
    first: Array
    weights: Array
    length: int


class Resampling(Bordered, Rounded, MappedOp):
    """The kernels. Their weights have the border `replicate` built in."""

    name = "resize"
    moves_pixels = True

    @property
    def filter(self) -> str:
        """That of either side: they differ only between area and bilinear."""
        raise NotImplementedError

    def axes(self, image: Spec) -> tuple[Axis, Axis]:
        """Across, and down."""
        raise NotImplementedError

    @property
    def alpha(self) -> Alpha:
        return Alpha.CHANNEL if self.filter == "nearest" else Alpha.WEIGHT

    @property
    def overshoots(self) -> bool:
        return self.filter in ("bicubic", "lanczos")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        x, y = self.axes(image)
        return image.resampled(x.result, y.result, (x.first, y.first), (x.step, y.step))

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        rows = taps(self.axes(image)[1])
        first, last = int(rows.first[box.top]), int(rows.first[box.bottom - 1])
        return [image.rows(first, last + rows.length)]

    def _tile(self, x: Axis, channels: int, length: int, row_taps: int) -> int:
        """How many of a row's samples the one-pass kernel can make at once; 0 if it cannot."""
        if max(length, row_taps) > _MAX_TAPS or x.source * channels < _LANES:
            return 0
        room = (_CAPACITY - 2 * _LANES) // channels - length - 2
        pixels = max(room, 0) * x.result // x.source
        return min(pixels - pixels % (32 if pixels >= 32 else _LANES), 2048) * channels

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        x, y = self.axes(src.image)
        factor = _square_factor(x, y)
        if factor in run.target.shrink_factors and src.type in (U8, U16) and not self.truncates:
            options = {"T": src.type, "CHANNELS": src.channels, "FACTOR": factor}
            kernel = run.kernel("geometry/shrink.cl", "shrink", **options)  # type: ignore[arg-type]
            kernel.over_vectors(dst.width, dst.height, dst, src, dst.top, src.top)
            return
        rows = on_device(run, _row_table, y)
        columns = on_device(run, _column_table, x, src.channels)
        if self.filter == "nearest":
            kernel = run.kernel("geometry/pick.cl", "pick", T=bits_of(src.type), ROWS=8, LANES=4)
            kernel.over_vectors(
                dst.samples, dst.height, dst, src, rows.first, columns.first, dst.top, src.top
            )
            return
        down = *rows, dst.top, src.top
        across = *columns, rounding_bias(src.spec, self.truncates)
        if tile := self._tile(x, src.channels, columns.length, rows.length):
            built_in = rows.length in run.target.resample_unrolled_taps
            careful = src.type.is_float or self.truncates
            kernel = run.kernel(
                "geometry/resample.cl",
                "resample",
                T=src.type,
                LANES=_LANES,
                CAPACITY=_CAPACITY,
                MAX_TAPS=_MAX_TAPS,
                KEEP_FLAT=careful,
                TAPS=rows.length if rows.length == columns.length and built_in else 0,
            )
            bands = ceil_div(dst.height, _LANES)
            tiles, group = (
                (ceil_div(dst.samples, tile), _GPU_GROUP) if run.target.shares_tiles else (1, 1)
            )
            kernel.launch((tiles * group, bands), (group, 1), dst, src, tile, *down, *across)
            return
        between = run.image(src.spec.retyped(F32).sized(src.width, dst.height))
        first, second = (
            run.kernel("geometry/resample_long.cl", name, T=src.type, LANES=_LANES, KEEP_FLAT=True)
            for name in ("resample_down", "resample_across")
        )
        first.over_vectors(src.samples, dst.height, between, src, *down)
        second.over_pixels(dst.samples, dst.height, dst, between, *across)


class Resample(Resampling):
    """Along axes that have been worked out for one size of image, under any border."""

    across: Given[Axis] = Given()
    down: Given[Axis] = Given()

    @property
    def filter(self) -> str:
        return self.across.filter

    def axes(self, image: Spec) -> tuple[Axis, Axis]:
        return self.across, self.down

    def compose(self, image: Node, *operands: Node) -> Node | None:
        """Any border but `replicate` is laid out beforehand."""
        mode = self.border_mode()
        if mode == "replicate":
            return None
        plain = self.replace(border=None, border_value=None)
        if mode == "undefined":
            (left, right), (top, bottom) = self.across.undefined_ends(), self.down.undefined_ends()
            return image.then(plain).then(Invalidate(by=BorderSize(top, right, bottom, left)))
        across, down = (axis._replace(margin=axis.overhang()) for axis in (self.across, self.down))
        padded = image.then(Pad.like(self, by=BorderSize.of(down.margin, across.margin)))
        return padded.then(plain.replace(across=across, down=down))


def _square_factor(x: Axis, y: Axis) -> int:
    """If each pixel of the result is the mean of a whole square: its side."""
    factor = x.source // x.result
    is_square = x == Axis(factor * x.result, x.result, "area") and y == Axis(
        factor * y.result, y.result, "area"
    )
    return factor if is_square else 0


def _row_table(run: Run, axis: Axis) -> _Table:
    rows = taps(axis)
    return _Table(run.upload(rows.first), run.upload(rows.weights), rows.length)


def _column_table(run: Run, axis: Axis, channels: int) -> _Table:
    """By sample, up to a whole vector, and with each tap's weights together for a GPU's sake."""
    columns, samples = taps(axis), axis.result * channels
    pixel, channel = np.divmod(np.arange(round_up(samples, _LANES), dtype="int32"), channels)
    pixel[samples:], channel[samples:] = axis.result - 1, channels - 1
    first, weights = (
        columns.first.take(pixel) * channels + channel,
        columns.weights.T.take(pixel, 1),
    )
    return _Table(run.upload(first), run.upload(weights), columns.length)
