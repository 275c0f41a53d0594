from clvision.core.image import U8, U16, Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.histogram import Counting, value_counts
from clvision.ops.tone.lut import Lut


class Equalize(Counting, SurveyOp[NDArray]):
    """Spread the values evenly from black to white.

    With N pixels, of which m have the darkest value and c are no brighter than v, v becomes
    white × (c − m) / (N − m), rounded halves up. Each colour channel is treated alone, and a flat
    one stays as it is.
    """

    example = "gray then equalize scene.png out.png"
    types = (U8, U16)
    averages = True

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        return value_counts(run, image)

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        if not findings:
            return Lut.with_values({"entries": np.zeros((1, 1), image.type.dtype)})  # 0 stays 0
        [counts] = self.merged(findings)
        tables = np.empty(counts.shape, image.type.dtype)
        for table, own in zip(tables, counts, strict=True):
            own[(own > 0).argmax()] = 0
            brighter = own.cumsum()
            if total := int(brighter[-1]):
                brighter *= int(image.white)
                brighter += total // 2
                brighter //= total
                table[:] = brighter
            else:
                table[:] = np.minimum(np.arange(len(table)), image.white)
        return Lut.with_values({"entries": tables.T})
