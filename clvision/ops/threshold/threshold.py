from clvision.core.errors import UsageError
from clvision.core.op import Node
from clvision.core.params import Choice, Flag, Number, Size
from clvision.ops.common.options import Bordered
from clvision.ops.common.window import MAX_RADIUS, Sized
from clvision.ops.filters.box import Box
from clvision.ops.filters.gaussian import Gaussian
from clvision.ops.threshold._adaptive import AboveLocal, Sauvola
from clvision.ops.threshold._fixed import Fixed, Levels
from clvision.ops.threshold._otsu import Otsu, WideOtsu


class Threshold(Bordered, Sized, Levels):
    """Turn a picture into a mask: 255 where it is above a level, and 0 elsewhere.

    Colour is first reduced to its luma. NaN is never above the level, nor within a range.

    `--otsu` picks the level that best parts the histogram in two, the same as scikit-image's. For
    f32 that has 256 bins over the finite values, and for 32-bit integers at most 65536. A flat
    image's level is its own value, so nothing is above it.

    `--adaptive` gives each pixel a level of its own, for uneven light. With `mean` or `gaussian` it
    is what `box` or `gaussian` makes of the window, less `--offset`. With `sauvola`, the choice for
    text, it is m × (1 + k × (s / R − 1)) for the window's mean m and standard deviation s, where
    R is half of white; blank paper stays white. Sauvola takes u8 and u16.
    """

    example = "threshold --adaptive sauvola page.png out.png"
    otsu = Flag(help="Pick the level by Otsu's method.")
    adaptive = Choice(None, ("mean", "gaussian", "sauvola"), help="Pick a level for each pixel.")
    size = Size((25, 25), high=2 * MAX_RADIUS + 1, help="The window of --adaptive.")
    offset = Number(0, help="How far below the mean or gaussian the level lies.")
    k = Number(0.2, low=-100, high=100, help="For sauvola; the higher, the less ink.")

    @property
    def averages(self) -> bool:
        return self.adaptive is not None

    def check(self) -> None:
        super().check()
        self.exclusive("value", "otsu", "adaptive")
        if self.value is None:
            if not (self.otsu or self.adaptive):
                raise UsageError(
                    "threshold needs --value X, --otsu or --adaptive mean|gaussian|sauvola"
                )
            self.refuse("upper", reason="without --value")
        elif self.upper is not None and self.upper < self.value:
            raise UsageError(f"threshold --upper {self.upper} is below --value {self.value}")
        if self.adaptive is None:
            window = "size", "radius", "border", "border_value"
            self.refuse(*window, "offset", "k", reason="without --adaptive")
            return
        unused = "offset" if self.adaptive == "sauvola" else "k"
        self.refuse(unused, reason=f"with --adaptive {self.adaptive}")
        if self.adaptive == "gaussian" and not all(side % 2 for side in self.window_size):
            raise UsageError("threshold --adaptive gaussian needs an odd --size")

    def compose(self, image: Node, *operands: Node) -> Node:
        if self.otsu:
            return image.then((WideOtsu if image.spec.type.size == 4 else Otsu).like(self))
        if self.adaptive is None:
            return image.then(Fixed.like(self))
        if self.adaptive == "sauvola":
            return image.then(Sauvola.like(self, size=self.window_size, k=self.k))
        blur = Box if self.adaptive == "mean" else Gaussian
        mean = image.then(blur.like(self, size=self.window_size, radius=None))
        return image.then(AboveLocal.like(self, offset=self.offset), mean)
