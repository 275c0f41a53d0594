from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from clvision.core.errors import ImageError
from clvision.core.image import FILTER_TYPES, Spec
from clvision.core.kinds import Columns, SequenceOp, Tabled, TableOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Operands
from clvision.core.params import Choice
from clvision.core.view import View
from clvision.ops.alignment import _correlation
from clvision.ops.alignment._models import MODELS
from clvision.ops.alignment._planes import check_room_for, with_their_planes
from clvision.ops.alignment._refining import SIDE, refined
from clvision.ops.alignment._scene import Scene, grey_of
from clvision.ops.common.interpolation import chosen
from clvision.ops.common.warp import MatrixWarp, Warping

if TYPE_CHECKING:
    from clvision.ops.alignment._features import Features

_MIN_SIDE = 2 * SIDE
# A shift this near to whole pixels is taken as whole, so that nothing is blurred for it.
_SNAP = 0.01


class Align(Warping, SequenceOp, TableOp):
    """Warp the image onto a reference, or each frame onto the first.

    The result has the reference's size and place on a map. `translation` shifts, `rigid` also
    turns, `affine` also scales and shears, and `homography` follows a flat scene from any side.
    A shift is found by phase correlation, and the others by matching oriented FAST corners. Either
    is then refined on the pixels, whatever their brightness and contrast.

    It fails unless patches that hold 40% of the shared detail agree to a pixel, or to a thousandth
    of the longer side. The channels and slices of a time point get one transform, found from their
    sum; but a lone z-stack without `--with` has its slices aligned onto the first.

    `--table` or `--json` also gives each frame's matrix, from input to output, as `perspective
    --matrix` takes it. Both images need at least 48 pixels a side.
    """

    example = "align pan.gif out.gif"
    types = FILTER_TYPES
    operands = Operands(
        "The reference: one frame, or as many as the input has.",
        least=0,
        any_size=True,
        any_channels=True,
    )
    keeps_count = True
    holds_every_frame = True
    effort = 4
    model = Choice("translation", MODELS, help="What the transform may do.")
    _references: Iterator[View] | None = None

    def columns(self) -> Columns:
        return tuple((f"m{row}{column}", "float64") for row in range(3) for column in range(3))

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        chosen(self, image, "bilinear")
        return image

    def with_operands(self, *operands: Iterator[View]) -> Self:
        op = self.replace()
        op._references = next(iter(operands), None)
        return op

    def across(self, run: Run, frames: Iterator[View]) -> Iterator[Tabled]:
        frames, axes = self._moving_together(run, frames)
        references = self._references and _scenes(run, self._references)
        reference, is_paired = None, False
        matrices: dict[int, tuple[NDArray, Spec]] = {}
        for number, (frame, planes) in enumerate(with_their_planes(run, frames, axes)):
            if frame is planes[0]:
                if references and (following := next(references, None)):
                    is_paired, reference = reference is not None, following
                elif is_paired:
                    raise _unpaired("fewer")
                scene = _Image(run, planes)
                reference = reference or scene
                which = f"frame {number}" if number else "the image"
                matrix = np.eye(3) if scene is reference else self._found(reference, scene, which)
                matrices[id(planes)] = matrix, reference.spec
                del scene
            take = matrices.pop if frame is planes[-1] else matrices.__getitem__
            yield self._warped(run, frame, *take(id(planes)))
        if references and next(references, None):
            raise _unpaired("more")

    def _moving_together(self, run: Run, frames: Iterator[View]) -> tuple[Iterator[View], str]:
        """The frames again, and the axes along which they share a transform."""
        seen = list(itertools.islice(frames, 1))
        stack = seen[0].spec.stack if seen and self._references is None else None
        if stack and stack.axis("z").length > 1 and stack.axis("t").length == 1:
            check_room_for(run, stack.count + 1, seen[0])
            seen += itertools.islice(frames, stack.count)
            if len(seen) == stack.count:
                run.notice("there is one time point, so align moves each slice onto the first")
                return iter(seen), "c"
        return itertools.chain(seen, frames), "cz"

    def _found(self, reference: _Image, image: _Image, which: str) -> NDArray:
        """The matrix from the reference to the image."""
        target = "the first frame" if self._references is None else "the reference"
        for scene, name in ((image, which), (reference, target)):
            if min(scene.width, scene.height) < _MIN_SIDE:
                raise ImageError(
                    f"align needs {_MIN_SIDE} pixels a side, but {name} is {scene.spec}"
                )
            if not scene.gain:
                raise ImageError(f"align found nothing to go by: {name} is featureless")
        for guess in self._guesses(reference, image):
            if (matrix := refined(reference, image, self.model, guess)) is not None:
                return self._tidied(matrix)
        freer = " or ".join(MODELS[MODELS.index(self.model) + 1 :])
        raise ImageError(
            f"align found no {self.model} fit of {which} onto {target}: too little of them agrees"
            + (f"; if it is turned, scaled or tilted, try --model {freer}" if freer else "")
        )

    def _guesses(self, reference: _Image, image: _Image) -> Iterator[NDArray]:
        if self.model != "translation":
            from clvision.ops.alignment._features import transforms

            diagonal = math.hypot(image.width, image.height)
            yield from transforms(
                image.run, reference.features, image.features, self.model, diagonal
            )
        # Smooth images have no corners, and are often only a little apart.
        yield from _correlation.shifts(reference, image)

    def _tidied(self, matrix: NDArray) -> NDArray:
        """Without the rounding errors in what the model holds fixed."""
        if self.model != "homography":
            matrix[2] = 0, 0, 1
        if self.model == "translation":
            shift = matrix[:2, 2]
            matrix[:2, :2] = np.eye(2)
            matrix[:2, 2] = np.where(np.abs(shift - shift.round()) < _SNAP, shift.round(), shift)
        return matrix

    def _warped(self, run: Run, frame: View, to_source: NDArray, reference: Spec) -> Tabled:
        keeps_scale = self.model in ("translation", "rigid")
        warp = MatrixWarp.like(
            self,
            interpolation=chosen(self, frame.spec, "bilinear"),
            to_source=tuple(map(tuple, to_source.tolist())),
            size=(reference.width, reference.height),
            keeps_scale=keeps_scale,
        )
        result = run.apply(warp, frame)
        grid = reference.grid
        if not (grid.scales or grid.georeference) and keeps_scale:
            own = result.spec.grid.without_origin()
            grid = own._replace(dpi=grid.dpi or own.dpi)
        if frame.spec.grid.georeference and not grid.georeference:
            run.notice("align gives the reference's georeferencing, and that has none")
        forward = np.linalg.inv(to_source)
        rows = (forward / forward[2, 2] + 0.0).ravel().view(list(self.columns()))
        return Tabled(result._replace(spec=result.spec._replace(grid=grid)), rows)


class _Image(Scene):
    def __init__(self, run: Run, planes: list[View]) -> None:
        super().__init__(run, grey_of(run, planes))
        self.spec = planes[0].spec

    @cached_property
    def features(self) -> Features:
        # A shift needs none of the steps that this loads.
        from clvision.ops.alignment._features import features_of

        return features_of(self)


def _scenes(run: Run, frames: Iterator[View]) -> Iterator[_Image]:
    for frame, planes in with_their_planes(run, frames, "cz"):
        if frame is planes[0]:
            if frame.type not in FILTER_TYPES:
                raise ImageError(f"align takes no {frame.type} reference; give it `depth --to f32`")
            yield _Image(run, planes)


def _unpaired(comparison: str) -> ImageError:
    return ImageError(
        f"the reference has {comparison} frames than the image; it needs as many, or one "
        "(`slice` picks one, and `project` makes one of many)"
    )
