"""A running sum, average or extreme of frames."""

from __future__ import annotations

from clvision.core.image import F32, S32, S64, PixelType, Spec
from clvision.core.launch import Argument, Kernel, Run
from clvision.core.view import View

# In the order of the numbers in kernels/frames/fold.cl.
_METHODS = ("sum", "squared", "weighted", "min", "max")
# Sums of 16-bit samples are kept in s32 for this long, which halves the memory to be moved.
_FRAMES_IN_S32 = 1 << 15


class Fold:
    """The frames so far, in memory of a constant size."""

    def __init__(self, run: Run, method: str, frame: Spec, result: Spec) -> None:
        self.run, self.method, self.spec, self.count = run, method, result, 0
        self._type = state = frame.type
        sums = method in ("sum", "squared")
        if method == "weighted":
            state = F32
        elif sums and not state.is_float:
            state = S32 if method == "sum" and state.size < 4 else S64
        keeps_lost = sums and state.is_float
        self._state = run.image(frame.retyped(state))
        self._lost = run.image(frame) if keeps_lost else self._state
        self._overflow = run.array("int32", 1, zeroed=True)

    def _kernel(self, name: str, type: PixelType) -> Kernel:
        state = self._state.type
        return self.run.kernel(
            "frames/fold.cl",
            name,
            T=type,
            STATE=state,
            OUT=self.spec.type,
            METHOD=_METHODS.index(self.method),
            LANES=self.run.target.lanes(state if state.size < 8 else S32),
            ROWS=4,
        )

    def _fold(self, frame: View, *options: Argument) -> None:
        self._kernel("fold", frame.type).over_vectors(
            frame.samples, frame.height, self._state, self._lost, frame, *options
        )

    def add(
        self, frame: View, *, shift: int = 0, weight: float = 0, truncate: bool = False
    ) -> None:
        if self.count == _FRAMES_IN_S32 and self.method == "sum" and self._state.type is S32:
            narrow = self._state
            self._state = self._lost = self.run.image(narrow.spec.retyped(S64))
            self._fold(narrow, True, 0, 0.0, False)
        self._fold(frame, self.count == 0, shift, float(weight), truncate)
        self.count += 1

    def result(self, divisor: int = 1) -> View:
        dst = self.run.image(self.spec)
        args = self._state, self._lost, divisor, self._overflow
        self._kernel("give", self._type).over_vectors(dst.samples, dst.height, dst, *args)
        return dst

    def overflowed(self) -> bool:
        """Whether any result so far had a sum that its type cannot hold. This waits."""
        return bool(self.run.read(self._overflow)[0])
