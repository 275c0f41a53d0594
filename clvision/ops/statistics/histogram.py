from collections.abc import Mapping
from functools import lru_cache

from clvision.core.errors import ImageError
from clvision.core.image import F32, U8, PixelType, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Integer, Number
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.histogram import MAX_BINS, Counting, counts_between
from clvision.ops.common.keys import keys_of

_PLOT = Spec(512, 256, 3, U8)
_LARGEST_F32 = 3.4028234e38


class Histogram(Counting, MeasureOp[NDArray]):
    """Count each channel's values in bins of equal width.

    A value v with offset ≤ v < offset + range goes into bin floor((v − offset) × bins / range);
    other values, and NaN, are left out. For f32 the last bin also takes offset + range itself.
    There is a row for each channel and bin, and `value` is where the bin begins.

    Unless told otherwise the bins reach from the type's lowest value, or 0 for f32, to white; a
    notice says if that leaves values out. For f32 white is 1, unless it was made of u8 or u16 by
    `depth` or a mean, and keeps theirs. `--draw` gives a 512×256 plot.
    """

    example = "histogram --draw scene.png out.png"
    takes_volumes = True
    draws = True
    draws_on = False
    bins = Integer(
        None, low=1, high=MAX_BINS, help="How many bins. Default: 256, or the range if less."
    )
    offset = Number(None, low=-_LARGEST_F32, high=_LARGEST_F32, help="Where the first bin begins.")
    range = Number(None, positive=True, help="The width of all the bins together.")

    def columns(self) -> Columns:
        return ("channel", "int32"), ("bin", "int32"), ("value", ""), ("count", "int64")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self._edges(image)
        return image

    def _edges(self, image: Spec) -> NDArray:
        return _edges(self.offset, self.range, self.bins, image.type, image.white)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        edges = self._edges(image.spec)
        if image.type.is_float:
            nearest = edges.astype("float32")
            too_low = np.append(nearest[:-1] < edges[:-1], nearest[-1] <= edges[-1])
            edges = keys_of(nearest, F32) + too_low
        counts = counts_between(run, image, edges)
        covers_type = not image.type.is_float and image.spec.maximum is None
        by_default = self.offset is None and self.range is None
        if by_default and not covers_type and counts.sum() < image.samples * image.height:
            run.notice(
                "histogram left out values beyond 0 to white, or missing ones; "
                "see --offset and --range"
            )
        return counts

    def conclude(
        self, run: Run, findings: list[NDArray], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray]:
        edges = self._edges(image)
        channel, bin = _numbering(image.channels, len(edges) - 1)
        counts = self.merged(findings)[0].ravel() if findings else np.zeros_like(bin)
        return {"channel": channel, "bin": bin, "value": edges[bin], "count": counts}

    def empty_table(self) -> NDArray:
        return np.zeros(12, [("count", "int64")])  # as many bins for each of 1 to 4 channels

    def drawing(self, canvas: Spec) -> Spec:
        return _PLOT.in_place_of(canvas)

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        counts = table["count"].reshape(image.channels, -1)
        # A column shows the tallest of its bins, so that no peak is lost.
        firsts = np.arange(_PLOT.width) * counts.shape[1] // _PLOT.width
        tallest = np.maximum.reduceat(counts, firsts, axis=1)
        most = max(counts.max(), 1)
        heights = run.upload(((tallest * _PLOT.height + most - 1) // most).astype("int32"))
        plot = run.image(_PLOT)
        run.kernel("statistics/plot.cl", "bars").over_pixels(
            plot.width, plot.height, plot, heights, image.channels
        )
        return plot


@lru_cache(maxsize=8)
def _edges(
    offset: float | None, span: float | None, bins: int | None, type: PixelType, white: float
) -> NDArray:
    """Where each bin begins, and where the last one ends."""
    offset = offset if offset is not None else 0 if type.is_float else type.lowest
    span = span or white + (not type.is_float) - offset
    if span <= 0:
        raise ImageError(
            f"histogram --offset {offset:g} is not below white, {white:g}; add --range"
        )
    if not type.is_float and not all(n == int(n) and abs(n) <= 2**40 for n in (offset, span)):
        raise ImageError(f"histogram of {type} needs integers up to 2^40 for --offset and --range")
    if not F32.holds(offset + span):
        raise ImageError("histogram --range reaches beyond f32; give a smaller one")
    if type.is_float:
        return np.linspace(float(offset), float(offset + span), (bins or 256) + 1)
    bins = bins or min(256, int(span))
    return int(offset) + (np.arange(bins + 1) * int(span) + bins - 1) // bins


@lru_cache(maxsize=8)
def _numbering(channels: int, bins: int) -> tuple[NDArray, NDArray]:
    return np.divmod(np.arange(channels * bins), bins)
