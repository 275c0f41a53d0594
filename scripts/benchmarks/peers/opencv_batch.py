"""What an OpenCV user would write: `opencv_batch.py JOB FOLDER OUT`, a thread a core."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

LUMA = np.array([[0.0722, 0.7152, 0.2126]])


def mask(image):
    return cv2.threshold(cv2.dilate(cv2.transform(image, LUMA), None), 100, 255, cv2.THRESH_BINARY)[
        1
    ]


def heavy(image):
    y, x = np.ogrid[-15:16, -15:16]
    blurred = cv2.GaussianBlur(image, (25, 25), 4, borderType=cv2.BORDER_REPLICATE)
    return cv2.dilate(cv2.medianBlur(blurred, 15), (x * x + y * y <= 240).astype("uint8"))


JOBS = {"dilate": lambda image: cv2.dilate(image, None), "mask": mask, "heavy": heavy}


def main(job, folder, out):
    def one(name):
        stem, extension = os.path.splitext(name)
        result = JOBS[job](cv2.imread(f"{folder}/{name}", cv2.IMREAD_UNCHANGED))
        cv2.imwrite(f"{out}/{stem}{'.png' if job == 'mask' else extension}", result)

    os.makedirs(out, exist_ok=True)
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(one, sorted(os.listdir(folder))))


if __name__ == "__main__":
    main(*sys.argv[1:])
