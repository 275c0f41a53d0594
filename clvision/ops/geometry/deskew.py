from __future__ import annotations

from typing import NamedTuple

from clvision.core.image import FILTER_TYPES, Kind, Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, Op
from clvision.core.params import Number, Pixel
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.geometry import _skew
from clvision.ops.geometry.rotate import Rotate

_GRID = 128


class Band(NamedTuple):
    sums: NDArray
    pixels: NDArray
    """Those on a grid of at most _GRID squared over the whole page, as (count, channels)."""


class Deskew(SurveyOp[Band]):
    """Turn a scanned page so that its lines are level.

    The angle, to 0.01 degrees, is the one along which the page's edges line up best: the sum of
    squares of its row profile's slope is then largest. Uneven light does not disturb it, and ink
    may be dark or light. A page on which no angle stands out, such as a blank one, stays as it is.

    The canvas grows as for `rotate`. Its new corners get the page's colour, that of the median
    pixel. Grey and colour pages are interpolated bicubically. Masks, pages of two values, labels
    and palette indices take the nearest pixel, and so gain no new value. Under uneven light the
    corners differ from the paper beside them, so put `threshold --adaptive` before this step.
    """

    example = "deskew page.png out.png"
    alpha = Alpha.CHANNEL
    moves_pixels = True
    sized_by_pixels = True
    max_angle = Number(15, positive=True, high=45, help="The largest skew to look for, in degrees.")
    border_value = Pixel(None, help="The colour of the new corners; by default the page's.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if self.border_value:
            image.pixel(self.border_value, "--border-value")
        return image

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Band:
        return Band(_skew.strip_sums(run, image), _on_grid(run, image))

    def decide(self, run: Run, findings: list[Band], image: Spec) -> Op:
        sums = np.concatenate([band.sums for band in findings], axis=1)
        skew = _skew.find(run, sums, image.width, self.max_angle)
        pixels = np.concatenate([band.pixels for band in findings])
        with np.errstate(invalid="ignore"):
            pixels = pixels[np.argsort(pixels.sum(1, "float64"), kind="stable")]
        two_values = ((pixels == pixels[0]).all(1) | (pixels == pixels[-1]).all(1)).all()
        smooth = image.kind is Kind.PICTURE and image.type in FILTER_TYPES and not two_values
        return Rotate(
            angle=-skew,
            interpolation="bicubic" if smooth else "nearest",
            border_value=self.border_value or pixels[len(pixels) // 2].tolist(),
        )


def _on_grid(run: Run, band: View) -> NDArray:
    page = band.image
    across, down = ceil_div(page.width, _GRID), ceil_div(page.height, _GRID)
    rows = range(-band.top % down, band.height, down)
    if not rows:
        return np.empty((0, band.channels), band.type.dtype)
    grid = band.crop(Rect(0, rows[0], ceil_div(page.width, across), len(rows)))
    strides = grid.strides._replace(x=grid.strides.x * across, y=grid.strides.y * down)
    packed = run.image(grid.spec)
    run.copy(packed, grid._replace(strides=strides))
    return np.array(run.read_image(packed)).reshape(-1, band.channels)
