"""What an OpenCV user would write: `opencv_pool.py JOB FOLDER OUT`, a forked process a core."""

import multiprocessing
import os
import sys

import cv2
import numpy as np

LUMA = np.array([[0.0722, 0.7152, 0.2126]])


def thumbnail(image):
    return cv2.resize(image, (256, 256), interpolation=cv2.INTER_AREA)


def sharpness(image):
    luma = cv2.transform(image, LUMA)
    mean, spread = cv2.meanStdDev(cv2.Laplacian(luma, cv2.CV_16S, borderType=cv2.BORDER_REPLICATE))
    return f"{mean[0, 0]},{spread[0, 0]}"


def mask(image):
    dilated = cv2.dilate(cv2.transform(image, LUMA), None)
    return cv2.threshold(dilated, 100, 255, cv2.THRESH_BINARY)[1]


def heavy(image):
    y, x = np.ogrid[-15:16, -15:16]
    blurred = cv2.GaussianBlur(image, (25, 25), 4, borderType=cv2.BORDER_REPLICATE)
    return cv2.dilate(cv2.medianBlur(blurred, 15), (x * x + y * y <= 240).astype("uint8"))


JOBS = {
    "resize": thumbnail,
    "draft": thumbnail,
    "table": sharpness,
    "dilate": lambda image: cv2.dilate(image, None),
    "mask": mask,
    "heavy": heavy,
}
job, folder, out = sys.argv[1:]


def one(name):
    mode = cv2.IMREAD_REDUCED_COLOR_8 if job == "draft" else cv2.IMREAD_UNCHANGED
    result = JOBS[job](cv2.imread(f"{folder}/{name}", mode))
    if job == "table":
        return f"{name},{result}\n"
    cv2.imwrite(f"{out}/{name[:-4]}.png" if job == "mask" else f"{out}/{name}", result)
    return ""


os.makedirs(out, exist_ok=True)
cv2.setNumThreads(1)
with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    names = sorted(os.listdir(folder))
    sys.stdout.writelines(pool.imap(one, names, max(len(names) // 500, 1)))
