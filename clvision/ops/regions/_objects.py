"""The objects of an image that holds labels or a mask, whole or in strips."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import U8, U32, Kind, Spec
from clvision.core.launch import Argument, Define, Run
from clvision.core.lazy import NDArray
from clvision.core.op import Op
from clvision.core.params import Choice
from clvision.core.strips import Strips
from clvision.core.view import View
from clvision.ops.common.component_strips import StripLabels
from clvision.ops.common.components import Components, word_lanes, words_in
from clvision.ops.common.objects import Connectivity

SHAPES = "regions/tally_shapes.cl"


class LabelRange(NamedTuple):
    lowest: int
    highest: int
    most_labels: int


def over_labels(
    run: Run, source: str, name: str, labels: View, *args: Argument, **more: Define
) -> None:
    """Launch a kernel that walks as kernels/regions/tally.h says."""
    lanes = word_lanes(run, labels.type)
    kernel = run.kernel(source, name, T=labels.type, LANES=lanes, ROWS=16, **more)
    kernel.over_pixels(words_in(labels.width), labels.height, *args)


def label_range(run: Run, strips: Strips) -> LabelRange:
    found = run.array("uint32", 3, zeroed=True)
    strips.map(lambda labels, *_: over_labels(run, SHAPES, "survey_labels", labels, found, labels))
    highest, not_lowest, changes = run.read(found).tolist()
    return LabelRange(not_lowest ^ 0xFFFFFFFF, highest, changes)


def is_mask(run: Run, strips: Strips) -> bool:
    """Whether the values only say what is object."""
    return is_mask_by_range(strips.spec, lambda: label_range(run, strips))


def is_mask_by_range(spec: Spec, look: Callable[[], LabelRange]) -> bool:
    if spec.kind not in (Kind.PICTURE, Kind.CLASSES):
        return spec.kind is Kind.MASK
    # A file does not tell, so the values are looked at.
    lowest, highest, _ = look()
    if not highest:
        # Blank is either. A dry run sees that, and so counts the memory for labelling.
        return not spec.type.is_signed
    is_truth = highest in (255, spec.white) or (highest == 1 and spec.kind is Kind.CLASSES)
    return lowest == highest and (spec.type is U8 or is_truth)


def labelled(run: Run, mask: View, connectivity: int = 8, invert: bool = False) -> View:
    labels = _new_labels(run, mask)
    Components(run, mask, connectivity, invert).label(labels)
    return labels


def _new_labels(run: Run, mask: View) -> View:
    return run.image(mask.spec.plane(U32)).placed(mask.image.plane(U32), mask.box)


class Objects:
    """Gives the labels of any strip. `holds` is labels, mask or auto."""

    def __init__(
        self,
        run: Run,
        strips: Strips,
        holds: str = "auto",
        connectivity: int = 8,
        invert: bool = False,
    ) -> None:
        self._run, self.strips = run, strips
        self.is_mask = holds == "mask" or invert
        if holds == "auto" and not invert:
            self.is_mask = is_mask_by_range(strips.spec, lambda: self._own_range)
        self._whole: View | None = None
        self._in_strips: StripLabels | None = None
        if self.is_mask and strips.is_whole:
            [self._whole] = strips.map(lambda mask, *_: labelled(run, mask, connectivity, invert))
        elif self.is_mask:
            self._in_strips = StripLabels(run, strips, connectivity, invert)

    @cached_property
    def _own_range(self) -> LabelRange:
        return label_range(self._run, self.strips)

    @property
    def label_range(self) -> LabelRange:
        if self._in_strips:
            return LabelRange(1, self._in_strips.count, self._in_strips.count)
        return label_range(self._run, Strips.whole(self._whole)) if self._whole else self._own_range

    def labels(self, strip: View) -> View:
        if not self._in_strips:
            return self._whole or strip
        labels = _new_labels(self._run, strip)
        self._in_strips.paint(labels, strip)
        return labels

    def map(self, visit: Callable[..., None]) -> None:
        """Call `visit` with each strip's labels, and its other images."""
        self.strips.map(lambda strip, *others: visit(self.labels(strip), *others))


class LabelsOrMask(Op):
    """A step that takes either, and tells them apart by their values unless it is told."""

    one_channel = True
    objects = Choice("auto", ("auto", "labels", "mask"), help="What the image holds.")
    connectivity = Connectivity(help="For a mask: with 8, pixels that meet at a corner are joined.")

    def check(self) -> None:
        super().check()
        if self.objects == "labels":
            self.refuse("connectivity", "invert", reason="with --objects labels")

    def objects_in(self, run: Run, strips: Strips, invert: bool = False) -> Objects:
        objects = Objects(run, strips, self.objects, self.connectivity, invert)
        if "connectivity" in self.given and not objects.is_mask and objects.label_range.highest:
            raise ImageError(
                f"{self.name} --connectivity has no use with labels; "
                "add --objects mask to take all that is not zero as a mask"
            )
        return objects

    def warn_if_ambiguous(self, run: Run, objects: Objects, labels: NDArray) -> None:
        """Give a notice if the values were taken as labels, but may be a picture or a mask."""
        if objects.is_mask or self.objects != "auto":
            return
        image = objects.strips.spec
        if image.kind is Kind.PICTURE and image.type is U8 and len(labels):
            run.notice(
                f"{self.name} takes each grey level as a label; for a picture, put `threshold` "
                "before it, and for labels, --objects labels says so"
            )
        if image.kind is Kind.CLASSES and len(labels) == 1:
            run.notice(
                f"{self.name} takes all pixels of the value {labels[0]} as one object; "
                "--objects mask lists its connected parts"
            )
