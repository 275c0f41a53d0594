from __future__ import annotations

from collections.abc import Sequence

from clvision.core.calibration import voxel_shape
from clvision.core.errors import ImageError
from clvision.core.image import U32, Kind, Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Run
from clvision.core.op import Operands
from clvision.core.params import Number, OperandOption
from clvision.core.strips import Strips
from clvision.core.view import View
from clvision.ops.common.components import WORD, check_pixel_count, words_in
from clvision.ops.common.objects import ObjectOp
from clvision.ops.regions._basins import Basins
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
        basins = Basins(run, run.apply(_Heights(invert=self.invert), src), markers)
        basins.merge(-1.0 if markers else float(self.depth))
        basins.paint(dst)


class _Heights(Distance):
    """In a volume, in the widths of a voxel."""

    name = "distance"

    def voxel(self, volume: Spec) -> Sequence[float]:
        return voxel_shape(volume)
