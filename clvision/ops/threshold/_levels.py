"""The level that parts a histogram in two, by each method. `levels` are its bins' values.

Precision and ties are as in scikit-image, so that the same level comes out.
"""

from __future__ import annotations

import math

from clvision.core.lazy import NDArray, np


def otsu(counts: NDArray, levels: NDArray) -> float:
    """The last level of the dark class, where the variance between the classes is greatest."""
    used = np.flatnonzero(counts)
    weights, values = counts[used].astype("float32"), levels[used]
    if values.dtype.kind == "f":
        values = np.ldexp(values, -math.frexp(np.abs(values).max())[1])
    moments = weights * values
    dark, bright = np.cumsum(weights)[:-1], np.cumsum(weights[::-1])[-2::-1]
    apart = np.cumsum(moments)[:-1] / dark - np.cumsum(moments[::-1])[-2::-1] / bright
    level: float = levels[used[np.argmax(dark * bright * apart**2)]].item()
    return level


def li(counts: NDArray, levels: NDArray) -> float:
    """Least cross entropy, by Li and Tam's iteration from the mean."""
    used = np.flatnonzero(counts)
    lowest, weights = float(levels[used[0]]), counts[used]
    values = levels[used].astype("float64") - lowest
    tolerance = np.diff(values).min() / 2 if levels.dtype.kind == "f" else 0.5
    level, last = float(np.average(values, weights=weights)), math.inf
    while abs(level - last) > tolerance:
        dark, bright = (
            float(np.average(values[part], weights=weights[part]))
            for part in (values <= level, values > level)
        )
        if dark == 0:
            break
        level, last = (bright - dark) / math.log(bright / dark), level
    return lowest + level


def triangle(counts: NDArray, levels: NDArray) -> float:
    """Zack's: the bin furthest below a line from the peak to the end of the longer tail."""
    peak = int(counts.argmax())
    if peak < len(counts) - 1 - peak:
        counts, levels, peak = counts[::-1], levels[::-1], len(counts) - 1 - peak
    below_line = counts[peak] * np.arange(peak) - peak * counts[:peak]
    level: float = levels[below_line.argmax()].item()
    return level


def yen(counts: NDArray, levels: NDArray) -> float:
    """Where Yen, Chang and Chang's entropic correlation of the two classes is greatest."""
    shares = counts.astype("float32")
    shares /= shares.sum()
    dark = np.cumsum(shares)[:-1]
    squares = np.cumsum(shares**2)[:-1] * np.cumsum(shares[::-1] ** 2)[-2::-1]
    with np.errstate(divide="ignore"):
        correlation = np.log(squares**-1 * (dark * (1 - dark)) ** 2)
    level: float = levels[correlation.argmax()].item()
    return level


METHODS = {"otsu": otsu, "li": li, "triangle": triangle, "yen": yen}


def best_level(method: str, counts: NDArray, levels: NDArray) -> float:
    used = np.flatnonzero(counts)
    if len(used) < 2:
        return levels[used[0]].item() if len(used) else 0
    span = slice(used[0], used[-1] + 1)
    return METHODS[method](counts[span], levels[span])
