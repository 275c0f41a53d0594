"""Improves a guessed transform by comparing pixels, and says whether it is right.

Patches of the reference are compared with where the transform puts them, from the smallest level to
the full size. Each says how far it is off, and Gauss-Newton steps with robust weights follow them.
"""

from __future__ import annotations

from typing import NamedTuple

from clvision.core.lazy import NDArray, np
from clvision.ops.alignment._models import jacobians, mapped, small_step, to_unit_square
from clvision.ops.alignment._scene import STEP, Scene, to_full_size

SIDE = 24
"""Of a patch."""
_MAX_PATCHES = {"translation": 80, "rigid": 200, "affine": 300, "homography": 400}
_MIN_PATCHES = {"translation": 5, "rigid": 6, "affine": 10, "homography": 12}
_MAX_STEPS = 10
_MAX_SCALE = 8
_MIN_CORRELATION = 0.6
_MIN_SHARE = 0.4
"""Of the patches, by how much detail they have, that must agree."""


class _Patches(NamedTuple):
    """A patch that is off by d has `tensors` @ d = `pulls`."""

    centres: NDArray
    tensors: NDArray
    pulls: NDArray
    correlations: NDArray
    detail: NDArray

    def misses(self, moves: NDArray) -> NDArray:
        """How far each would be off after `moves`. Along an edge, that hardly counts."""
        x, y = (self.pulls - (self.tensors @ moves[..., None])[..., 0]).T
        misses: NDArray = np.hypot(x, y) / np.hypot(*self.tensors[:, (0, 1), (0, 1)].T)
        return misses


def refined(reference: Scene, image: Scene, model: str, matrix: NDArray) -> NDArray | None:
    """A better matrix from the reference to the image, or None if they do not agree near it."""
    least, most = _MIN_PATCHES[model], _MAX_PATCHES[model] * reference.density
    places = _places(reference, image, matrix, most)
    if len(places) < least:
        return None
    # In pixels of the reference: a large photograph is never as exact as a small one.
    tolerance = max(1, max(reference.width, reference.height) / 1000)
    is_close = False
    for level in range(reference.coarsest, -1, -1):
        # On the way down, it only has to come within the next level's reach.
        enough = 0.05 if level == 0 else 0.15
        if not (outcome := _settled(reference, image, model, matrix, places, level, enough)):
            continue
        better, patches, misses = outcome
        if not _agree(patches, misses < 1, least, _MIN_SHARE):
            break
        # Noise or blur may leave nothing to compare at the next level. This one then has the last
        # word, for which it needs more evidence.
        is_near = misses < max(tolerance / STEP**level, 0.2)
        is_close |= level == 0 or _agree(patches, is_near, 3 * least, 1.25 * _MIN_SHARE)
        matrix = better
    return matrix if is_close else None


def _places(reference: Scene, image: Scene, matrix: NDArray, most: int) -> NDArray:
    """Those with detail that land in the image, spread over all of them."""
    places, detail = reference.textured_places
    targets = mapped(matrix, places)
    is_inside = ((targets >= 0) & (targets < (image.width, image.height))).all(axis=1)
    places, detail = places[is_inside], detail[is_inside]
    if not len(places):
        return places
    count = min(int((detail > 0.1 * detail[:8].min()).sum()), max(len(places) // 2, most))
    spread: NDArray = places[np.linspace(0, count - 1, min(count, most)).astype(int)]
    return spread


def _settled(
    reference: Scene,
    image: Scene,
    model: str,
    matrix: NDArray,
    places: NDArray,
    level: int,
    enough: float,
) -> tuple[NDArray, _Patches, NDArray] | None:
    """The matrix once a step moves less than `enough`, its patches, and how far each is off.

    None if the patches that fit in the level do not settle it.
    """
    view = reference.levels[level]
    # Patches that would overlap by more than three quarters say the same, and would count twice.
    corners = np.rint(places / STEP**level - SIDE / 2).astype(int)
    corners = corners.clip(0, (view.width - SIDE, view.height - SIDE))
    cells = corners // (SIDE // 4) @ (1, view.width)
    corners = corners[np.sort(np.unique(cells, return_index=True)[1])]
    to_unit = to_unit_square(view.width, view.height)
    from_full = to_unit @ np.linalg.inv(to_full_size(level))
    to_full, unit = np.linalg.inv(from_full), to_unit[0, 0]
    for _ in range(_MAX_STEPS):
        patches = _compared(reference, image, matrix, corners, level)
        if len(patches.centres) < _MIN_PATCHES[model]:
            return None
        terms = jacobians(model, patches.centres * unit + to_unit[:2, 2])
        if (parameters := _solved(patches, terms)) is None:
            return None
        matrix = matrix @ to_full @ small_step(model, -unit * parameters) @ from_full
        moves = terms @ parameters
        if np.abs(moves).max() < enough:
            break
    return matrix, patches, patches.misses(moves)


def _compared(
    reference: Scene, image: Scene, matrix: NDArray, corners: NDArray, level: int
) -> _Patches:
    """Of the patches at `corners` of a level, those that land wholly in the image."""
    run, centres = reference.run, corners + (SIDE - 1) / 2
    # Over a patch the transform is as good as affine.
    matrix = matrix @ to_full_size(level)
    targets = mapped(matrix, centres)
    depths = centres @ matrix[2, :2] + matrix[2, 2]
    slopes = (matrix[:2, :2] - targets[:, :, None] * matrix[2, :2]) / depths[:, None, None]
    areas = slopes[:, 0, 0] * slopes[:, 1, 1] - slopes[:, 0, 1] * slopes[:, 1, 0]
    is_sound = np.abs(np.log(np.fmax(areas / STEP ** (2 * level), 1e-9))) < 2 * np.log(_MAX_SCALE)
    # The image's level whose pixels are nearest in size, or finer.
    area = areas[is_sound].mean() if is_sound.any() else 1
    own_level = min(max(int(np.log(area) / np.log(STEP**2) + 0.4), 0), image.coarsest)
    view, factor = image.levels[own_level], STEP**own_level
    targets, slopes = (targets - (factor - 1) / 2) / factor, slopes / factor
    reach = np.abs(slopes).sum(axis=2) * (SIDE - 1) / 2 + 0.01
    limits = view.width - 1, view.height - 1
    is_sound &= ((targets >= reach) & (targets + reach < limits) & (corners >= 0)).all(axis=1)
    centres, targets, slopes = centres[is_sound], targets[is_sound], slopes[is_sound]

    table, count = np.empty((len(centres), 10), "int32"), len(centres)
    table[:, :2], table[:, 2:4] = corners[is_sound], targets - reach[is_sound]
    table[:, 4:6].view("float32")[:] = targets - slopes.sum(axis=2) * (SIDE - 1) / 2 - table[:, 2:4]
    table[:, 6:].view("float32")[:] = slopes.swapaxes(1, 2).reshape(-1, 4)
    sums, fixed = run.array("float32", 16 * max(count, 1)), reference.levels[level]
    if count:
        lanes = run.target.wide_lanes
        types = {"REFERENCE": fixed.type, "IMAGE": view.type}
        run.kernel(
            "alignment/patches.cl", "compare_patches", SIDE=SIDE, LANES=lanes, **types
        ).launch(
            (count,), (8,), sums, run.upload(table), count, fixed, view, reference.gain, image.gain
        )
    return _patches_of(centres, run.read(sums)[: 16 * count].astype("float64").reshape(-1, 4, 4))


def _patches_of(centres: NDArray, covariances: NDArray) -> _Patches:
    """By the regression of the image on the reference and its gradients."""
    # One with NaN, or with no detail in the reference, has no say.
    has_say = np.isfinite(covariances).all(axis=(1, 2)) & (covariances[:, 0, 0] > 0)
    has_say &= covariances[:, 1, 1] + covariances[:, 2, 2] > 1e-4 * covariances[:, 0, 0]
    centres, covariances = centres[has_say], covariances[has_say]
    own, shared, other = covariances[:, 0, 0], covariances[:, 0, 3], covariances[:, 3, 3]
    correlations = shared / np.sqrt(own * np.maximum(other, 1e-30))
    rest = covariances[:, 1:, 1:] - (
        covariances[:, 1:, :1] * covariances[:, :1, 1:] / own[:, None, None]
    )
    contrasts = np.sqrt(np.maximum(other, 1e-30) / own)
    # Each counts in inverse proportion to the variance that is left unexplained.
    unexplained = own * (1.01 - np.minimum(correlations, 1) ** 2)
    tensors = rest[:, :2, :2] / unexplained[:, None, None] + 1e-9 * np.eye(2)
    pulls = rest[:, :2, 2] / (contrasts * unexplained)[:, None]
    return _Patches(centres, tensors, pulls, correlations, np.sqrt(own))


def _solved(patches: _Patches, terms: NDArray) -> NDArray | None:
    """The parameters of the step, in pixels. None if the patches leave some of them open."""
    is_alike = patches.correlations > _MIN_CORRELATION / 2
    count = terms.shape[2]
    if is_alike.sum() < count:
        return None
    normals = (terms.swapaxes(1, 2) @ patches.tensors @ terms).reshape(len(terms), -1)
    pulls, weights = (patches.pulls[:, None] @ terms)[:, 0], is_alike.astype("float64")
    for _ in range(3):
        normal = (weights @ normals).reshape(count, count)
        parameters: NDArray = np.linalg.solve(normal + 1e-12 * np.eye(count), weights @ pulls)
        misses = patches.misses(terms @ parameters)
        ordered = np.sort(misses[is_alike])
        spread = 3 * ordered[len(ordered) // 2] + 0.02
        if ordered[-1] < min(2 * spread, 0.5):
            break  # there are no outliers to weigh down
        weights = is_alike / (1 + (misses / spread) ** 2) ** 2
    # Stripes fix no shift along themselves, and a small cluster of patches fixes no perspective.
    sizes = np.linalg.eigvalsh(normal)
    return parameters if sizes[0] > sizes[-1] * {2: 1e-2, 3: 1e-3}.get(count, 2e-5) else None


def _agree(patches: _Patches, is_near: NDArray, least: int, share: float) -> bool:
    agrees = is_near & (patches.correlations > _MIN_CORRELATION)
    # A caption or a lamp must not outvote all the rest.
    votes = np.minimum(patches.detail, np.sort(patches.detail)[len(agrees) * 3 // 4])
    # Chance gives a few fair correlations, but no very good ones. One of 0.9 counts as a patch.
    evidence = np.arctanh(np.minimum(patches.correlations[agrees], 0.9)).sum() / np.arctanh(0.9)
    return bool(evidence > least - 0.5 and votes @ agrees >= share * votes.sum())
