"""Aligning and stitching as one would script them with OpenCV: JOB IN... OUT."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

UNCOMPRESSED = [cv2.IMWRITE_TIFF_COMPRESSION, 1]


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image


def shifted(image, reference, window):
    """`reference` is grey, in floats. The correlation writes to its arguments."""
    own = grey(image).astype("float32")
    (dx, dy), _ = cv2.phaseCorrelate(reference.copy(), own, window)
    return cv2.warpAffine(image, np.float32([[1, 0, -dx], [0, 1, -dy]]), reference.shape[::-1])


def translation(image, reference):
    reference = grey(reference).astype("float32")
    return shifted(image, reference, cv2.createHanningWindow(reference.shape[::-1], cv2.CV_32F))


def homography(image, reference):
    orb = cv2.ORB_create(2000)
    points, own = orb.detectAndCompute(grey(image), None)
    targets, other = orb.detectAndCompute(grey(reference), None)
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(own, other)
    pairs = np.float32([(points[m.queryIdx].pt, targets[m.trainIdx].pt) for m in matches])
    matrix, _ = cv2.findHomography(pairs[:, 0], pairs[:, 1], cv2.RANSAC, 3)
    return cv2.warpPerspective(image, matrix, reference.shape[1::-1])


def time_lapse(path, output):
    _, frames = cv2.imreadmulti(path, flags=cv2.IMREAD_UNCHANGED)
    first = frames[0].astype("float32")
    window = cv2.createHanningWindow(first.shape[::-1], cv2.CV_32F)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        aligned = list(pool.map(lambda frame: shifted(frame, first, window), frames))
    cv2.imwritemulti(output, aligned, UNCOMPRESSED)


def stitch(folder, columns, overlap, output):
    """All in memory. Each tile is placed by its neighbours to the left and above."""
    names = sorted(os.listdir(folder))
    tiles = [cv2.imread(os.path.join(folder, name), cv2.IMREAD_UNCHANGED) for name in names]
    columns, overlap, side = int(columns), int(overlap), len(tiles[0])
    places = [np.zeros(2)]
    for number, tile in enumerate(tiles[1:], 1):
        guesses = []
        if number % columns:
            pair = tiles[number - 1][:, -overlap:], tile[:, :overlap]
            shift, _ = cv2.phaseCorrelate(*map(np.float32, pair))
            guesses.append(places[number - 1] + (side - overlap, 0) - shift)
        if number >= columns:
            pair = tiles[number - columns][-overlap:], tile[:overlap]
            shift, _ = cv2.phaseCorrelate(*map(np.float32, pair))
            guesses.append(places[number - columns] + (0, side - overlap) - shift)
        places.append(np.mean(guesses, axis=0))
    places = np.rint(places - np.min(places, axis=0)).astype(int)
    ramp = np.minimum(np.arange(1, side + 1), np.arange(side, 0, -1)).astype("float32")
    weight = np.outer(ramp, ramp)
    total, weights = np.zeros((2, *(places.max(axis=0) + side)[::-1]), "float32")
    for (x, y), tile in zip(places, tiles, strict=True):
        total[y : y + side, x : x + side] += tile * weight
        weights[y : y + side, x : x + side] += weight
    cv2.imwrite(output, cv2.divide(total, weights, dtype=cv2.CV_8U), UNCOMPRESSED)


if __name__ == "__main__":
    job, *words = sys.argv[1:]
    if job in ("translation", "homography"):
        result = globals()[job](cv2.imread(words[0]), cv2.imread(words[1]))
        cv2.imwrite(words[2], result, [cv2.IMWRITE_JPEG_QUALITY, 90])
    else:
        globals()[job](*words)
