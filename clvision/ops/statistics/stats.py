from collections.abc import Mapping

from clvision.core.errors import ImageError
from clvision.core.image import S64, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.summary import Summary, by_channel, summarize


class Stats(MeasureOp[list[Summary]]):
    """Measure each channel's least, greatest and mean value, its spread and its sum.

    There is a row for each channel, alpha included. `stddev` is the population's (divided by N).
    Sums of integers are exact. Those of f32 keep 48 bits below each row's largest sample, and
    are the same on every device.

    NaN and nodata are passed over. An infinity makes `sum` and `mean` infinite (NaN if both
    signs occur) and `stddev` NaN. Without any samples, `sum` is 0 and the rest NaN. 32-bit
    integers that have nodata are measured as f32.
    """

    example = "stats scene.png"
    takes_volumes = True
    skips_nan = True
    counts_values = True
    alpha = Alpha.CHANNEL

    def columns(self) -> Columns:
        numbers = ("min", ""), ("max", ""), ("mean", "float64"), ("stddev", "float64")
        return ("channel", "int32"), *numbers, ("sum", "")

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> list[Summary]:
        return summarize(run, image)

    def conclude(
        self, run: Run, findings: list[list[Summary]], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        channels = by_channel(findings, image.channels)
        if not image.type.is_float and not all(S64.holds(channel.sum) for channel in channels):
            raise ImageError("stats: the sum does not fit in 64 bits; measure parts with --roi")
        has_samples = all(channel.samples for channel in channels)
        own = "int64" if has_samples and not image.type.is_float else "float64"
        return {
            "channel": np.arange(image.channels),
            "min": np.array([channel.least for channel in channels], own),
            "max": np.array([channel.greatest for channel in channels], own),
            "mean": np.array([channel.mean for channel in channels]),
            "stddev": np.array([channel.stddev for channel in channels]),
            "sum": np.array([channel.sum for channel in channels], own),
        }
