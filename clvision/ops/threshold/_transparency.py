"""Drops alpha before a threshold, and says so if that loses anything."""

from __future__ import annotations

from clvision.core.image import Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.op import Alpha, Op
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.alpha import DropAlpha
from clvision.ops.common.summary import summarize


class IgnoreAlpha(SurveyOp[float]):
    only_warns = True
    alpha = Alpha.CHANNEL

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return DropAlpha().infer(image)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> float:
        return summarize(run, image, sums=False)[-1].least

    def decide(self, run: Run, findings: list[float], image: Spec) -> Op:
        if any(least < image.opaque for least in findings):
            run.notice(
                "threshold ignores alpha, and so sees the colours under transparent pixels; "
                "put `flatten` before it to see the image on white, or `channel --pick a` for alpha"
            )
        return DropAlpha()
