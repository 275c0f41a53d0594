"""Histograms of oriented gradients: the options and stages that `hog` and `detect` share."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import F32, FILTER_TYPES, MAX_SIDE, Spec
from clvision.core.kinds import MeasureOp
from clvision.core.launch import Kernel, Run
from clvision.core.params import Choice, Flag, Integer, Number, Size
from clvision.core.view import Array, View

Finding = TypeVar("Finding")
Pair = tuple[int, int]

# In the order of their numbers in the kernel.
_NORMS = ("l2hys", "l2", "l1")
_MAX_VALUES = 4096
_LANES = 8


class Cells(NamedTuple):
    histograms: Array
    columns: int
    rows: int


def places(outer: Pair, inner: Pair, stride: Pair) -> Pair:
    """How many times `inner` fits into `outer`, across and down."""
    across, down = (max((o - i) // s + 1, 0) for o, i, s in zip(outer, inner, stride, strict=True))
    return across, down


def block_kernel(run: Run, name: str) -> Kernel:
    return run.kernel("features/hog_blocks.cl", name, LANES=_LANES, ROWS=4)


class HogOp(MeasureOp[Finding]):
    types = FILTER_TYPES
    one_channel = True
    banded = False
    draws = True
    cell = Size((8, 8), high=4096, help="The pixels that share a histogram.")
    block = Size(None, help="The pixels normalised together; whole cells, by default 2×2.")
    block_stride = Size(None, help="The pixels between blocks; whole cells, by default one.")
    bins = Integer(9, low=2, high=64, help="Directions in a histogram.")
    norm = Choice("l2hys", _NORMS, help="How a block is normalised.")
    clip = Number(0.2, positive=True, help="The highest value between l2hys's two passes.")
    signed = Flag(help="Tell a direction from its opposite, so that the bins cover 360°.")

    def check(self) -> None:
        super().check()
        if self.norm != "l2hys":
            self.refuse("clip", reason=f"with --norm {self.norm}")
        self.check_multiple("--block", self.block_size, "--cell", self.cell)
        self.check_multiple("--block-stride", self.block_step, "--cell", self.cell)
        if self.block_length > _MAX_VALUES:
            raise UsageError(
                f"{self.name} would have {self.block_length} values in a block, "
                f"and may have at most {_MAX_VALUES}; "
                "use a smaller --block, a larger --cell or fewer --bins"
            )

    def check_multiple(self, option: str, size: Pair, unit_option: str, unit: Pair) -> None:
        if size[0] % unit[0] or size[1] % unit[1]:
            raise UsageError(
                f"{self.name} {option} {size[0]}x{size[1]} must be a multiple of "
                f"{unit_option} {unit[0]}x{unit[1]}"
            )

    @property
    def block_size(self) -> Pair:
        return self.block or (2 * self.cell[0], 2 * self.cell[1])

    @property
    def block_step(self) -> Pair:
        return self.block_stride or self.cell

    @property
    def block_length(self) -> int:
        across, down = places(self.block_size, self.cell, self.cell)
        return across * down * self.bins

    def blocks_in(self, size: Pair) -> Pair:
        return places(size, self.block_size, self.block_step)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if image.width // self.cell[0] * self.block_length > MAX_SIDE:
            raise ImageError(f"{image.width} pixels are too wide for {self.name}; `crop` the image")
        return image

    def cells(self, run: Run, image: View) -> Cells:
        columns, rows = places((image.width, image.height), self.cell, self.cell)
        histograms = run.array("float32", columns * rows * self.bins)
        options = *self.cell, int(self.signed), 255 / image.spec.white
        run.kernel(
            "features/hog_cells.cl", "hog_cells", T=image.type, LANES=_LANES, BINS=self.bins
        ).over_pixels(columns, rows, histograms, columns, image, *options)
        return Cells(histograms, columns, rows)

    def descriptor(self, run: Run, image: View) -> View | None:
        """A row of values for each row of blocks, or None if no block fits."""
        across, down = self.blocks_in((image.width, image.height))
        if not across or not down:
            return None
        cells, (width, height) = self.cells(run, image), self.cell
        blocks = run.image(Spec(across * self.block_length, down, 1, F32))
        steps = self.block_step[0] // width * self.bins, self.block_step[1] // height
        shape = self.block_size[0] // width * self.bins, self.block_size[1] // height
        block_kernel(run, "hog_blocks").over_pixels(
            across,
            down,
            *(blocks, across, cells.histograms, cells.columns * self.bins, *steps, *shape),
            *(_NORMS.index(self.norm), float(self.clip)),
        )
        return blocks
