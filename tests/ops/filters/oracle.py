"""Linear filters in NumPy, from their definitions."""

import numpy as np

from tests.support.images import BORDERS, SIZES, noise, padded


def correlated(image, matrix, border="replicate", value=0):
    """The weighted sums: exact for whole numbers, else in doubles. Zero weights are left out."""
    matrix = np.asarray(matrix)
    whole = matrix.dtype.kind != "f" and image.dtype.kind != "f"
    (rows, columns), (height, width) = matrix.shape, image.shape[:2]
    sides = (rows // 2, (rows - 1) // 2), (columns // 2, (columns - 1) // 2)
    large = padded(image, *sides, border, value).astype("int64" if whole else "float64")
    sums = np.zeros(image.shape, large.dtype)
    for y, x in zip(*np.nonzero(matrix), strict=True):
        sums += large[y : y + height, x : x + width] * matrix[y, x]
    return sums


def separably(image, across, down, border="replicate", value=0):
    rows = correlated(image.astype(np.result_type(image, np.int64)), [across], border, value)
    return correlated(rows, np.array(down)[:, None], border, np.multiply(value, sum(across)))


def divided(sums, divisor, dtype, rounding="nearest"):
    """Whole sums over a positive whole divisor, rounded and clamped."""
    if rounding == "truncate":
        quotient = np.sign(sums) * (abs(sums) // divisor)
    else:
        quotient = (2 * sums + divisor) // (2 * divisor)
    return quotient.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def bordered_noise(rng, dtype, channels, sizes=SIZES):
    """(image, the step's border options, the oracle's) for each size under each border."""
    for size in sizes:
        image = noise(rng, *size, channels, dtype)
        value = image.reshape(-1, channels)[0].tolist()
        for border in BORDERS:
            options = {"border_value": value} if border == "constant" else {"border": border}
            yield image, options, (border, value)


def assert_near(actual, exact, dtype, error, context=""):
    """`actual` is `exact`, give or take `error`, and then rounded if `dtype` is whole."""
    assert actual.dtype == dtype
    if actual.dtype.kind != "f":
        exact, error = exact.clip(np.iinfo(dtype).min, np.iinfo(dtype).max), error + 0.5
    np.testing.assert_allclose(actual, exact, 0, error, err_msg=str(context))
