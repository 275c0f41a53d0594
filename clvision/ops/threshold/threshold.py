from clvision.core.colours import CssColour
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.op import Alpha, Node
from clvision.core.params import Choice, Flag, Number
from clvision.core.volume_params import WindowSize
from clvision.ops.common.options import Bordered
from clvision.ops.common.ranges import InRange, bounds_for
from clvision.ops.common.window import MAX_RADIUS, Sized
from clvision.ops.filters.box import Box
from clvision.ops.filters.gaussian import Gaussian
from clvision.ops.threshold._adaptive import AboveLocal, Sauvola
from clvision.ops.threshold._automatic import Automatic, WideAutomatic
from clvision.ops.threshold._fixed import Fixed, Levels, passing
from clvision.ops.threshold._levels import METHODS
from clvision.ops.threshold._transparency import IgnoreAlpha
from clvision.ops.tone.gray import Gray


class Threshold(Bordered, Sized, Levels):
    """Turn a picture into a mask: 255 where it is above a level, and 0 elsewhere.

    Colour is first reduced to its luma. But if `--value` or `--upper` is a colour, or has a number
    for each channel, a pixel passes where all its channels do; grey is equal red, green and blue.
    NaN is never above the level, nor within a range. Alpha is ignored unless it has a number too,
    and a notice says so if any pixel is not opaque.

    `--auto` picks the level from the histogram, as scikit-image does; `--otsu` is `--auto otsu`.
    For f32 that has 256 bins over the finite values (65536 for `li`), and for 32-bit integers at
    most 65536. A flat image's level is its own value, so nothing is above it.

    `--adaptive` gives each pixel a level of its own, for uneven light. With `mean` or `gaussian` it
    is what `box` or `gaussian` makes of the window, less `--offset`. With `sauvola`, the choice for
    text, it is m × (1 + k × (s / R − 1)) for the window's mean m and standard deviation s, where
    R is half of white; blank paper stays white. Sauvola takes u8 and u16.
    """

    example = "threshold --adaptive sauvola page.png out.png"
    alpha = Alpha.CHANNEL
    one_channel = False
    takes_volumes = True
    otsu = Flag(help="Pick the level by Otsu's method.")
    auto = Choice(None, tuple(METHODS), help="Pick the level by this method.")
    adaptive = Choice(None, ("mean", "gaussian", "sauvola"), help="Pick a level for each pixel.")
    size = WindowSize((25, 25), high=2 * MAX_RADIUS + 1, help="The window of --adaptive.")
    offset = Number(0, help="How far below the mean or gaussian the level lies.")
    k = Number(0.2, low=-100, high=100, help="For sauvola; the higher, the less ink.")

    @property
    def averages(self) -> bool:
        return self.adaptive is not None

    @property
    def _is_by_channel(self) -> bool:
        return isinstance(self.value, tuple) or isinstance(self.upper, tuple)

    def check(self) -> None:
        super().check()
        self.exclusive("value", "otsu", "auto", "adaptive")
        if self.value is None:
            if not (self.otsu or self.auto or self.adaptive):
                raise UsageError(
                    "threshold needs --value X, --otsu, --auto METHOD or "
                    "--adaptive mean|gaussian|sauvola"
                )
            self.refuse("upper", reason="without --value")
        elif self.upper is not None:
            self._check_order()
        if self.adaptive is None:
            window = "size", "radius", "border", "border_value"
            self.refuse(*window, "offset", "k", reason="without --adaptive")
            return
        unused = "offset" if self.adaptive == "sauvola" else "k"
        self.refuse(unused, reason=f"with --adaptive {self.adaptive}")
        if self.adaptive == "gaussian" and not all(side % 2 for side in self.window_sides):
            raise UsageError("threshold --adaptive gaussian needs an odd --size")

    def _check_order(self) -> None:
        if isinstance(self.value, CssColour) != isinstance(self.upper, CssColour):
            raise UsageError("threshold --value and --upper are both colours, or both numbers")
        lows, highs = (n if isinstance(n, tuple) else (n,) * 4 for n in (self.value, self.upper))
        if any(high < low for low, high in zip(lows, highs, strict=False)):
            value, upper = map(Levels.value.show, (self.value, self.upper))
            where = " in a channel" if self._is_by_channel else ""
            raise UsageError(f"threshold --upper {upper} is below --value {value}{where}")

    def _by_channel(self, image: Node) -> Node:
        if image.spec.kind.is_classes:
            raise ImageError("labels and palette indices have no colours; give one number")
        numbers = (n for n in (self.value, self.upper) if type(n) is tuple)
        tests_alpha = any(len(each) == image.spec.channels for each in numbers)
        if image.spec.alpha and not tests_alpha:
            image = image.then(IgnoreAlpha())
        spec = image.spec
        tested = spec._replace(channels=3) if spec.channels == 1 else spec
        lows, highs = (self._ends(name, tested) for name in ("value", "upper"))
        ranges = [passing(spec.type, a or 0, b) for a, b in zip(lows, highs, strict=True)]
        low, high = bounds_for(spec, ranges)
        inside, outside = self.outcomes()
        return image.then(InRange(low=low, high=high, inside=inside, outside=outside))

    def _ends(self, name: str, image: Spec) -> tuple[float | None, ...]:
        given = self.given.get(name)
        if isinstance(given, tuple):
            return image.per_channel(given, f"threshold --{name}")
        return (given,) * image.channels

    def compose(self, image: Node, *operands: Node) -> Node:
        if self._is_by_channel:
            return self._by_channel(image)
        image = (image.then(IgnoreAlpha()) if image.spec.alpha else image).then(Gray())
        if self.otsu or self.auto:
            survey = WideAutomatic if image.spec.type.size == 4 else Automatic
            return image.then(survey.like(self, method=self.auto or "otsu"))
        if self.adaptive is None:
            return image.then(Fixed.like(self))
        size = self.window_sides[: len(image.spec.sides)]
        if self.adaptive == "sauvola":
            return image.then(Sauvola.like(self, size=size, k=self.k))
        blur = Box if self.adaptive == "mean" else Gaussian
        mean = image.then(blur.like(self, size=size, radius=None))
        return image.then(AboveLocal.like(self, offset=self.offset), mean)
