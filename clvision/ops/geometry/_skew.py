"""The angle of a page's lines, from the row sums of upright strips of it."""

from __future__ import annotations

import math

from clvision.core.image import U8
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.core.view import View

_LANES = 8
_MAX_STRIPS = 128
_PARTS = 32
_COARSE, _FINE = 0.2, 0.01
# The best angle must be this many times as sharp as the usual one; noise and dust are not,
# nor are lines that lie beyond the sweep.
_STANDS_OUT = 4
# What is usual is judged over at least this many degrees each way.
_MIN_SWEEP = 5


def _strip_width(width: int) -> int:
    return _LANES * ceil_div(width, _LANES * _MAX_STRIPS)


def strip_sums(run: Run, band: View) -> NDArray:
    """(strips, rows), over all channels."""
    width = _strip_width(band.width)
    strips = ceil_div(band.width, width)
    sums = run.array("float32", strips * band.height)
    kernel = run.kernel("geometry/skew.cl", "strip_sums", T=band.type, LANES=_LANES, ROWS=16)
    kernel.over_pixels(strips, band.height, band, width * band.channels, strips, sums)
    return np.array(run.read(sums)).reshape(strips, band.height)


def find(run: Run, sums: NDArray, width: int, most: float) -> float:
    """Degrees clockwise, up to `most` either way; 0 if no angle stands out."""
    # On a wide page, edges are taken over more rows, so that the coarse steps do not miss them.
    span = max(width // 400, 2)
    with np.errstate(all="ignore"):
        edges = sums[:, span:] - sums[:, :-span]
    edges[~np.isfinite(edges)] = 0
    if len(edges) < 2 or not edges.any():
        return 0.0
    sweep = max(most, _MIN_SWEEP)
    sharpness = _Sharpness(run, edges, _strip_width(width), sweep + _COARSE)
    angles = _steps(sweep, _COARSE)
    scores = sharpness.at(angles)
    allowed = np.where(np.abs(angles) <= most + _COARSE, scores, 0)
    nearby = np.clip(angles[allowed.argmax()] + _steps(_COARSE, _FINE), -most, most)
    close = sharpness.at(nearby)
    if close.max() < _STANDS_OUT * np.median(scores):
        return 0.0
    # Strips slide by whole rows, so the peak is ragged; the middle of its top is steadier.
    weights = np.maximum(close - 0.95 * close.max(), 0)
    angle = round(float((nearby * weights).sum() / weights.sum()), 2)
    return angle if abs(math.radians(angle)) * width >= 1 else 0.0


def _steps(most: float, step: float) -> NDArray:
    count = round(most / step)
    return np.arange(-count, count + 1) * step


class _Sharpness:
    def __init__(self, run: Run, edges: NDArray, strip_width: int, most: float) -> None:
        self.run, (strips, rows) = run, edges.shape
        self.centres = (np.arange(strips) - (strips - 1) / 2) * strip_width
        slide = math.ceil(self.centres[-1] * math.tan(math.radians(most + _COARSE)))
        self.rows = rows + 2 * slide
        # Zeros lie between the strips, as far as any of them is slid and read.
        padded = np.zeros((strips, rows + 4 * slide + 4 * _LANES), "float32")
        np.divide(edges, np.abs(edges).max(), out=padded[:, 2 * slide :][:, :rows])
        self.edges = run.upload(padded)
        self.firsts = np.arange(strips) * padded.shape[1] + slide

    def at(self, angles: NDArray) -> NDArray:
        run, slides = self.run, np.tan(np.radians(angles))[:, None] * self.centres
        starts = run.upload(self.firsts + slides.round().astype("int64"))
        parts = run.array("float32", len(angles) * _PARTS)
        kernel = run.kernel("geometry/skew.cl", "sharpness", T=U8, LANES=_LANES, ROWS=16)
        counts = len(self.firsts), self.rows, len(angles)
        kernel.launch((_PARTS, len(angles)), None, self.edges, starts, *counts, parts)
        scores: NDArray = run.read(parts).reshape(-1, _PARTS).sum(1, "float64")
        return scores
