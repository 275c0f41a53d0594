"""Pictures with features in them."""

import cv2
import numpy as np
from scipy import ndimage

from tests.support.images import PUBLIC

KHRONOS = PUBLIC / "openvx"


def khronos(name):
    """As the conformance suite reads it."""
    bgr = cv2.imread(str(KHRONOS / name)).astype("int32")
    return ((bgr @ [1868, 9617, 4899] + 8192) >> 14).astype("uint8")


def texture(rng, height, width, sigma=2.0):
    """Smooth floats from 0 to 255."""
    field = ndimage.gaussian_filter(rng.normal(size=(height, width)), sigma)
    return (field - field.min()) * (255 / max(np.ptp(field), 1e-9))


def chessboard(height, width, side):
    y, x = np.indices((height, width)) // side
    return ((x + y) % 2 * 200 + 20).astype("uint8")


def local_maxima(scores):
    """At least the four earlier neighbours, and above the four later ones."""
    height, width = scores.shape
    framed = np.pad(scores, 1)
    around = [framed[y : y + height, x : x + width] for y in range(3) for x in range(3)]
    return (scores >= np.max(around[:4], axis=0)) & (scores > np.max(around[5:], axis=0))


def greedy(points, distance):
    """Each (x, y, ...) in turn, unless it is nearer than `distance` to one that was kept."""
    kept = []
    for point in points:
        if all((point[0] - x) ** 2 + (point[1] - y) ** 2 >= distance**2 for x, y, *_ in kept):
            kept.append(point)
    return kept
