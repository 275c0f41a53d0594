import numpy as np

from tests.support.cases import Case


def mask_of(rng, image, density=0.6):
    return (rng.random(image.shape) < density).astype(image.dtype) * 255


def speckled(rng, image):
    return [mask_of(rng, image)]


def solid(rng, image):
    return [mask_of(rng, image, 0.97)]


def sparse(rng, image):
    image[rng.random(image.shape[:2]) > 0.03] = 0
    return [image]


def with_markers(rng, image):
    return [mask_of(rng, image, 0.9), *sparse(rng, image)]


def with_values(rng, image):
    return [image, rng.normal(0, 100, image.shape).astype(np.float32)]


def with_labels_as_markers(rng, image):
    return [image, *sparse(rng, rng.integers(0, 9, image.shape[:2], "uint8"))]


SHAPES = "perimeter,solidity,feret_diameter_max,orientation,on_border"
GREY = {"dtype": "uint8", "channels": 1}
CASES = {
    "contours": [Case(make=sparse, simplify=1, objects="mask", **GREY)],
    "label": [
        Case(make=speckled, **GREY),
        Case(make=speckled, connectivity=4, invert=True, dtype="uint16", channels=1),
    ],
    "fill-holes": [Case(make=speckled, **GREY)],
    "despeckle": [Case(make=speckled, connectivity=4, **GREY)],
    "distance": [Case(make=solid, **GREY)],
    "expand-labels": [Case(make=sparse, distance=5, dtype="uint8", channels=3)],
    "watershed": [
        Case(make=solid, **GREY),
        Case(make=with_markers, **GREY),
        Case(make=with_labels_as_markers, markers=True, dtype="float32", channels=1),
    ],
    "keep": [Case(make=speckled, where="area > 2 and not on_border", **GREY)],
    "measure": [
        Case(make=speckled, draw=True, **GREY),
        Case(make=speckled, columns=SHAPES, **GREY),
        Case(make=with_values, dtype="uint32", channels=1),
    ],
}
