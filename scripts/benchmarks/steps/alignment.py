"""Aligning, and the steps that find a page, outlines or circles."""

from typing import Any

import cv2
import numpy as np

from benchmarks.peers import opencv_align
from benchmarks.rows import Array, Peer, Row, opencv

_CAMERA = np.array([[3000.0, 0, 2200], [0, 3000, 1500], [0, 0, 1]])
_DISTORTION = np.array([-0.2, 0.05, 0.001, 0.002])
_RADII = 20, 60


def shifted(photograph: Array) -> list[Array]:
    return [np.roll(photograph, (37, -52), (0, 1)), photograph]


def tilted(photograph: Array) -> list[Array]:
    height, width = photograph.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 12, 0.9)
    matrix = np.vstack([turn, (1e-5, -5e-6, 1)])
    return [cv2.warpPerspective(photograph, matrix, (width, height)), photograph]


def look_alike(ours: Any, theirs: Any) -> bool:
    """OpenCV's fits are some pixels out, so small copies are compared."""
    small = (
        cv2.resize(np.asarray(each), (64, 64), interpolation=cv2.INTER_AREA)
        for each in (ours, theirs)
    )
    return bool(np.median(cv2.absdiff(*small)) <= 2)


def _with_page(photograph: Array) -> list[Array]:
    corners = (
        np.array([(0.25, 0.1), (0.7, 0.15), (0.8, 0.9), (0.2, 0.85)]) * photograph.shape[1::-1]
    )
    return [cv2.fillPoly(photograph // 2, [corners.astype("int32")], (230,) * 3)]


def _page_with_opencv(image: Array, out: None) -> Array:
    scale = 500 / max(image.shape)
    small = cv2.resize(opencv_align.grey(image), None, None, scale, scale, cv2.INTER_AREA)
    edges = cv2.dilate(cv2.Canny(cv2.GaussianBlur(small, (5, 5), 0), 75, 200), None)
    outline = max(
        cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea
    )
    points = cv2.approxPolyDP(outline, 0.02 * cv2.arcLength(outline, True), True)[:, 0] / scale
    sums, differences = points @ (1, 1), points @ (1, -1)
    corners = points[[sums.argmin(), differences.argmax(), sums.argmax(), differences.argmin()]]
    sides = np.hypot(*(corners - np.roll(corners, 1, 0)).T).astype(int)
    width, height = sides[1::2].max(), sides[::2].max()
    upright = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    matrix = cv2.getPerspectiveTransform(np.float32(corners), upright)
    return cv2.warpPerspective(image, matrix, (width, height))


def _blobs(photograph: Array) -> list[Array]:
    return [cv2.threshold(cv2.GaussianBlur(photograph, (0, 0), 2), 0, 255, cv2.THRESH_OTSU)[1]]


def _as_many_rings(ours: Array, theirs: Any) -> bool:
    return len(np.unique(ours[["label", "ring"]])) == len(theirs[0])


def _with_discs(photograph: Array) -> list[Array]:
    image = photograph.copy()
    for number, (y, x) in enumerate(np.mgrid[100:2900:200, 100:4100:200].reshape(2, -1).T.tolist()):
        cv2.circle(image, (x, y), 22 + number % 36, 255 * int(image[y, x] < 128), -1, cv2.LINE_AA)
    return [image]


def _circles_with_opencv(image: Array, out: None) -> Any:
    smooth = cv2.GaussianBlur(image, (5, 5), 0)
    return cv2.HoughCircles(smooth, cv2.HOUGH_GRADIENT_ALT, 1.5, 20, None, 300, 0.8, *_RADII)


def _holds_theirs(ours: Array, theirs: Any) -> bool:
    apart = np.hypot(ours["x"] - theirs[0, :, :1], ours["y"] - theirs[0, :, 1:2])
    return bool((apart.min(axis=1) < 3).mean() > 0.9)


ROWS = [
    *(
        Row(
            f"align {job.__name__}",
            "align",
            {"model": job.__name__},
            {"opencv": Peer(lambda a, b, out, job=job: job(a, b), agrees=look_alike)},
            ("grey u8", "RGB u8"),
            images,
        )
        for job, images in ((opencv_align.translation, shifted), (opencv_align.homography, tilted))
    ),
    Row(
        "undistort",
        "undistort",
        {"camera": _CAMERA, "distortion": _DISTORTION},
        # It places each sample to 1/32 of a pixel.
        opencv(lambda a, out: cv2.undistort(a, _CAMERA, _DISTORTION, out), tolerance=6),
        ("grey u8", "RGB u8"),
    ),
    Row(
        "perspective --corners auto",
        "perspective",
        {"corners": "auto"},
        {"opencv": Peer(_page_with_opencv, agrees=look_alike)},
        ("RGB u8",),
        _with_page,
    ),
    Row(
        "contours",
        "contours",
        {},
        {
            "opencv": Peer(
                lambda a, out: cv2.findContours(a, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE),
                agrees=_as_many_rings,
            )
        },
        images=_blobs,
    ),
    Row(
        "circles",
        "circles",
        {"radius": _RADII},
        {"opencv": Peer(_circles_with_opencv, agrees=_holds_theirs)},
        images=_with_discs,
    ),
]
