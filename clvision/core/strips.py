"""Global steps that can also work a strip of rows at a time, when the whole image does not fit.

Such a step first surveys the strips, and keeps what each must know of the others, such as which
objects cross a seam. With that it makes any strip of its result from the same strip of its input.
Strips depend on the image's height alone, so every pass cuts it at the same seams. A volume's
strips are whole slices.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from clvision.core.image import Spec
from clvision.core.kinds import KernelOp, MappedOp, Reduction
from clvision.core.launch import Run
from clvision.core.lazy import NDArray
from clvision.core.op import ForStep, Op
from clvision.core.params import Given
from clvision.core.region import Rect
from clvision.core.sizes import round_up
from clvision.core.view import View

Found = TypeVar("Found")


def strip_height(image: Spec, height: int) -> int:
    """Taller strips take more memory, and so do more seams. The root balances the two."""
    if image.slice_height:
        return image.slice_height * math.isqrt(2 * image.depth)
    return round_up(math.isqrt(height), 8)


class Strips(NamedTuple):
    """A step's inputs. Each call of `map` makes them anew, so a step should make few."""

    spec: Spec
    """Of the first input."""
    operands: Sequence[Spec]
    area: Rect
    """What the strips cover."""
    rows: int
    map: Callable[[Callable[..., Any]], list[Any]]
    """Calls a function with each strip's views, from the top down, and lists what it gives."""

    @classmethod
    def whole(cls, image: View, *operands: View) -> Strips:
        specs = image.image, [view.image for view in operands]
        return cls(*specs, image.box, image.height, lambda visit: [visit(image, *operands)])

    @property
    def is_whole(self) -> bool:
        return self.rows >= self.area.height


class StripOp(KernelOp, Generic[Found]):
    """A global step that can do without the whole image. Its inputs and result have one size."""

    def survey(self, run: Run, strips: Strips) -> Found:
        """What `apply_strip` needs. Memory that grows with the pixels must ask `check_table`."""
        raise NotImplementedError

    def apply_strip(self, run: Run, found: Found, dst: View, src: View, *operands: View) -> None:
        """As `apply`, for the strip that begins at row `src.top`."""
        raise NotImplementedError

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        self.apply_strip(run, self.survey(run, Strips.whole(src, *operands)), dst, src, *operands)


class MeasuresStrips(Op):
    """For a measuring step that is not `banded`, but can go over the strips several times."""

    def measure_strips(self, run: Run, strips: Strips) -> Mapping[str, NDArray]:
        """What `gather` would find in all of them together."""
        raise NotImplementedError


class _InStrips(ForStep):
    takes_volumes = True
    rows: Given[int] = Given()


class StripSurvey(_InStrips, Reduction[Any]):
    """Goes over the strips for a StripOp, or for a step that measures them."""

    def look(self, run: Run, strips: Strips) -> Any:
        """The decision, or the step's finding."""
        if isinstance(self.step, MeasuresStrips):
            return self.step.measure_strips(run, strips)
        return StripMaker.like(self, found=self.step.survey(run, strips))

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Any:
        """Only a dry run comes here, and one strip tells it the scratch."""
        first = next(owned.cut_into_rows(self.rows))
        return self.look(run, Strips.whole(*(view.part(first) for view in (image, *operands))))


class StripMaker(_InStrips, MappedOp):
    """Makes rows of a StripOp's result, from the strips that hold them."""

    found: Given[Any] = Given(None)
    """None until the survey has run, and so in a dry run."""

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        rows = image.rows(box.top - box.top % self.rows, round_up(box.bottom, self.rows))
        return [rows] * (1 + len(operands))

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        for strip in src.box.cut_into_rows(self.rows):
            views = [view.part(strip) for view in (src, *operands)]
            if self.found is None:
                found = self.step.survey(run, Strips.whole(*views))
                self._make_apart(run, found, dst.part(next(dst.box.cut_into_rows(1))), views)
                return
            if dst.box.contains(strip):
                self.step.apply_strip(run, self.found, dst.part(strip), *views)
            else:
                self._make_apart(run, self.found, dst.part(dst.box.intersection(strip)), views)

    def _make_apart(self, run: Run, found: Any, dst: View, views: Sequence[View]) -> None:
        """For a part of a strip."""
        strip = views[0].box
        made = run.image(dst.spec.sized(strip.width, strip.height)).placed(dst.image, strip)
        self.step.apply_strip(run, found, made, *views)
        run.copy(dst, made.part(dst.box))
