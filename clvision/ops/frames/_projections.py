"""What `project` makes of a group's frames, by method."""

from __future__ import annotations

from clvision.core.errors import ImageError
from clvision.core.image import F32, S32, U32, Spec
from clvision.core.launch import Run
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.arithmetic.expr import Expr
from clvision.ops.common.bits import bits_of
from clvision.ops.common.nodata import AS_NAN, VALUES, WEIGHTS, Marked, Normalized, nodata_for
from clvision.ops.frames._fold import Fold
from clvision.ops.frames._groups import Combiner

# The frames are brought together in one buffer of about this size, a band of rows at a time.
_STACK_BYTES = 1 << 26


class Folded:
    """The sum, the mean, the least or the greatest."""

    def __init__(self, run: Run, method: str, frame: Spec, result: Spec) -> None:
        self._is_mean = method == "mean"
        self._fold = Fold(run, "sum" if self._is_mean else method, frame, result)

    def add(self, frame: View) -> None:
        self._fold.add(frame)

    def result(self) -> View:
        fold = self._fold
        result = fold.result(fold.count if self._is_mean else 1)
        if fold.method == "sum" and not result.type.is_float and fold.overflowed():
            raise ImageError(
                f"project: a sum does not fit in {result.type}; put `depth --to f32` first"
            )
        return result


class Deviation:
    """From the differences to the first frame, so that a large mean costs no precision."""

    def __init__(self, run: Run, frame: Spec, result: Spec) -> None:
        self._run, self._spec, floats = run, result, frame.retyped(F32)
        self._first: View | None = None
        self._sums, self._squares = (Fold(run, way, floats, floats) for way in ("sum", "squared"))

    def add(self, frame: View) -> None:
        self._first = self._first or frame
        difference = self._run.apply(Expr(formula="v - v2", to=F32), frame, self._first)
        self._sums.add(difference)
        self._squares.add(difference)

    def result(self) -> View:
        means = (fold.result(fold.count) for fold in (self._squares, self._sums))
        return _spread(self._run, *means)._replace(spec=self._spec)


def _spread(run: Run, mean_square: View, mean: View) -> View:
    return run.apply(Expr(formula="v < v2 * v2 ? 0 : sqrt(v - v2 * v2)"), mean_square, mean)


class Median:
    def __init__(self, run: Run, expected: int) -> None:
        self._run, self._frames, self._count = run, list[View](), 0
        self._refusal: ImageError | None = None
        self._groups = expected

    def add(self, frame: View) -> None:
        self._count += 1
        self._frames.append(frame)
        spec, count = frame.spec, self._count * self._groups
        stack = min(count * spec.bytes, max(_STACK_BYTES, count * spec.row_bytes))
        subject = f"project --method median holds all {count} frames at once, which"
        try:
            self._run.check_room(subject, (count + 1) * spec.bytes + stack)
        except ImageError as error:
            # The rest are only counted, so that the message names a budget that works.
            self._frames, self._refusal = [], error.with_traceback(None)

    def result(self) -> View:
        if self._refusal:
            raise self._refusal
        run, frames, spec = self._run, self._frames, self._frames[0].spec
        bits = bits_of(spec.type)
        count = bits if len(frames) <= bits.highest else U32
        kernel = run.kernel("frames/median.cl", "median", T=spec.type, KEY=bits, COUNT=count)
        rows = min(max(_STACK_BYTES // (spec.row_bytes * len(frames)), 1), spec.height)
        result, stack = run.image(spec), run.image(spec.sized(spec.width, rows), len(frames))
        for top in range(0, spec.height, rows):
            band = Rect(0, top, spec.width, min(rows, spec.height - top))
            for number, frame in enumerate(frames):
                run.copy(stack.frame(number).crop(band._replace(top=0)), frame.crop(band))
            kernel.over_vectors(result.samples, band.height, result.crop(band), stack)
        return result


class FoldedIntegersOfValid:
    """The exact sum, least or greatest of the samples that are not nodata."""

    def __init__(self, run: Run, method: str, frame: Spec, result: Spec) -> None:
        neutral = {"sum": 0, "min": frame.type.highest, "max": frame.type.lowest}[method]
        self._run, self._fill = run, Marked(value=neutral, is_nodata=False)
        self._mark = Marked(value=nodata_for(result, frame))
        frame, result = frame._replace(nodata=None), result._replace(nodata=None)
        self._values = Folded(run, method, frame, result)
        self._counts = Fold(run, "sum", frame.converted(F32), frame.converted(F32))

    def add(self, frame: View) -> None:
        weights = self._run.apply(WEIGHTS, frame)
        self._counts.add(weights)
        # Without its mark, or the planner would put the nodata back.
        unmarked = frame._replace(spec=frame.spec._replace(nodata=None))
        self._values.add(self._run.apply(self._fill, unmarked, weights))

    def result(self) -> View:
        return self._run.apply(self._mark, self._values.result(), self._counts.result())


class FloatsOfValid:
    """Any method, of the samples that are not nodata. It works in f32."""

    def __init__(self, run: Run, method: str, frame: Spec, result: Spec, groups: int) -> None:
        self._run, self._method, self._spec = run, method, result
        if method == "median" and frame.type in (U32, S32):
            run.notice("project finds the median around nodata in f32, so to 7 digits")
        self._mark = Marked(value=nodata_for(result, frame))
        floats = frame.converted(F32)._replace(nodata=None)
        self._counts, self._squares = (Fold(run, "sum", floats, floats) for _ in range(2))
        self._is_sum = method in ("sum", "mean", "stddev")
        self._values: Combiner = (
            Median(run, groups)
            if method == "median"
            else Folded(run, "sum" if self._is_sum else method, floats, floats)
        )
        self._origin: View | None = None

    def add(self, frame: View) -> None:
        run = self._run
        self._counts.add(run.apply(WEIGHTS, frame))
        if self._method != "stddev":
            self._values.add(run.apply(VALUES if self._is_sum else AS_NAN, frame))
            return
        # Differences are from the first sample that is there.
        values = run.apply(AS_NAN, frame)
        self._origin = run.apply(Expr(formula="isnan(v) ? v2 : v"), self._origin or values, values)
        difference = run.apply(Expr(formula="isnan(v) ? 0 : v - v2"), values, self._origin)
        self._values.add(difference)
        self._squares.add(run.apply(Expr(formula="v * v"), difference))

    def result(self) -> View:
        run, counts, divide = self._run, self._counts.result(), Normalized(to=self._spec)
        values = self._values.result()
        if self._method in ("mean", "stddev"):
            values = run.apply(divide, values, counts)
        else:
            values = run.apply(divide, values, run.apply(Expr(formula="v > 0"), counts))
        if self._method == "stddev":
            values = _spread(run, run.apply(divide, self._squares.result(), counts), values)
        return run.apply(self._mark, values, counts)
