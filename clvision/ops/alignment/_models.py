"""The families of transforms, as 3×3 matrices on (x, y, 1)."""

from __future__ import annotations

from clvision.core.lazy import NDArray, np

MODELS = ("translation", "rigid", "affine", "homography")


def shift(x: float, y: float) -> NDArray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], "float64")


def mapped(matrix: NDArray, points: NDArray) -> NDArray:
    """Rows of x and y. A point beyond the horizon becomes NaN."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    result: NDArray = moved[:, :2] / np.where(moved[:, 2:] > 1e-9, moved[:, 2:], np.nan)
    return result


def to_unit_square(width: int, height: int) -> NDArray:
    """Into coordinates of about −1 to 1, in which equations are well conditioned."""
    scale = 2 / max(width, height)
    return np.array([[scale, 0, -scale * width / 2], [0, scale, -scale * height / 2], [0, 0, 1]])


def jacobians(model: str, points: NDArray) -> NDArray:
    """How each point moves with each parameter of `small_step`, as (points, 2, parameters)."""
    x, y = points.T
    count = {"translation": 2, "rigid": 3, "affine": 6, "homography": 8}[model]
    result = np.zeros((len(points), 2, count))
    result[:, 0, 0] = result[:, 1, 1] = 1
    if model == "rigid":
        result[:, 0, 2], result[:, 1, 2] = -y, x
    if count >= 6:
        result[:, 0, 2:4] = result[:, 1, 4:6] = points
    if count == 8:
        result[:, :, 6:] = -points[:, :, None] * points[:, None, :]
    return result


def small_step(model: str, parameters: NDArray) -> NDArray:
    """The model's transform, which with all parameters 0 is the identity."""
    matrix = shift(*parameters[:2])
    if model == "rigid":
        cosine, sine = np.cos(parameters[2]), np.sin(parameters[2])
        matrix[:2, :2] = (cosine, -sine), (sine, cosine)
    if len(parameters) >= 6:
        matrix[:2, :2] += parameters[2:6].reshape(2, 2)
    if len(parameters) == 8:
        matrix[2, :2] = parameters[6:]
    return matrix


def fitted(model: str, points: NDArray, targets: NDArray) -> NDArray:
    """By least squares, the rigid, affine or projective transform of `points` onto `targets`."""
    centre, target_centre = points.mean(axis=0), targets.mean(axis=0)
    points, targets = points - centre, targets - target_centre
    if model == "rigid":
        (xx, xy), (yx, yy) = points.T @ targets
        matrix = small_step(model, np.array([0, 0, np.arctan2(xy - yx, xx + yy)]))
    else:
        size = np.abs(points).max() + 1
        points, targets = points / size, targets / size
        terms = jacobians(model, points)
        if model == "homography":
            terms[:, :, 6:] = -targets[:, :, None] * points[:, None, :]
        terms, wanted = terms.reshape(2 * len(points), -1), (targets - points).ravel()
        normal = terms.T @ terms + 1e-9 * np.eye(terms.shape[1])
        matrix = small_step(model, np.linalg.solve(normal, terms.T @ wanted))
        matrix[:2, 2] *= size
        matrix[2, :2] /= size
    result: NDArray = shift(*target_centre) @ matrix @ shift(*-centre)
    return result
