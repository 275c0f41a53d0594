from __future__ import annotations

from collections.abc import Sequence

from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, Op
from clvision.core.params import Given, Pixel
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.colours import rgba_of
from clvision.ops.common.ranges import Tolerance, range_around
from clvision.ops.geometry.crop import Crop

_KEEP_ALL = Crop(valid=True)


class Trim(SurveyOp[NDArray]):
    """Cut off the margins that have one colour.

    What stays is the smallest rectangle with every pixel that differs by more than `--tolerance`,
    in some channel, from `--background` or else from the top left corner. If that is transparent,
    only alpha counts. NaN equals only NaN. A flat image stays as it is.

    The frames of an animation are all cut to one box, which holds what each would keep, and are in
    memory together. The pages of other files are cut one by one.
    """

    example = (
        "threshold --adaptive sauvola then despeckle --invert --min-area 4 "
        "then trim page.png out.png"
    )
    alpha = Alpha.CHANNEL
    moves_pixels = True
    sized_by_pixels = True
    joins_animations = True
    background = Pixel(None, help="The margins' colour, if not the top left corner's.")
    tolerance = Tolerance(0, help="How far a margin's values may be from it, or P% of white.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self._given_colour(image)
        return image

    def _given_colour(self, image: Spec) -> tuple[float, ...]:
        """If there is one. Its red, green and blue are all there, even for a grey image."""
        if not self.background:
            return ()
        if image.kind.is_classes:
            return image.pixel(self.background, "trim --background")
        colour = rgba_of(self.background, image, "trim --background")
        return colour if image.channels % 2 == 0 or colour[3] < image.opaque else colour[:3]

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        return np.array(run.read_image(image.crop(Rect(0, 0, 1, 1)))[0, 0])

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        # A pass of its own finds the margins, since only the first band holds the corner.
        type, colour = image.type, self._given_colour(image) or findings[0].tolist()
        low, high = np.array(range_around(colour, self.tolerance, image), type.dtype)
        if len(low) > image.channels:  # an opaque image has no translucent margin
            return _KEEP_ALL
        if image.alpha and colour[-1] == 0:
            low[:-1], high[:-1] = type.lowest, type.highest
        return TrimMargins(low=low, high=high)

    def joined(self, decisions: Sequence[Op]) -> Op:
        boxes = [each.given["region"] for each in decisions if each is not _KEEP_ALL]
        return Crop(region=Rect.around(boxes)) if boxes else _KEEP_ALL


class TrimMargins(SurveyOp[Rect]):
    """Cuts off the rows and columns whose values all lie from `low` to `high`."""

    name = "trim"
    alpha = Alpha.CHANNEL
    sized_by_pixels = True
    low: Given[NDArray] = Given()
    high: Given[NDArray] = Given()

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Rect:
        reaches = run.array("int32", 2 * image.height, zeroed=True)
        bounds = (run.upload(np.tile(ends, image.width)) for ends in (self.low, self.high))
        searchers, _ = group = run.target.trim_group
        kernel = run.kernel("geometry/trim.cl", "trim", T=image.type)
        kernel.launch((searchers, image.height), group, image, *bounds, reaches)
        from_right, from_left = run.read(reaches).reshape(-1, 2).T
        rows = np.flatnonzero(from_left) + owned.top
        if not len(rows):
            return Rect(0, 0, 0, 0)
        left = (image.samples - int(from_right.max())) // image.channels
        right = ceil_div(int(from_left.max()), image.channels)
        return Rect.between(left, int(rows[0]), right, int(rows[-1]) + 1)

    def decide(self, run: Run, findings: list[Rect], image: Spec) -> Op:
        boxes = [box for box in findings if not box.empty]
        return Crop(region=Rect.around(boxes)) if boxes else _KEEP_ALL
