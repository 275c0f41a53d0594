"""What the ops on volumes share. A volume's slices lie one below the other in one tall image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clvision.core.border import Border
from clvision.core.image import Spec
from clvision.core.kinds import Columns, MappedOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, ForStep, Node, Op
from clvision.core.params import Given
from clvision.core.region import BorderSize, Rect, grown
from clvision.core.view import Array, View
from clvision.ops.common.bits import bits_of, border_as_bits
from clvision.ops.common.tables import on_device

OUTSIDE = -1
MAX_WINDOW = 1023
"""The longest side of a window in a volume."""
# Pixels after a laid-out row's end, so that any vector of it can be read whole.
_SPARE = 32


def bordered(indices: NDArray, size: int, mode: str) -> NDArray:
    """The index within `size` that each stands for, or OUTSIDE; as kernels/lib/border.h has it."""
    if mode == "constant":
        inside = np.where((indices >= 0) & (indices < size), indices, OUTSIDE)
    elif mode == "replicate":
        inside = indices.clip(0, size - 1)
    elif mode == "wrap":
        inside = indices % size
    else:
        mirror = 2 * size - (1 if mode == "reflect" else 2)
        folded = indices % (2 * size if mode == "reflect" else max(mirror, 1))
        inside = np.where(folded < size, folded, mirror - folded)
    return np.asarray(inside, "int32")


def listed(run: Run, starts: range, offsets: Sequence[int], size: int, mode: str) -> Array:
    """For each start, the `bordered` index at each offset from it."""
    return on_device(run, _listed, starts, tuple(offsets), size, mode)


def _listed(run: Run, starts: range, offsets: tuple[int, ...], size: int, mode: str) -> Array:
    return run.upload(bordered(np.add.outer(starts, offsets), size, mode))


def pick_rows(
    run: Run, dst: View, src: View, border: Border, left: int, rows: Array, slices: Array
) -> None:
    kernel = run.kernel("common/pick_rows.cl", "pick_rows", T=bits_of(src.type), ROWS=4)
    args = dst.by_slices(), src.by_slices(), border_as_bits(border), left, rows, slices
    kernel.over_vectors(dst.samples, dst.height, *args)


def new_volume(run: Run, like: Spec, width: int, height: int, depth: int) -> View:
    return run.image(like._replace(width=width, height=height * depth, slice_height=height))


def surrounded(run: Run, src: View, border: Border, margin: BorderSize, slices: range) -> View:
    """Those slices, which may lie outside `src`, each with a margin."""
    width, height, depth = src.spec.sides
    rows = range(-margin.top, height + margin.bottom)
    dst = new_volume(run, src.spec, margin.left + width + margin.right, len(rows), len(slices))
    row_list = listed(run, rows, [0], height, border.mode)
    slice_list = listed(run, slices, [0], depth, border.mode)
    pick_rows(run, dst, src, border, -margin.left, row_list, slice_list)
    return dst


def slices_within(dst: View, src: View) -> range:
    """Those of `src` at the place of `dst`."""
    first = (dst.top - src.top) // src.spec.slice_height
    return range(first, first + dst.spec.depth)


class LaidOut(NamedTuple):
    """A volume with its border, in which a kernel can read any window without a test."""

    volume: View
    """By slices. The window of the result's first voxel begins at its first."""

    @classmethod
    def of(
        cls,
        run: Run,
        dst: View,
        src: View,
        border: Border,
        shape: Sequence[int],
        spare_rows: int = 0,
    ) -> LaidOut:
        """For windows of (depth, height, width), all odd."""
        deep, down, across = (side // 2 for side in shape)
        own = slices_within(dst, src)
        margin = BorderSize(down, across + _SPARE, down + spare_rows, across)
        slices = range(own.start - deep, own.stop + deep)
        return cls(surrounded(run, src, border, margin, slices).by_slices())

    def offsets(self, window: NDArray) -> NDArray:
        """The bytes from a window's first voxel to each that is not zero."""
        z, y, x = np.nonzero(window)
        strides = self.volume.strides
        return np.asarray(z * strides.frame + y * strides.y + x * strides.x, "int64")


def with_odd_sides(window: NDArray) -> NDArray:
    """So that the anchor, at size // 2, is the centre."""
    return np.pad(window, [(0, 1 - side % 2) for side in window.shape])


class OnVolume(ForStep, MappedOp):
    """Its step has seen to alpha."""

    takes_volumes = True
    alpha = Alpha.CHANNEL
    outside: Given[Border] = Given(Border())


class VolumeWindow(OnVolume):
    """Reads a window. `apply` takes the slices that it is handed for the whole volume."""

    @property
    def reach(self) -> int:
        """The most slices that it reads on either side."""
        raise NotImplementedError

    @property
    def wraps(self) -> bool:
        return self.outside.mode == "wrap"

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return self.step.infer(image)  # type: ignore[no-any-return]

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        halo = self.reach * image.slice_height
        return [image.rows(*grown(box.top, box.bottom, halo, image.height, self.wraps))]


class Picked(OnVolume):
    """A volume of `sides`, whose voxel (x, y, z) is at `first` + (x, y, z) × `steps` of this one.

    The step along x is 1.
    """

    sides: Given[tuple[int, ...]] = Given()
    first: Given[tuple[int, ...]] = Given((0, 0, 0))
    steps: Given[tuple[int, ...]] = Given((1, 1, 1))

    def nodata(self, image: Spec) -> float | None:
        return image.nodata

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.resampled_volume(self.sides, self.first, self.steps)

    def _slices(self, box: Rect, image: Spec) -> NDArray:
        own = np.arange(box.top // self.sides[1], box.bottom // self.sides[1])
        return bordered(self.first[2] + own * self.steps[2], image.depth, self.outside.mode)

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        slices = self._slices(box, image)
        inside = slices[slices != OUTSIDE].tolist() or [0]
        return [image.slices(min(inside), max(inside) + 1)]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        height, (left, top, _), down = src.spec.slice_height, self.first, self.steps[1]
        rows = range(top, top + self.sides[1] * down, down)
        slices = self._slices(dst.box, src.image)
        slices[slices != OUTSIDE] -= src.top // height
        lists = listed(run, rows, [0], height, self.outside.mode), run.upload(slices)
        pick_rows(run, dst, src, self.outside, left, *lists)


def through_all_slices(op: Op, images: Sequence[Node]) -> tuple[Node, ...]:
    """An extra image of one slice serves all of the first image's."""
    spec = images[0].spec
    if spec.depth == 1 or (op.operands and op.operands.any_size):
        return tuple(images)
    repeated, one = Picked(step=op, sides=spec.sides, steps=(1, 1, 0)), (*spec.sides[:2], 1)
    return tuple(each.then(repeated) if each.spec.sides == one else each for each in images)


def with_z(columns: Columns) -> Columns:
    """With `z` after `y`."""
    after = [name for name, _ in columns].index("y") + 1
    return *columns[:after], ("z", columns[after - 1][1]), *columns[after:]


def place_columns(x: NDArray, row: NDArray, image: Spec) -> dict[str, NDArray]:
    """x and y; and in a volume, whose rows count through all its slices, z."""
    if not image.slice_height:
        return {"x": x, "y": row}
    z, y = np.divmod(row, image.slice_height)
    return {"x": x, "y": y, "z": z}
