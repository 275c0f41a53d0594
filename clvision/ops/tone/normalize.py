from clvision.core.errors import UsageError
from clvision.core.image import Kind, Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.op import Node, Op
from clvision.core.params import Values
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.summary import Summary, by_channel, joined, summarize
from clvision.ops.tone._stretch import Percentiles, Stretching


class Normalize(Stretching, SurveyOp[list[Summary]]):
    """Stretch the values to fill the range from 0 to white.

    v becomes white × (v − low) / (high − low), rounded halves up and clamped; white is 1 for f32.
    `low` and `high` are the least and the greatest finite value of all the colour channels, so
    hues are kept. With `--percentile`, they are the least values that so many percent of the
    samples do not exceed, which stray pixels cannot spoil.

    If they are equal, as in a flat image, 0 and the image's own white are taken, and its
    brightness stays as it is. NaN stays NaN, or becomes 0 in an integer type. Samples of
    32 bits are stretched in f32 arithmetic, and narrower ones exactly.
    """

    example = "normalize --percentile 1 frame16.png out.png"
    takes_volumes = True
    skips_nan = True
    counts_values = True
    gives = Kind.PICTURE
    percentile = Values(None, help="LOW,HIGH in percent, such as 1,99; P alone is P,100−P.")

    @property
    def percents(self) -> tuple[float, float]:
        low, *high = self.percentile or (0,)
        return low, high[0] if high else round(100 - low, 12)

    def check(self) -> None:
        super().check()
        low, high = self.percents
        if len(self.percentile or ()) > 2 or not 0 <= low < high <= 100:
            raise UsageError(
                "normalize --percentile takes LOW,HIGH with 0 ≤ LOW < HIGH ≤ 100, "
                "or one number below 50"
            )

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if self.percents == (0, 100):
            return None
        return image.then(Percentiles.like(self, percents=self.percents))

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> list[Summary]:
        return summarize(run, image, sums=False)

    def decide(self, run: Run, findings: list[list[Summary]], image: Spec) -> Op:
        channels = by_channel(findings, image.channels)
        summaries = channels if self.per_channel else [joined(channels)]
        return self.stretch([(s.least_finite, s.greatest_finite) for s in summaries], image)
