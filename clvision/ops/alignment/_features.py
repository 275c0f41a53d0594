"""First guesses at any transform: oriented FAST corners, binary descriptors, and a seeded fit."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from typing import NamedTuple

from clvision.core.image import U8
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import Array, View
from clvision.ops.alignment._models import fitted, mapped
from clvision.ops.alignment._scene import Scene
from clvision.ops.common.tables import on_device
from clvision.ops.features.fast import Fast
from clvision.ops.filters.gaussian import Gaussian
from clvision.ops.geometry.resize import Resize
from clvision.ops.tone.normalize import Normalize

_SOURCE = "alignment/descriptors.cl"
_RADIUS = 15
_BITS = 256
_MAX_PIXELS = 1100 * 1100
_LEVEL_RATIO = 2 ** (1 / 3)
_LEVELS = 9
_CORNERS = 2000
_CELLS = 8
_THRESHOLD = 8
_MAX_MATCHES = 500
_TRIALS = 1000
_GUESSES = 4
_MIN_INLIERS = 5
# Of the image's diagonal: how far a match may be from each fit in turn.
_TOLERANCES = (0.04, 0.04, 0.02, 0.01, 0.005, 0.005)
# The cosine of how far a match's own turn may be from the transform's.
_MIN_AGREEMENT = math.cos(math.radians(35))


class Features(NamedTuple):
    places: NDArray
    """As complex numbers, in the full image."""
    directions: NDArray
    descriptors: NDArray


def features_of(scene: Scene) -> Features:
    run, grey = scene.run, scene.levels[0]
    # The quarter-size level saves reading a large image again.
    if grey.spec.rect.pixels > 9 * _MAX_PIXELS and scene.coarsest:
        grey = scene.levels[1]
    covered = np.array([grey.width, grey.height]) * (scene.width // grey.width)
    if (excess := grey.spec.rect.pixels / _MAX_PIXELS) > 1:
        grey = run.apply(Resize(scale=excess**-0.5), grey)
    levels = list(_pyramid(run, run.apply(Normalize(percentile=0.02, to=U8), grey)))
    if not levels:
        return Features(np.empty(0, complex), np.empty(0, complex), np.empty(0, "uint64"))
    shares = _LEVEL_RATIO ** -np.arange(_LEVELS)
    places, described = [], []
    for level, share in zip(levels, shares / shares.sum(), strict=False):
        corners = _corners(run, level, round(_CORNERS * share))
        places.append(((corners + 0.5) * covered / (level.width, level.height) - 0.5) @ (1, 1j))
        described.append(_described(run, level, corners))
    directions, descriptors = (
        np.concatenate(list(map(run.read, arrays))) for arrays in zip(*described, strict=True)
    )
    return Features(np.concatenate(places), directions.view("complex64"), descriptors)


def _pyramid(run: Run, level: View) -> Iterator[View]:
    shrink = Resize(scale=1 / _LEVEL_RATIO, interpolation="bilinear")
    for number in range(_LEVELS):
        level = run.apply(shrink, level) if number else level
        if min(level.width, level.height) <= 3 * _RADIUS:
            break
        yield level


def _corners(run: Run, level: View, count: int) -> NDArray:
    """Half are the strongest of all, and the rest the strongest in each cell of a grid."""
    x, y, strength, _ = Fast(threshold=_THRESHOLD).gather(run, level.spec.rect, level)
    is_inside = (x > _RADIUS) & (x < level.width - _RADIUS - 1)
    is_inside &= (y > _RADIUS) & (y < level.height - _RADIUS - 1)
    order = np.flatnonzero(is_inside)
    order = order[np.argsort(~strength[order], kind="stable")]
    rest = order[count // 2 : 20 * count]
    cells = (y[rest] * _CELLS // level.height * _CELLS + x[rest] * _CELLS // level.width).astype(
        "u1"
    )
    by_cell = np.argsort(cells, kind="stable")
    rank_in_cell = np.arange(len(rest)) - np.searchsorted(cells[by_cell], cells[by_cell])
    spread = rest[by_cell[np.argsort(rank_in_cell, kind="stable")[: count // 2]]]
    chosen = np.concatenate([order[: count // 2], spread])
    return np.column_stack([x[chosen], y[chosen]])


def _described(run: Run, level: View, corners: NDArray) -> tuple[Array, Array]:
    """The directions and the descriptors. It does not wait for them."""
    count, smooth = len(corners), run.image(level.spec)
    directions = run.array("float32", 2 * count)
    descriptors = run.array("uint64", count * _BITS // 64)
    Gaussian(size=7).apply(run, smooth, level)
    args = descriptors, directions, run.upload(corners), count, smooth, *on_device(run, _pattern)
    run.kernel(_SOURCE, "describe", RADIUS=_RADIUS).launch((count,), (32,), *args)
    return directions, descriptors


def _pattern(run: Run) -> tuple[Array, Array]:
    """The pairs of pixels that a descriptor compares, and the half widths of its disc's rows.

    Pairs lie mostly across the corner's direction, since along it the far end is usually brighter.
    """
    uniform, pairs = random.Random(0).uniform, list[tuple[float, ...]]()
    while len(pairs) < _BITS:
        x, y, dx, dy = (uniform(-reach, reach) for reach in (_RADIUS, _RADIUS, 5, _RADIUS))
        if max(math.hypot(x, y), math.hypot(x + dx, y + dy)) < _RADIUS and abs(dy) > 3:
            pairs.append((x, y, x + dx, y + dy))
    half_widths = [math.isqrt(_RADIUS**2 - y * y) for y in range(-_RADIUS, _RADIUS + 1)]
    return run.upload(np.array(pairs, "float32")), run.upload(np.array(half_widths, "int32"))


def _matches(run: Run, first: Features, second: Features) -> tuple[NDArray, NDArray]:
    """Indices into each, with no corner twice. The least ambiguous come first."""
    count, found = len(first.places), run.array("int32", 3 * len(first.places))
    own, others = run.upload(first.descriptors), run.upload(second.descriptors)
    run.kernel(_SOURCE, "nearest_two", RADIUS=_RADIUS).launch(
        (count,), (32,), found, own, count, others, len(second.places)
    )
    nearest, least, following = run.read(found).reshape(-1, 3).T
    order = np.argsort((least + 1) / (following + 1) + least / _BITS, kind="stable")
    order = order[np.sort(np.unique(nearest[order], return_index=True)[1])][:_MAX_MATCHES]
    return order, nearest[order]


def transforms(
    run: Run, reference: Features, image: Features, model: str, diagonal: float
) -> Iterator[NDArray]:
    """Matrices from the reference to the image, the likeliest first. `diagonal` is the image's.

    Two matches give a turn, a scale and a shift, which is far likelier to be right than what four
    give. The model is then fitted to the matches near that, and to those near the fit, ever closer.
    """
    if min(len(reference.places), len(image.places)) < _MIN_INLIERS:
        return
    own, other = _matches(run, reference, image)
    points, targets = reference.places[own], image.places[other]
    turns = image.directions[other] * reference.directions[own].conj()
    # Cubing favours the front of the list.
    draw = random.Random(0).random
    a, b = (np.reshape([draw() ** 3 for _ in range(2 * _TRIALS)], (2, -1)) * len(own)).astype(int)
    with np.errstate(all="ignore"):
        factors = (targets[a] - targets[b]) / (points[a] - points[b])
        units = (factors / np.abs(factors)).conj()
    is_sound = np.minimum((turns[a] * units).real, (turns[b] * units).real) > _MIN_AGREEMENT
    a, factors, units = (
        a[is_sound][:200],
        factors[is_sound][:200, None],
        units[is_sound][:200, None],
    )
    misses = np.abs((points - points[a, None]) * factors - (targets - targets[a, None]))
    reach = _TOLERANCES[0] * diagonal * np.minimum(np.abs(factors), 1)
    inliers = (misses < reach) & ((turns * units).real > _MIN_AGREEMENT)
    points, targets = (np.column_stack([each.real, each.imag]) for each in (points, targets))
    for _ in range(_GUESSES if len(inliers) else 0):
        best = inliers[inliers.sum(axis=1).argmax()].copy()
        if best.sum() < _MIN_INLIERS:
            return
        yield _grown(model, points, targets, best, diagonal)
        inliers &= ~best


def _grown(
    model: str, points: NDArray, targets: NDArray, near: NDArray, diagonal: float
) -> NDArray:
    for number, tolerance in enumerate(_TOLERANCES):
        # A homography of few matches, or of loose ones, bends wildly away from them.
        is_early = model == "homography" and (number == 0 or near.sum() < 4 * _MIN_INLIERS)
        matrix = fitted("affine" if is_early else model, points[near], targets[near])
        near = np.hypot(*(mapped(matrix, points) - targets).T) < tolerance * diagonal
        if near.sum() < _MIN_INLIERS:
            break
    return matrix
