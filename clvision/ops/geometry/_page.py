"""Finds a photographed page: four straight edges around something lighter than its ground."""

from __future__ import annotations

import itertools

from clvision.core.image import F32
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.view import View
from clvision.ops.common.alpha import DropAlpha
from clvision.ops.common.rescale import Rescale
from clvision.ops.geometry.resize import Resize
from clvision.ops.morphology.close import Close
from clvision.ops.tone.gray import Gray

_SMALL_SIDE = 320
_ANGLES = 240
_LINES = 24
_MAX_ALIKE = 4
_MIN_AREA = 0.08
_MIN_SUPPORT = 0.6
"""The share of each side that must be an edge."""
_MIN_TOTAL_SUPPORT = 0.8
"""The same, of all four sides together."""
_MIN_GRADIENT = 0.02
"""Across two pixels of the small copy, as a share of its range."""
_PROBES = 48


def corners_of_page(run: Run, image: View) -> NDArray | None:
    """Its corner pixels, clockwise from the top left."""
    grey = run.apply(DropAlpha(), image) if image.spec.alpha else image
    grey = run.apply(Gray(), grey) if grey.channels > 1 else grey
    small = grey if grey.type.size < 4 else run.apply(Rescale(to=F32), grey)
    small = run.apply(Resize(fit=_SMALL_SIDE), small)
    # Closing wipes out the print, whose lines would otherwise be taken for edges.
    small = run.apply(Close(size=5), small)
    pixels = np.nan_to_num(run.read_image(small)[..., 0].astype("float64"), posinf=0, neginf=0)
    if min(pixels.shape) < 16 or not np.ptp(pixels):
        return None
    pixels = np.pad(pixels, 2, "edge")
    for _ in range(4):  # twice each way
        pixels = (pixels[:-2] + 2 * pixels[1:-1] + pixels[2:]).T
    down, across = np.gradient(pixels / np.ptp(pixels))
    gradients = 2 * (across + 1j * down)
    if (corners := _best_quadrilateral(gradients, *_lines(gradients))) is None:
        return None
    scale = grey.width / small.width, grey.height / small.height
    corners = (corners.real + 0.5) * scale[0] - 0.5 + 1j * ((corners.imag + 0.5) * scale[1] - 0.5)
    corners = _refined(run.read_image(grey)[..., 0], corners, max(scale))
    sides = np.roll(corners, -1) - corners
    corners = np.roll(corners, -int((sides.real / np.abs(sides)).argmax()))
    return np.column_stack([corners.real, corners.imag])


# Points and directions are complex numbers. A line is the points p with dot(p, normal) = distance,
# and its normal points to the lighter side.


def _dot(one: NDArray, other: NDArray) -> NDArray:
    products: NDArray = (one * other.conj()).real
    return products


def _meeting(normals: NDArray, distances: NDArray) -> NDArray:
    """Where each line along the last axis meets the one before it."""
    earlier, earlier_distances = np.roll(normals, 1, -1), np.roll(distances, 1, -1)
    sines = (normals * earlier.conj()).imag
    points: NDArray = 1j * (distances * earlier - earlier_distances * normals) / sines
    return points


def _lines(gradients: NDArray) -> tuple[NDArray, NDArray]:
    """The normals and distances of the plainest straight edges, by a Hough transform."""
    size = np.abs(gradients)
    y, x = np.nonzero(size[1:-1, 1:-1] > _MIN_GRADIENT)
    y, x = y + 1, x + 1
    directions = gradients[y, x] / size[y, x]
    dy, dx = np.rint(directions.imag).astype(int), np.rint(directions.real).astype(int)
    is_ridge = (size[y, x] > size[y - dy, x - dx]) & (size[y, x] >= size[y + dy, x + dx])
    points, directions = (x + 1j * y)[is_ridge], directions[is_ridge]
    normals, reach = np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES), 2 * _SMALL_SIDE
    angles = np.rint(np.angle(directions) * _ANGLES / (2 * np.pi)).astype(int)
    angles = (angles[:, None] + np.arange(-5, 6)) % _ANGLES
    cells = angles * 2 * reach + np.rint(_dot(points[:, None], normals[angles]) + reach).astype(int)
    # A page's edges are seldom the longest, but they are among the steepest.
    weights = np.sqrt(size[y, x][is_ridge]).repeat(cells.shape[1]).reshape(cells.shape)
    votes = np.bincount(cells.ravel(), weights.ravel(), _ANGLES * 2 * reach).reshape(_ANGLES, -1)
    is_free, alike = np.ones(len(points), bool), np.zeros(_ANGLES, int)
    found: list[tuple[complex, float]] = []
    while len(found) < _LINES and votes.max() > 1e-6:
        angle, place = divmod(int(votes.argmax()), 2 * reach)
        is_on = is_free & (np.abs(_dot(points, normals[angle]) + reach - place) < 2)
        is_on &= _dot(directions, normals[angle]) > 0.95
        if is_on.sum() < 8:
            break
        found.append(_line_through(points[is_on], normals[angle]))
        # An edge's points go to its best line, or all those nearly like it would follow.
        is_free &= ~is_on
        np.subtract.at(votes.ravel(), cells[is_on], weights[is_on])
        # Planks or bricks must not take all the places.
        alike += _dot(normals, normals[angle]) > 0.99
        votes[alike >= _MAX_ALIKE] = 0
    found.sort(key=lambda line: np.angle(line[0]))
    return np.array([line[0] for line in found], complex), np.array([line[1] for line in found])


def _line_through(points: NDArray, like: NDArray) -> tuple[complex, float]:
    """By least squares, with a normal on the side of `like`."""
    centre = points.mean()
    normal = 1j * np.exp(0.5j * np.angle(((points - centre) ** 2).sum()))
    normal = normal if _dot(normal, like) > 0 else -normal
    return normal, float(_dot(centre, normal))


def _best_quadrilateral(gradients: NDArray, normals: NDArray, distances: NDArray) -> NDArray | None:
    """Its corners, clockwise. The lines are in the order of their angles."""
    (height, width), reach = gradients.shape, 2 * _SMALL_SIDE
    fours = np.array(list(itertools.combinations(range(len(normals)), 4)), int).reshape(-1, 4)
    turns = normals[fours] * np.roll(normals[fours], 1, 1).conj()
    fours = fours[(turns.imag > 0.7).all(axis=1)]  # each corner is of 45 to 135 degrees
    corners = _meeting(normals[fours], distances[fours])

    # How much of each line is an edge, summed along it in the clockwise direction.
    directions, steps = -1j * normals, np.arange(-reach, reach)
    is_edge = np.zeros((len(normals), len(steps)), bool)
    for aside in (-1, 0, 1):
        points = (normals * (distances + aside))[:, None] + directions[:, None] * steps
        x, y = np.rint(points.real).astype(int), np.rint(points.imag).astype(int)
        seen = gradients[y.clip(0, height - 1), x.clip(0, width - 1)]
        is_square = _dot(seen, normals[:, None]) > np.maximum(0.9 * np.abs(seen), _MIN_GRADIENT)
        is_edge |= is_square & (x >= 0) & (y >= 0) & (x < width) & (y < height)
    sums, following = is_edge.cumsum(axis=1), np.roll(corners, -1, 1)
    starts, ends = (
        np.rint(_dot(each, directions[fours]) + reach).clip(0, 2 * reach - 1).astype(int)
        for each in (corners, following)
    )
    lengths, supported = ends - starts, sums[fours, ends] - sums[fours, starts]
    margin = 0.03 * _SMALL_SIDE
    is_sound = (lengths > 8) & (supported >= _MIN_SUPPORT * lengths)
    is_sound &= np.abs(corners.real - width / 2) < width / 2 + margin
    is_sound &= np.abs(corners.imag - height / 2) < height / 2 + margin
    is_page = is_sound.all(axis=1) & (supported.sum(1) >= _MIN_TOTAL_SUPPORT * lengths.sum(1))
    is_page &= (following * corners.conj()).imag.sum(axis=1) / 2 >= _MIN_AREA * width * height
    scores = (3 * supported - 2 * lengths).sum(axis=1)
    return corners[is_page][scores[is_page].argmax()] if is_page.any() else None


def _refined(grey: NDArray, corners: NDArray, scale: float) -> NDArray:
    """From lines through the steepest rise across each side, at full size."""
    lines, reach = [], round(3 * scale) + 2
    for start, end in zip(corners, np.roll(corners, -1), strict=True):
        direction = (end - start) / abs(end - start)
        normal, probes = 1j * direction, start + (end - start) * np.linspace(0.05, 0.95, _PROBES)
        inward, aside = np.arange(-reach, reach + 1), np.linspace(-1, 1, 5) * max(scale, 2)
        points = probes[:, None, None] + normal * inward[:, None] + direction * aside
        profiles = _bilinear(grey, points).sum(axis=2)
        rises = profiles[:, 2:] - profiles[:, :-2]
        rises = rises[:, :-2] + 2 * rises[:, 1:-1] + rises[:, 2:]
        at = rises[:, 1:-1].argmax(axis=1) + 1
        before, peak, after = (rises[np.arange(_PROBES), at + n] for n in (-1, 0, 1))
        between = ((after - before) / np.maximum(2 * (2 * peak - before - after), 1e-30)).clip(
            -1, 1
        )
        # The corner pixels' centres are half a pixel inside the edge.
        edge = probes + normal * (inward[at + 2] + between + 0.5)
        misses = _dot(edge - start, normal)
        misses -= np.median(misses)
        for _ in range(4):
            line = _line_through(
                edge[np.abs(misses) <= 2.5 * np.median(np.abs(misses)) + 0.1], normal
            )
            misses = _dot(edge, np.array(line[0])) - line[1]
        lines.append(line)
    return _meeting(*map(np.array, zip(*lines, strict=True)))


def _bilinear(grey: NDArray, points: NDArray) -> NDArray:
    x, y = points.real.clip(0, grey.shape[1] - 1.001), points.imag.clip(0, grey.shape[0] - 1.001)
    left, top = x.astype(int), y.astype(int)
    above, below = (
        grey[row, left] * (left + 1 - x) + grey[row, left + 1] * (x - left)
        for row in (top, top + 1)
    )
    values: NDArray = np.nan_to_num(above * (top + 1 - y) + below * (y - top), posinf=0, neginf=0)
    return values
