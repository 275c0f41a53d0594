"""What dilation, erosion and the steps made of them share."""

from __future__ import annotations

from functools import cached_property
from typing import ClassVar

from clvision.core.border import Border
from clvision.core.image import Spec
from clvision.core.kinds import WindowOp
from clvision.core.launch import Run
from clvision.core.op import Alpha, Node
from clvision.core.params import Integer
from clvision.core.region import BorderSize
from clvision.core.view import View
from clvision.ops.common.options import BORDER_MODES, Bordered, border_option
from clvision.ops.common.window import MAX_RADIUS, Shaped, Window, box
from clvision.ops.morphology._flat import extreme
from clvision.ops.morphology._volume import Layers, VolumeExtreme, layers_of, mirrored


class Morphology(Bordered, Shaped):
    """The options of a step that erodes or dilates."""

    takes_volumes = True
    border = border_option("ignore", (*BORDER_MODES, "ignore"))
    iterations = Integer(1, low=1, high=10000, help="Repeat each erosion and each dilation.")


class Extreme(Morphology, WindowOp):
    """The largest or the smallest value under a window."""

    alpha = Alpha.CHANNEL
    largest: ClassVar[bool]

    @cached_property
    def footprint(self) -> Window:
        window = self.window.mirrored() if self.largest else self.window
        return box(window.reach.scaled(self.iterations)) if self.iterations > 1 else window

    @property
    def overshoots(self) -> bool:
        """An element may lie wholly outside the image, and the least of nothing is the highest."""
        return self.element is not None and not self.largest

    def border_size(self) -> BorderSize:
        return self.footprint.reach

    def compose(self, image: Node, *operands: Node) -> Node | None:
        # Repeating a box is one larger box, as long as the border rule brings nothing new in.
        if self.iterations == 1 or (
            self.window.is_box
            and self.border_mode() in ("ignore", "replicate")
            and max(self.window.reach) * self.iterations <= MAX_RADIUS
        ):
            return None
        once = self.replace(iterations=None)
        for _ in range(self.iterations):
            image = image.then(once)
        return image

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image

    def kernel_border(self, image: Spec) -> Border:
        # A named shape holds every pixel that replicating could bring in; an element may not.
        if self.border_mode() == "ignore" and self.element is not None:
            loses = image.type.lowest if self.largest else image.type.highest
            return Border("constant", (loses,) * image.channels, image.type)
        return super().kernel_border(image)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        extreme(run, dst, src, self.footprint, self.kernel_border(src.spec), self.largest)

    def compose_volume(self, image: Node, *operands: Node) -> Node:
        if self.element is None and self.shape == "box":
            self.check_sides(self.window_sides)
            depth = self.window_sides[2]
            layers: Layers = {self.window: range(-(depth // 2), (depth + 1) // 2)}
        else:
            layers = layers_of(self.voxels())
        once = VolumeExtreme(
            step=self,
            outside=self.kernel_border(image.spec),
            layers=mirrored(layers) if self.largest else layers,
            largest=self.largest,
        )
        for _ in range(self.iterations):
            image = image.then(once)
        return image
