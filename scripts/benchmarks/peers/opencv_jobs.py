"""Four of the cookbook's jobs as an OpenCV user would write them: `opencv_jobs.py JOB FOLDER OUT`.

There is a thread a core. OpenCV and NumPy release the interpreter's lock while they work.
"""

import csv
import functools
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np


def skew(ink):
    """By the sharpest row profile of a sample of the ink, coarse to fine."""
    points = cv2.findNonZero(ink).reshape(-1, 2)
    x, y = points[:: len(points) // 20000 + 1].T.astype("float32")

    def sharpness(degrees):
        rows = y + x * np.float32(np.tan(np.radians(degrees))) + len(ink)
        return np.square(np.bincount(rows.astype(int))).sum()

    best = 0
    for step, count in ((0.5, 30), (0.1, 4), (0.01, 9)):
        best = max(best + step * np.arange(-count, count + 1), key=sharpness)
    return best


def scan(path, target):
    page = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    window = {"ddepth": cv2.CV_32F, "ksize": (25, 25), "borderType": cv2.BORDER_REPLICATE}
    mean, level = cv2.boxFilter(page, **window), cv2.sqrBoxFilter(page, **window)
    level -= mean * mean
    cv2.sqrt(cv2.max(level, 0, level), level)
    level *= 0.2 / 127.5
    level += 0.8
    level *= mean
    ink = (page <= level).view("uint8")

    _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink)
    colours = np.where(boxes[:, cv2.CC_STAT_AREA] >= 12, 255, 0).astype("uint8")
    colours[0] = 0
    ink = colours.take(labels)

    height, width = ink.shape
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -skew(ink), 1)
    size = np.ceil(np.abs(turn[:, :2]) @ (width, height)).astype(int)
    turn[:, 2] += (size - (width, height)) / 2
    ink = cv2.warpAffine(ink, turn, size, flags=cv2.INTER_NEAREST)
    left, top, width, height = cv2.boundingRect(ink)
    clean = ~ink[top : top + height, left : left + width]
    clean = cv2.copyMakeBorder(clean, 20, 20, 20, 20, cv2.BORDER_CONSTANT, value=255)
    cv2.imwrite(f"{target}.png", clean)


def cells(path, target):
    plate = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    blurred = cv2.GaussianBlur(plate, (13, 13), 2, borderType=cv2.BORDER_REPLICATE)
    mask = cv2.threshold(blurred, 0, 255, cv2.THRESH_OTSU)[1]
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(mask, outlines, -1, 255, cv2.FILLED)

    distance = cv2.distanceTransform(mask, cv2.DIST_L2, 5)
    peaks = (distance > 1) & (distance > cv2.dilate(distance, np.ones((21, 21), "uint8")) - 1)
    count, labels = cv2.connectedComponents(peaks.view("uint8"))
    # OpenCV leaves a line around each basin, so give it a ring of background to draw in.
    ringed = cv2.dilate(mask, None)
    labels[ringed == 0] = count
    cv2.watershed(cv2.cvtColor(ringed, cv2.COLOR_GRAY2BGR), labels)

    overlay = cv2.cvtColor(plate, cv2.COLOR_GRAY2BGR)
    overlay[labels < 0] = (0, 255, 0)
    places = np.flatnonzero((labels > 0) & (labels < count) & (mask > 0))
    places = places[np.argsort(labels.ravel()[places], kind="stable")]
    found, starts, area = np.unique(labels.ravel()[places], return_index=True, return_counts=True)
    y, x = np.divmod(places, plate.shape[1])
    values = np.stack([x, y, plate.ravel()[places]])
    low, high, total = (f.reduceat(values, starts, 1) for f in (np.minimum, np.maximum, np.add))
    mean = total / area
    stddev = np.sqrt(np.add.reduceat(values[2] ** 2, starts) / area - mean[2] ** 2)
    for corner, opposite in zip(low[:2].T.tolist(), high[:2].T.tolist(), strict=True):
        cv2.rectangle(overlay, corner, opposite, (0, 255, 255))
    cv2.imwrite(f"{target}.png", overlay)
    columns = found, area, *mean[:2], *low[:2], *(high - low + 1)[:2], low[2], high[2], mean[2]
    table = np.stack([*columns, stddev, total[2]], 1)
    return [[path, *row] for row in table.tolist()]


def edges(path, target):
    small = cv2.resize(cv2.imread(path), (1024, 768), interpolation=cv2.INTER_AREA)
    cv2.imwrite(f"{target}.png", cv2.Canny(small, 100, 200))


@functools.cache
def calibration():
    dark, flat = (cv2.imread(name, cv2.IMREAD_UNCHANGED) for name in ("dark.tif", "flat.tif"))
    return dark, flat


def flatten(path, target):
    dark, flat = calibration()
    frame = cv2.subtract(cv2.imread(path, cv2.IMREAD_UNCHANGED), dark)
    frame = cv2.divide(frame, flat, scale=30000)
    frame = cv2.morphologyEx(frame, cv2.MORPH_TOPHAT, np.ones((101, 101), "uint8"))
    cv2.imwrite(f"{target}.tif", frame, [cv2.IMWRITE_TIFF_COMPRESSION, 1])


JOBS = {"1": scan, "3": cells, "6": edges, "10": flatten}


def main(job, folder, out):
    def one(name):
        return JOBS[job](f"{folder}/{name}", f"{out}/{os.path.splitext(name)[0]}")

    os.makedirs(out, exist_ok=True)
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for rows in pool.map(one, sorted(os.listdir(folder))):
            csv.writer(sys.stdout).writerows(rows or [])


if __name__ == "__main__":
    main(*sys.argv[1:])
