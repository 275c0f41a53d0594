"""Photographs, and views of them under known matrices. OpenCV does the warping."""

import cv2
import numpy as np
from skimage import data

PHOTOGRAPHS = ("astronaut", "camera", "coffee", "chelsea", "rocket", "coins")


def photograph(name):
    image = getattr(data, name)()
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def corners(image):
    height, width = image.shape[:2]
    return np.float32([(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)])


def moved(matrix, points):
    return cv2.perspectiveTransform(np.float64(points)[None], matrix)[0]


def viewpoint(rng, image, tilt=0.06, scales=(0.5, 2)):
    """Any turn, a scale, and corners that move by up to `tilt` of the size."""
    size, points = np.array(image.shape[1::-1]), corners(image)
    scale = np.exp(rng.uniform(*np.log(scales)))
    turn = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(0, 360), scale)
    turn[:, 2] += rng.uniform(-0.05, 0.05, 2) * size
    tilted = np.float32(points + rng.uniform(-tilt, tilt, (4, 2)) * size)
    return np.vstack([turn, (0, 0, 1)]) @ cv2.getPerspectiveTransform(points, tilted)


def spoilt(rng, image, noise=4):
    """With another brightness, noise and JPEG's loss."""
    changed = (
        image * rng.uniform(0.7, 1.2) + rng.uniform(-20, 20) + rng.normal(0, noise, image.shape)
    )
    pixels = changed.clip(0, 255).astype("uint8")
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], -1)


def seen(rng, image, matrix, noise=4):
    warped = cv2.warpPerspective(image, matrix, image.shape[1::-1], flags=cv2.INTER_CUBIC)
    return spoilt(rng, warped, noise)


def matrix_of(row):
    return np.array(row.tolist()[-9:]).reshape(3, 3)


def corner_error(found, matrix, reference):
    """How far from their places `found` leaves the corners that `matrix` has moved."""
    points = corners(reference)
    return np.hypot(*(moved(found @ matrix, points) - points).T).max()


def by_orb(image, reference):
    orb = cv2.ORB_create(2000)
    (points, own), (targets, other) = (orb.detectAndCompute(a, None) for a in (image, reference))
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(own, other)
    pairs = np.float32([(points[m.queryIdx].pt, targets[m.trainIdx].pt) for m in matches])
    return cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.RANSAC, 3)[0]
