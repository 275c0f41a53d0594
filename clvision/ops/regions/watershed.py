from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from clvision.core.calibration import voxel_shape
from clvision.core.errors import ImageError
from clvision.core.image import F32, U32, Kind, Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Argument, Define, Kernel, Run
from clvision.core.lazy import np
from clvision.core.op import Operands
from clvision.core.params import Number, OperandOption
from clvision.core.strips import Strips
from clvision.core.view import View
from clvision.ops.common.components import WORD, check_pixel_count, word_lanes, words_in
from clvision.ops.common.objects import ObjectOp
from clvision.ops.regions._flood import flood
from clvision.ops.regions._objects import is_mask, labelled
from clvision.ops.regions.distance import Distance


class Watershed(ObjectOp, KernelOp):
    """Split the touching objects of a mask at their necks, and label them.

    Every pixel that is not zero is object, and its height is its `distance` from the background.
    Each pixel belongs to the peak that the steepest way up leads to, among 8 neighbours. Two such
    parts become one if the lower peak rises no more than --depth above the highest pass between
    them. The result is u32 labels in raster order, with no lines between them. Objects that do not
    touch are never joined, and an image with no background is one object.

    --with gives markers for that: each is a peak, and a part without one joins its neighbour over
    its highest pass. The labels are the markers' own, and an object that holds no marker becomes 0.
    Markers that are a mask are labelled first, as for `measure`.

    --markers floods the image itself instead, such as a gradient or a stain of membranes. Water
    rises from each marker through the 4 nearest neighbours, and every pixel gets the label whose
    water reaches it first, as from skimage.segmentation.watershed. Level ground is shared by
    distance; where two arrive together, scikit-image may pick the other. NaN is flooded last. With
    --invert the highest values are flooded first.

    With --3d there are 26 neighbours, and 6 for --markers. Distances then follow the file's
    spacing, and --depth is in the widths of a voxel.
    """

    example = "threshold --otsu then watershed cells.png out.png"
    takes_volumes = True
    effort = 15
    gives = Kind.LABELS
    operands = Operands("Markers: a label inside each object to be.", least=0, as_paths=False)
    depth = Number(
        1,
        low=0,
        high=2**28,
        help="How much less than the objects' radius a neck's must be; a larger one splits less.",
    )
    markers = OperandOption(help="Flood the image itself from these labels: a name or a file.")

    def check(self) -> None:
        super().check()
        self.exclusive("depth", "markers")

    def operand_range(self) -> tuple[int, int]:
        return (0, 0) if "depth" in self.given else (int(self.markers), 1)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        # A pixel's index has 31 bits, and counts each row's padding.
        padded = words_in(image.width) * WORD
        check_pixel_count(self.name, image, (2**31 // padded - 2) * image.width)
        if operands and operands[0].type.is_float:
            raise ImageError("watershed needs integers as markers; use `depth --to s32` on them")
        return image.plane(U32)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        markers = operands[0] if operands else None
        if markers and is_mask(run, Strips.whole(markers)):
            markers = labelled(run, markers)
        if markers and self.markers:
            flood(run, dst, src, markers, downwards=self.invert)
            return
        basins = _Basins(run, run.apply(_Heights(invert=self.invert), src), markers)
        basins.merge(-1.0 if markers else float(self.depth))
        basins.paint(dst)


class _Heights(Distance):
    """In a volume, in the widths of a voxel."""

    name = "distance"

    def voxel(self, volume: Spec) -> Sequence[float]:
        return voxel_shape(volume)


class _Basins:
    """The host's half of kernels/regions/basins.h."""

    def __init__(self, run: Run, heights: View, markers: View | None) -> None:
        self._grid = words, height = words_in(heights.width), heights.height
        self._steps = _step_options(heights.spec)
        heights = heights.by_slices() if heights.spec.slice_height else heights
        self._run, self._heights, self._marked = run, heights, markers is not None
        self._links = run.array("uint32", (words * height + 1) * WORD)
        self._inside, peaks = (run.array("uint32", words * height) for _ in range(2))
        self._marker_type = markers.type if markers else U32
        maps = heights, markers or heights, self._marked

        count = run.array("uint32", 1, zeroed=True)
        self._over_words("climb", self._links, self._inside, peaks, count, *maps)
        self._count = int(run.read(count)[0])
        self._basins = run.array("uint32", 4 * self._count)
        self._parents, self._roots = (run.array("uint32", self._count) for _ in range(2))
        self._over_words("start_basins", self._basins, self._parents, self._links, peaks, *maps)
        self._over_words("settle", self._links, self._basins, self._inside, heights)

    def _kernel(self, name: str) -> Kernel:
        run = self._run
        shape = {"LANES": word_lanes(run, F32), "ROWS": run.target.basin_rows}
        return run.kernel(
            "regions/merge_basins.cl", name, T=self._marker_type, **shape, **self._steps
        )

    def _over_words(self, name: str, *args: Argument) -> None:
        self._kernel(name).over_pixels(*self._grid, *args)

    def _over_basins(self, name: str, *args: Argument) -> None:
        self._kernel(name).over_pixels(WORD, words_in(self._count), *args)

    def merge(self, depth: float) -> None:
        """Merge the basins no deeper than `depth`, or if that is negative, those with no marker."""
        run, links, basins, count = self._run, self._links, self._basins, self._count
        parents, shores = self._parents, run.array("uint32", self._inside.length)
        last_round = run.array("uint32", 1, zeroed=True)
        self._over_words("find_shores", shores, links, self._inside, self._heights)
        for round_ in itertools.count(1):
            self._over_basins("gather_merged", self._roots, parents, basins, count)
            for choosing in (0, 1):
                args = shores, basins, self._roots, links, self._heights, depth, choosing
                self._over_words("visit_shores", *args)
            self._over_basins("merge_chosen", parents, last_round, basins, links, count, round_)
            if run.read(last_round)[0] < round_:
                return

    def paint(self, dst: View) -> None:
        run = self._run
        roots, basins = run.read(self._roots), run.read(self._basins).reshape(-1, 4)
        if self._marked:
            labels = basins[:, 0]
        else:
            merged = np.flatnonzero(roots == np.arange(self._count))
            labels = np.zeros(self._count, "uint32")
            labels[merged[np.argsort(basins[merged, 1])]] = np.arange(1, len(merged) + 1)
        self._kernel("paint_basins").over_vectors(
            dst.width, dst.height, dst, run.upload(labels[roots]), self._links, self._inside
        )


def _step_options(image: Spec) -> dict[str, Define]:
    across, down, deep = voxel_shape(image) if image.slice_height else (1, 1, 1)
    lengths = (math.hypot(*step) for step in itertools.product((0, deep), (0, down), (0, across)))
    per_length = ",".join(f"{1 / (length or 1):.9e}f" for length in lengths)
    return {"VOLUME": bool(image.slice_height), "PER_LENGTH": per_length}
