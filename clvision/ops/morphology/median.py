from clvision.core.errors import UsageError
from clvision.core.image import Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run
from clvision.core.op import Alpha, Node
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import Bordered
from clvision.ops.common.window import Shaped
from clvision.ops.morphology import _large_median
from clvision.ops.morphology._network import network_source
from clvision.ops.morphology._volume import VolumeMedian

# Every method works on the image with its border laid out, which grows with the window.
_LONGEST_SIDE = 2047
_NINE = "morphology/median_nine.cl"


class Median(Bordered, Shaped, WindowOp):
    """Remove specks and keep edges.

    Of the n samples under the window, in rising order, each sample becomes number n // 2 from 0,
    as in `scipy.ndimage.median_filter`: of an even count, the higher of the middle two. NaN ranks
    above infinity, so it survives only where it fills half the window, and -0 ranks below 0.
    The window may be larger than the image, up to 2047 pixels a side.
    """

    example = "median --size 21 scene.png out.png"
    alpha = Alpha.CHANNEL
    takes_volumes = True

    def check(self) -> None:
        super().check()
        width, height = self.window_size if self.element is None else self.element.shape[-2:-4:-1]
        if max(width, height) > _LONGEST_SIDE:
            raise UsageError(
                f"median takes a window of at most {_LONGEST_SIDE} a side, not {width}x{height}; "
                "`resize` the image smaller first"
            )

    @property
    def effort(self) -> float:
        side = max(self.window_size if self.element is None else self.element.shape[:-1])
        return 0.5 if side <= 5 else 1.5 * side

    def border_size(self) -> BorderSize:
        return self.window.reach

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        outside = self.kernel_border(image.spec)
        return image.then(VolumeMedian(step=self, outside=outside, voxels=self.voxels()))

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        window, border = self.window, self.kernel_border(src.spec)
        reach = max(window.reach)
        if reach > run.target.median_network_reach:
            _large_median.apply(run, dst, src, window, border)
            return
        lanes = run.target.lanes(src.type)
        by_keys = run.target.median_compares_keys
        keys = None if not by_keys else lanes if src.type.size == 4 else lanes // 2
        is_nine = by_keys and src.type.size <= 2 and (reach, window.area) == (1, 9)
        rows = 8 if (not by_keys and reach == 2) or (is_nine and src.type.size == 1) else 4
        run.kernel(
            _NINE if is_nine else network_source(window, rows, src.channels, keys),
            "stencil",
            T=src.type,
            OUT=src.type,
            CHANNELS=src.channels,
            RADIUS_X=window.reach.left,
            RADIUS_Y=window.reach.top,
            ROWS=rows,
            LANES=lanes,
        ).over_vectors(dst.samples, dst.height, dst, src, border)
