import numpy as np

from tests.support.cases import Case

MODEL = np.sin(np.arange(2 * 36 + 1.0))


def moved(rng, image):
    return image, np.roll(image, 1, axis=1)


def sparse(rng, image):
    edges = (image > 240).astype("uint8")
    edges[len(edges) // 2] = 1
    return [edges]


def with_part(rng, image):
    return image, image[:3, :5].copy()


def with_half(rng, image):
    """A template of the result's size, where the sides are odd."""
    return image, image[: (len(image) + 1) // 2, : (image.shape[1] + 1) // 2].copy()


GREY = {"dtype": "uint8", "channels": 1}
CASES = {
    "circles": [Case(radius=(3, 7), threshold=0.3, **GREY)],
    "peaks": [
        Case(threshold=100, dtype="uint8", channels=1),
        Case(size=7, threshold=-1, dtype="float32", channels=1),
    ],
    "fast": [
        Case(**GREY),
        Case(no_nms=True, draw=True, dtype="int16", channels=1),
    ],
    "harris": [
        Case(dtype="uint8", channels=3),
        Case(gradient_size=5, block_size=7, dtype="float32", channels=1),
    ],
    "track": [
        Case(size=3, max=4, min_distance=3, iterations=3, frames=2, **GREY),
        Case(size=5, points=[(1, 0.5), (16, 4)], levels=1, iterations=3, make=moved, **GREY),
    ],
    "lbp": [Case(kind="uniform", **GREY), Case(kind="modified", dtype="int16", channels=1)],
    "hough": [Case(votes=4, min_length=5, angles=6, make=sparse, **GREY)],
    "match": [
        Case(make=with_part, **GREY),
        Case(make=with_half, **GREY),
        Case(make=with_part, dtype="float32", channels=1),
    ],
    "hog": [Case(cell=(5, 2), signed=True, **GREY)],
    "detect": [Case(model=MODEL, cell=2, size=(6, 4), threshold=-0.3, min_distance=3, **GREY)],
}
