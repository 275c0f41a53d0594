"""Marks the local maxima of a plane of scores; see kernels/features/peaks.cl."""

from __future__ import annotations

from clvision.core.launch import Kernel, Run, Scalar
from clvision.core.view import View
from clvision.ops.common.compact import marking_lanes, new_marks


def _peaks_kernel(run: Run, name: str, scores: View) -> Kernel:
    rows = run.target.marking_rows
    return run.kernel("features/peaks.cl", name, T=scores.type, LANES=marking_lanes(run), ROWS=rows)


def mark_above(run: Run, scores: View, least: float) -> View:
    marks = new_marks(run, scores)
    _peaks_kernel(run, "mark_above", scores).over_vectors(
        scores.width, scores.height, marks, scores, Scalar(scores.type, least)
    )
    return marks


def keep_peaks(run: Run, marks: View, scores: View) -> View:
    """Those of `marks` whose scores are local maxima among the marked."""
    kept = new_marks(run, scores)
    kernel = _peaks_kernel(run, "keep_peaks", scores)
    kernel.over_pixels(marks.width, marks.height, kept, marks, scores)
    return kept
