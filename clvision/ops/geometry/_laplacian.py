"""The arithmetic that `pyramid --kind laplacian` and `reconstruct` must have in common."""

from __future__ import annotations

from clvision.core.image import F32, S16, S32, U8, PixelType, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.launch import Run
from clvision.core.op import Operands
from clvision.core.params import Given
from clvision.core.view import View
from clvision.ops.common.white import ClampToWhite
from clvision.ops.geometry._resample import Resample
from clvision.ops.geometry._weights import Axis


def detail_type(type: PixelType) -> PixelType:
    """One that holds any difference of two values of `type`."""
    return F32 if type.is_float else S16 if type == U8 else S32


def detail(run: Run, level: View, smaller: View) -> View:
    """What `level` has beyond the next level of its pyramid."""
    to = detail_type(level.type)
    return run.apply(_Combine(sign=-1, to=to), _plain(level), _doubled(run, smaller, level))


def with_detail(run: Run, smaller: View, detail: View) -> View:
    was = smaller.spec
    combine = _Combine(sign=1, to=was.type)
    level = run.apply(combine, _plain(detail), _doubled(run, smaller, detail))
    spec = level.spec._replace(alpha=was.alpha, maximum=was.maximum, colour=was.colour)
    level = level._replace(spec=spec)
    return run.apply(ClampToWhite(), level) if was.maximum and was.type is not F32 else level


def _plain(view: View) -> View:
    """Alpha is one more channel here, or hidden colour could not come back."""
    return view._replace(spec=view.spec._replace(alpha=False))


def _doubled(run: Run, smaller: View, like: View) -> View:
    across = Axis(smaller.width, like.width, "double")
    down = Axis(smaller.height, like.height, "double")
    return run.apply(Resample(across=across, down=down), _plain(smaller))


class _Combine(PixelOp):
    name = "pyramid"
    operands = Operands("The next level, enlarged.")
    averages = True
    sign: Given[int] = Given()
    to: Given[PixelType] = Given()

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image.retyped(self.to)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("geometry/detail.cl", defines={"SIGN": self.sign})
