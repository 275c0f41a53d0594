import math

from clvision.core.image import INTEGER_TYPES, MAX_SIDE
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run
from clvision.core.op import Node
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.core.volume_params import NumberPerAxis, along_axes
from clvision.ops.regions import _nearest
from clvision.ops.regions._volume import ExpandInVolume


class ExpandLabels(WindowOp):
    """Grow labels into the background, without letting one overrun another.

    A pixel that is zero takes the value of the nearest one that is not, if that is at most
    --distance away, as in skimage.segmentation.expand_labels. Of equally near ones the leftmost
    counts, then the upper. The type, palette indices and colours are kept, so no class is invented;
    in a colour image the background is black. With no labels, nothing changes.
    """

    example = "threshold --otsu then label then expand-labels --distance 20 cells.png out.png"
    takes_volumes = True
    types = INTEGER_TYPES
    distance = NumberPerAxis(
        1, low=0, high=MAX_SIDE, help="How far labels grow, in pixels; with --3d, also XxYxZ."
    )

    def border_size(self) -> BorderSize:
        return BorderSize.of(int(self.distance))

    def border_mode(self) -> str:
        return "replicate"

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        return image.then(ExpandInVolume(step=self, distances=along_axes(self.distance)))

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        # Comparing roots lets a distance typed as the root of 13 reach what lies that far.
        limit = round(self.distance**2)
        limit = min(limit - (math.sqrt(limit) > self.distance), _nearest.farthest(src.spec))
        _nearest.Nearest(run, "regions/expand_labels.cl", src, True, limit).write(dst)
