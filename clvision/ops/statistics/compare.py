import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from clvision.core.errors import DifferenceError
from clvision.core.image import F32, Spec
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.lengths import OneLength, Percent
from clvision.core.op import Alpha, Operands
from clvision.core.params import Number
from clvision.core.region import BorderSize, Rect
from clvision.core.sizes import round_up
from clvision.core.view import View
from clvision.ops.common.draw import rgb_canvas
from clvision.ops.common.regions import Invalidate
from clvision.ops.common.summary import Summary, joined, summarize
from clvision.ops.statistics._difference import (
    AbsoluteDifference,
    Exceeds,
    Highlight,
    InForm,
    comparable_form,
)

_SSIM_REACH = 3
_SSIM_ROWS = 24


class Differences(NamedTuple):
    area: Rect
    changed: int
    distances: Summary
    similarities: Summary


class Compare(MeasureOp[Differences]):
    """Measure how two images differ.

    `changed` counts the pixels in which any channel, alpha included, differs by more than
    `--tolerance`; if there is one, or the sizes differ, the exit status is 4. `psnr` is
    10 log10(range² / mean squared difference), and infinite for equal images. `ssim` is
    scikit-image's default: the mean over all channels and all 7×7 windows inside the image (7×7×7
    with --3d), or NaN if none fits. `--draw` shows the changed pixels in red on a pale copy.

    `--min-ssim` and `--max-changed` set a pass mark instead: the status is 4 only if one that is
    given is missed, and the column `passed` is added. Equal images pass any mark.

    Values are compared as they are, whatever the types. Grey stands for equal red, green and blue,
    and an image without alpha is opaque. NaN equals NaN and is infinitely far from any number;
    `ssim` leaves out the windows that hold NaN or an infinity.
    """

    example = "median then compare --with input --tolerance 20 --draw scene.png out.png"
    takes_volumes = True
    alpha = Alpha.CHANNEL
    operands = Operands("The image to compare with.", any_size=True, any_channels=True)
    draws = True
    tolerance = Number(0, low=0, help="The largest difference that is not a change.")
    range = Number(
        None,
        low=1e-30,
        high=1e30,
        help="The span of possible values, for psnr and ssim. Default: the type's; 1 for f32.",
    )
    min_ssim = Number(None, low=-1, high=1, help="Pass if `ssim` is at least this.")
    max_changed = OneLength(
        None, high=2**62, help="Pass if no more pixels have changed than this, or than P% of all."
    )
    _area = Rect(0, 0, 0, 0)
    """What was last measured, and so may be highlighted."""

    @property
    def _has_pass_mark(self) -> bool:
        return self.min_ssim is not None or self.max_changed is not None

    def start(self) -> Self:
        return self.replace()

    def columns(self) -> Columns:
        return (
            ("changed", "int64"),
            ("max_difference", ""),
            ("psnr", "float64"),
            ("ssim", "float64"),
            *([("passed", "bool")] if self._has_pass_mark else []),
        )

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        [other] = operands
        if other.sides != image.sides:
            raise DifferenceError(
                f"the images differ in size: {image.size_text} and "
                f"{other.size_text}; `crop`, `pad` or `resize` one to compare them"
            )
        comparable_form(image, other)
        return image

    def border_size(self) -> BorderSize:
        return BorderSize.of(_SSIM_REACH)

    def _span(self, first: Spec, second: Spec) -> float:
        spans = (s.white - (0 if s.type.is_float else s.type.lowest) for s in (first, second))
        return self.range or max(spans)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Differences:
        span = self._span(image.spec, operands[0].spec)
        first, second = _in_one_form(run, image, operands[0])
        similarities = _similarities(run, first, second, span)
        own = owned.moved(-image.left, -image.top)
        distances = run.apply(AbsoluteDifference(), first.crop(own), second.crop(own))
        [changed] = summarize(run, run.apply(Exceeds(limit=self.tolerance), distances))
        return Differences(
            owned, int(changed.sum) // 255, joined(summarize(run, distances)), similarities
        )

    def conclude(
        self, run: Run, findings: list[Differences], image: Spec, *operands: Spec
    ) -> Mapping[str, NDArray | Sequence[Any]]:
        self._area = Rect(0, 0, 0, 0)
        if findings:
            self._area = findings[0].area._replace(height=sum(f.area.height for f in findings))
        distances = joined(finding.distances for finding in findings)
        if distances.plus_infinite or not distances.finite_squares:
            psnr = -math.inf if distances.plus_infinite else math.inf
        else:
            mean_square = distances.finite_squares / distances.finite
            psnr = 10 * math.log10(self._span(image, operands[0]) ** 2 / mean_square)
        own = "float64" if comparable_form(image, operands[0]).type.is_float else "int64"
        changed = sum(finding.changed for finding in findings)
        ssim = joined(finding.similarities for finding in findings).mean
        return {
            "changed": [changed],
            "max_difference": np.array([distances.greatest if findings else 0], own),
            "psnr": [psnr],
            "ssim": [ssim],
            "passed": [self._passes(changed, ssim, is_equal=psnr == math.inf)],
        }

    def _passes(self, changed: int, ssim: float, is_equal: bool) -> bool:
        most = self.max_changed
        if isinstance(most, Percent):
            most = math.floor(round(self._area.pixels * most.value / 100, 7))
        is_similar = self.min_ssim is None or ssim >= self.min_ssim or is_equal
        return is_similar and (most is None or changed <= most)

    def differs(self, table: NDArray) -> bool:
        return bool(not table["passed"].all() if self._has_pass_mark else table["changed"].any())

    def draw(self, run: Run, table: NDArray, canvas: View, image: View, *operands: View) -> View:
        picture = rgb_canvas(run, canvas)
        distances = run.apply(AbsoluteDifference(), *_in_one_form(run, image, operands[0]))
        changed = run.apply(Exceeds(limit=self.tolerance), distances)
        if self._area != image.spec.rect:
            measured = changed._replace(spec=changed.spec._replace(valid=self._area))
            changed = run.apply(Invalidate(), measured)
        return run.apply(
            Highlight(), picture, changed._replace(spec=changed.spec._replace(valid=None))
        )


def _in_one_form(run: Run, first: View, second: View) -> list[View]:
    first, second = (
        view._replace(spec=view.spec._replace(nodata=None)) for view in (first, second)
    )
    form = comparable_form(first.spec, second.spec)
    opaque = (first if first.spec.alpha else second).spec.opaque
    return [
        view
        if (view.type, view.channels) == (form.type, form.channels)
        else run.apply(InForm(form=form, opaque=opaque), view)
        for view in (first, second)
    ]


def _similarities(run: Run, first: View, second: View, span: float) -> Summary:
    """Of the windows that lie wholly inside the views."""
    sides = [side - 2 * _SSIM_REACH for side in first.spec.sides]
    if min(sides) < 1:
        return Summary()
    is_volume, spec = len(sides) == 3, Spec(sides[0], sides[1], first.channels, F32)
    result = run.image(spec.stacked(sides[2]) if is_volume else spec)
    views = [view.by_slices() if is_volume else view for view in (result, first, second)]
    shape = {"LANES": run.target.wide_lanes, "ROWS": _SSIM_ROWS, "VOLUME": is_volume}
    rows = round_up(spec.height, _SSIM_ROWS) * result.spec.depth
    kernel = run.kernel("statistics/ssim.cl", "ssim", T=first.type, **shape)
    kernel.over_vectors(result.samples, rows, *views, 1 / span)
    return joined(summarize(run, result))._replace(minus_infinite=0, plus_infinite=0)
