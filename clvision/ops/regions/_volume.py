"""Distances in a volume, exactly, by a pass along each of z, y and x."""

from __future__ import annotations

import math
from collections.abc import Sequence

from clvision.core.image import F32, S32, Spec
from clvision.core.launch import Kernel, Run, Scalar
from clvision.core.lazy import NDArray, np
from clvision.core.params import Given
from clvision.core.view import View
from clvision.ops.common.components import words_in
from clvision.ops.common.slices import VolumeWindow, slices_within
from clvision.ops.regions._nearest import NO_SITE

# Further than this, following a line's envelope is faster than searching it.
_SEARCHED_STEPS = 32


def has_exact_squares(volume: Spec) -> bool:
    """Whether its squared distances stay below the kernels' FAR."""
    return sum(side**2 for side in volume.sides) < 1 << 30


class VolumeDistances:
    """As `Nearest`, with the rows of a volume counted through all its slices."""

    def __init__(
        self, run: Run, src: View, nonzero: bool, voxel: Sequence[float] | None, squared: bool
    ) -> None:
        """Without the `voxel`'s sides, the distances are in voxels."""
        self._run, self._src, self._nonzero, self._squared = run, src, nonzero, squared
        self._cost = S32 if not voxel and has_exact_squares(src.image) else F32
        self._weights = [Scalar(self._cost, side**2) for side in voxel or (1, 1, 1)]
        self._two_slices = src.spec.plane(S32).one_slice().stacked(2)

    def _along_z(self, name: str) -> Kernel:
        types = {"T": self._src.type, "COST": self._cost}
        lanes = self._run.target.lanes(S32)
        return self._run.kernel("regions/volume_gaps.cl", name, LANES=lanes, **types)

    def ends(self) -> NDArray:
        run, src = self._run, self._src.by_slices()
        ends = run.image(self._two_slices)
        args = ends.by_slices(), src, self._nonzero
        self._along_z("find_ends").over_vectors(src.width, src.height, *args)
        slices = run.read_image(ends).reshape(2, -1)
        return np.where(slices < 0, [[-NO_SITE], [NO_SITE]], slices * src.height).astype("int32")

    def write(self, dst: View, beyond: NDArray | None = None) -> None:
        run, src = self._run, self._src.by_slices()
        # Until the last pass, the result's memory holds costs.
        costs = outer = dst._replace(spec=dst.spec._replace(type=self._cost))
        if beyond is not None:
            gaps = np.stack([-beyond[0], beyond[1] - (src.frames - 1) * src.height]) // src.height
            outer = run.pack(run.upload_image(gaps.reshape(-1, src.width, 1), self._two_slices))
        args = costs.by_slices(), src, outer.by_slices(), beyond is not None, self._nonzero
        self._along_z("costs_along_z").over_vectors(
            src.width, src.height, *args, self._src.image.depth, self._weights[2]
        )
        between, stacks = run.image(costs.spec), run.image(dst.spec.plane(S32))
        self._pass(between, costs, stacks, along_x=False)
        self._pass(dst, between, stacks, along_x=True)

    def _pass(self, dst: View, costs: View, stacks: View, along_x: bool) -> None:
        run, (width, height, depth) = self._run, costs.spec.sides
        lines, weight = height if along_x else width, self._weights[not along_x]
        marks = run.array("uint32", words_in(lines) * depth, zeroed=True)

        def kernel(name: str) -> Kernel:
            types = {"T": self._cost, "COST": self._cost, "OUT": dst.type}
            manner = {"ALONG_X": along_x, "ROOT": along_x and not self._squared}
            return run.kernel("regions/volume_distance.cl", name, **types, **manner)

        views = dst.by_slices(), costs.by_slices()
        kernel("search_nearby").over_vectors(
            width, dst.height, *views, marks, weight, _SEARCHED_STEPS
        )
        kernel("redo_marked").over_pixels(lines, depth, *views, stacks.by_slices(), marks, weight)


class ExpandInVolume(VolumeWindow):
    distances: Given[tuple[float, float, float]] = Given()
    """How far labels grow along x, y and z."""

    @property
    def reach(self) -> int:
        return int(self.distances[2])

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        def kernel(name: str) -> Kernel:
            return run.kernel("regions/volume_nearest.cl", name, T=F32, COST=F32, LABEL=src.type)

        size, furthest = (src.width, src.height), max(self.distances)
        costs, better = (run.image(src.spec.plane(F32)).by_slices() for _ in range(2))
        steps = [run.image(src.spec.plane(S32)).by_slices() for _ in range(3)]
        kernel("start_costs").over_pixels(*size, costs, src.by_slices())
        for axis in (2, 1, 0):
            views, distance = [better, steps[axis], costs], self.distances[axis]
            views = [view.rows_as_frames() for view in views] if axis == 2 else views
            weight = (furthest / distance) ** 2 if distance >= 1 else math.inf
            reach = min(int(distance), src.spec.sides[axis] - 1)
            kernel("search_axis").over_vectors(*size, *views, float(weight), reach, axis == 0)
            costs, better = better, costs
        # A distance that is typed as the root of 13 reaches what lies that far.
        limit = float(furthest) ** 2 * (1 + 2**-22)
        views, front = [dst.by_slices(), src.by_slices(), costs], slices_within(dst, src).start
        kernel("copy_nearest").over_pixels(dst.width, dst.height, *views, *steps, front, limit)
