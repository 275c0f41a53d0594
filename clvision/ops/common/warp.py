"""What rotate, affine, perspective and remap share: their options, and one kernel."""

from __future__ import annotations

import math
from collections.abc import Sequence

from clvision.core.border import KERNEL_MODES
from clvision.core.description import Grid
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import MappedOp
from clvision.core.launch import Argument, Define, Run
from clvision.core.lazy import np
from clvision.core.op import Alpha, Node
from clvision.core.params import Choice, Flag, Given, Matrix, Rows, Size
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, View
from clvision.ops.common.bits import bits_of, border_as_bits
from clvision.ops.common.interpolation import chosen, rounding_bias
from clvision.ops.common.options import Bordered, Rounded, border_option
from clvision.ops.common.tables import on_device
from clvision.ops.common.transforms import inverted
from clvision.ops.common.warp_bands import rows_read

_TAPS = {"nearest": 1, "bilinear": 2, "bicubic": 4}
_TILE = 256
_MAX_SQUARES = 2**22
_FAR = 2**29
# Up to this cosine between a pixel's sides, it still counts as a rectangle.
_MAX_SHEAR = 0.01


class Warping(Bordered, Rounded):
    """The options of a step that reads between pixels."""

    moves_pixels = True
    border = border_option("constant", KERNEL_MODES)
    interpolation = Choice(
        None, tuple(_TAPS), help="By default bilinear; nearest for labels and palette indices."
    )

    @property
    def alpha(self) -> Alpha:
        return Alpha.CHANNEL

    def check(self) -> None:
        super().check()
        if self.interpolation == "nearest":
            self.refuse("rounding", reason="with --interpolation nearest")

    def warped(
        self, image: Node, to_source: Rows, size: tuple[int, int], keeps_scale: bool = False
    ) -> Node:
        how = {"to_source": to_source, "size": size, "keeps_scale": keeps_scale}
        warp = MatrixWarp.like(self, interpolation=chosen(self, image.spec, "bilinear"), **how)
        return image.then(warp)


class ByMatrix(Warping):
    """The options of a warp that the user gives a matrix for."""

    matrix: Matrix[Rows | None] = Matrix(None, help="Row by row, from input to output.")
    inverse = Flag(help="The matrix goes from output to input.")
    size = Size(None, help="The size of the result; by default the input's.")

    def source_matrix(self, numbers: tuple[float, ...]) -> Rows:
        """From the nine that were given: the matrix that goes from output to input."""
        given = tuple(tuple(map(float, numbers[n : n + 3])) for n in (0, 3, 6))
        if (other_way := inverted(given)) is None:
            raise UsageError(
                f"{self.name} --matrix is singular: it flattens the image to a line or a point; "
                "check its numbers, which go row by row"
            )
        return given if self.inverse else other_way

    def by_matrix(self, image: Node, to_source: Rows) -> Node:
        (a, b, _), (c, d, _), last = to_source
        only_shifts = (a, b, c, d, *last) == (1, 0, 0, 1, 0, 0, 1)
        size = self.size or (image.spec.width, image.spec.height)
        return self.warped(image, to_source, size, only_shifts)


class Sampler(Warping, MappedOp):
    """Runs the kernel, with an `interpolation` that has been settled."""

    name = "warp"

    @property
    def alpha(self) -> Alpha:
        return Alpha.CHANNEL if self.interpolation == "nearest" else Alpha.WEIGHT

    @property
    def overshoots(self) -> bool:
        return self.interpolation == "bicubic"

    def launch(self, run: Run, dst: View, src: View, *places: Argument, **defines: Define) -> None:
        taps, type, border = _TAPS[str(self.interpolation)], src.type, self.kernel_border(src.spec)
        if taps == 1:
            type, border = bits_of(type), border_as_bits(border)
        lanes = 8 if taps * src.channels <= 2 else run.target.wide_lanes
        rows = run.target.warp_rows or lanes
        kernel = run.kernel(
            "geometry/warp.cl",
            "warp",
            T=type,
            CHANNELS=src.channels,
            TAPS=taps,
            TILE=_TILE,
            LANES=lanes,
            ROWS=rows,
            **defines,
        )
        group = run.target.warp_group
        across = dst.width if group else ceil_div(dst.width, _TILE)
        items = across, ceil_div(dst.top % rows + dst.height, rows)
        bands, bias = (dst.top, src.top, src.image.height), rounding_bias(src.spec, self.truncates)
        kernel.launch(items, group, dst, src, border, *bands, bias, *places)


class MatrixWarp(Sampler):
    name = "warp"
    to_source: Given[Rows] = Given()
    size: Given[tuple[int, int]] = Given()
    keeps_scale: Given[bool] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        if math.prod(ceil_div(side, _TILE) for side in self.size) > _MAX_SQUARES:
            raise ImageError(
                f"the warp would give a {self.size[0]}x{self.size[1]} image, which is too large; "
                "check its numbers, or give a smaller --size"
            )
        (a, b, left), (c, d, top), _ = self.to_source
        if self.keeps_scale and (a, b, c, d) == (1, 0, 0, 1):
            return image.resampled(*self.size, (left, top))
        grid = _rotated(image.grid, cosine=a, sine=b) if self.keeps_scale else Grid()
        return image.sized(*self.size)._replace(grid=grid)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        corners = [(x, y) for x in (0, self.size[0] - 1) for y in (box.top, box.bottom - 1)]
        heights, depths = (
            [a * x + b * y + c for x, y in corners] for a, b, c in self.to_source[1:]
        )
        # Near the horizon, rounding may send a pixel anywhere.
        if min(depths) * max(depths) <= 1e-2 * max(depth * depth for depth in depths):
            return [image.rect]
        rows = [height / depth for height, depth in zip(heights, depths, strict=True)]
        spread = _TILE * sum(map(abs, self.to_source[1][:2])) / min(map(abs, depths))
        largest = max(map(abs, rows)) + spread
        if not largest < _FAR:
            return [image.rect]
        reach = 3 + 1e-5 * largest
        first, last = math.floor(min(rows) - reach), math.ceil(max(rows) + reach)
        return [rows_read(first, last, image, self.border_mode())]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        source = src.image.width, src.image.height
        squares = on_device(run, _squares, self.to_source, self.size, source)
        self.launch(run, dst, src, squares, int(self.to_source[2][:2] != (0, 0)))


def _rotated(grid: Grid, cosine: float, sine: float) -> Grid:
    """Pixels that are not square have no width and height once they are turned askew."""
    grid = grid.without_origin()
    if grid.scales:
        across, down = (scale.spacing for scale in grid.scales)
        if abs(cosine * sine * (across**2 - down**2)) > _MAX_SHEAR * across * down:
            grid = grid._replace(scales=None)
    return grid.transposed() if abs(sine) > abs(cosine) else grid


def _squares(run: Run, to_source: Rows, size: tuple[int, int], source: tuple[int, int]) -> Array:
    """For each square of the result: three rows of a matrix, and beside two of them its base."""
    matrix = np.array(to_source, "float64")
    matrix /= np.abs(matrix[2]).max() if matrix[2, :2].any() else matrix[2, 2]
    x, y = (np.arange(0, side, _TILE) + _TILE // 2 for side in size)
    local = np.empty((len(y), len(x), 3, 3))
    local[...] = matrix
    local[..., 2] += matrix[:, 0] * x[:, None] + matrix[:, 1] * y[:, None, None]
    table = np.zeros((len(y), len(x), 3, 4), "float32")
    with np.errstate(all="ignore"):
        centre = np.nan_to_num(local[..., :2, 2] / local[..., 2:, 2])
        # A base far outside would cost the pixels inside their precision.
        base = np.clip(centre, 0, source).round()
        local[..., :2, :] -= base[..., None] * local[..., 2:, :]
        table[..., :3] = local
    table.view("int32")[..., :2, 3] = base
    return run.upload(table)
