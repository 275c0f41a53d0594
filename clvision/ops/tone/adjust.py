from __future__ import annotations

from clvision.core.errors import UsageError
from clvision.core.image import Spec
from clvision.core.kinds import PixelFunction, PixelOp, SurveyOp
from clvision.core.launch import Run
from clvision.core.lengths import Factor
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Choice, Given
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.alpha import Premultiply
from clvision.ops.common.colours import as_picture, is_rgb
from clvision.ops.common.summary import Summary, by_channel, summarize
from clvision.ops.common.ycbcr import WEIGHTS

_LUMA = tuple(weight / 10000 for weight in WEIGHTS["bt709"])
# A picture of one hue would otherwise have its noise raised without bound.
_MAX_GAIN = 4


def _factor(help: str) -> Factor[int]:
    return Factor(1, high=1000, may_be_zero=True, help=help)


class _Adjusting(Op):
    alpha = Alpha.CHANNEL
    brightness = _factor("Multiplies each value; 0 is black.")
    contrast = _factor("Multiplies its distance from middle grey.")
    saturation = _factor("Multiplies its distance from the pixel's luma; 0 is grey.")


class Adjust(_Adjusting):
    """Change brightness, contrast, saturation and white balance.

    The three factors are those of CSS's filters, and 1 changes nothing. In this order, a value v
    becomes brightness × v, then m + contrast × (v − m) where m is half of white, then
    y + saturation × (v − y) where y is the pixel's BT.709 luma. The arithmetic is f32. Integers
    are rounded and saturated once, at the end. Alpha stays as it is.

    `--white-balance auto` comes first, and takes the scene to be grey on average. It multiplies
    each channel by the mean luma over that channel's mean, but by no more than 4 and no less than
    1/4. Pixels count by their alpha.
    """

    example = "adjust --brightness 1.1 --contrast 1.2 --saturation 1.6 scene.png out.png"
    mixes_channels = True
    takes_volumes = True
    averages = True
    uses_white = True
    white_balance = Choice(None, ("auto",), help="Take away a colour cast.")

    def check(self) -> None:
        super().check()
        if not self.given:
            raise UsageError(
                "adjust needs --brightness X, --contrast X, --saturation X or --white-balance auto"
            )

    def compose(self, image: Node, *operands: Node) -> Node:
        picture = as_picture(self, image)
        if self.white_balance and is_rgb(picture.spec):
            return picture.then(_GreyWorld.like(self))
        changes = self.brightness, self.contrast, self.saturation if is_rgb(picture.spec) else 1
        return picture if changes == (1, 1, 1) else picture.then(_Apply.like(self))


class _Apply(_Adjusting, PixelOp):
    name = "adjust"
    gains: Given[tuple[float, ...]] = Given((1, 1, 1))

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        gains = (gain * self.brightness for gain in self.gains)
        args = *gains, self.contrast, self.saturation, image.white
        weights = {"RED_WEIGHT": f"{_LUMA[0]}f", "BLUE_WEIGHT": f"{_LUMA[2]}f"}
        return PixelFunction("tone/adjust.cl", tuple(map(float, args)), weights, all_channels=True)


class _GreyWorld(_Adjusting, SurveyOp[list[Summary]]):
    name = "adjust"

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> list[Summary]:
        return summarize(run, run.apply(Premultiply(), image) if image.spec.alpha else image)

    def decide(self, run: Run, findings: list[list[Summary]], image: Spec) -> Op:
        means = [float(each.finite_sum / (each.finite or 1)) for each in by_channel(findings, 3)]
        luma = sum(weight * mean for weight, mean in zip(_LUMA, means, strict=True))
        gains = (luma / mean if mean > 0 and luma > 0 else 1 for mean in means)
        limited = tuple(min(max(gain, 1 / _MAX_GAIN), _MAX_GAIN) for gain in gains)
        return _Apply.like(self, gains=limited)
