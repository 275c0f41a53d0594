import ctypes
from typing import Any

import cv2
import numpy as np

from benchmarks.peer_arrays import on_host
from benchmarks.rows import NPP_BORDER_REPLICATE, Array, NppiPoint, Peer, Row, npp, npp_size, opencv

_FAST = cv2.FastFeatureDetector_create(20)
_POINTS = np.mgrid[100:2600:80, 100:2600:80].reshape(2, -1).T.astype("float32")
_MODEL = np.append(np.random.default_rng(0).normal(size=3780), -8).astype("float32")
_NPP_MASK_3X3, _NPP_SOBEL = 200, 0
_NPP_THRESHOLD: list[float] = []


def _holds_all(ours: Array, theirs: Any) -> bool:
    """OpenCV drops both of two equal neighbours, so its corners are some of ours."""
    found = set(ours[["x", "y", "strength"]].tolist())
    return all((*point.pt, point.response) in found for point in theirs)


def _harris_with_opencv(image: Any, out: None) -> Any:
    # Its threshold is a share of the strongest response, which is about 0.02.
    return cv2.goodFeaturesToTrack(image, 0, 5e-4, 5, useHarrisDetector=True)


def _mostly_ours(ours: Array, theirs: Any) -> bool:
    strongest = set(ours[["x", "y"]][:500].tolist())
    return len(strongest & set(map(tuple, on_host(theirs).reshape(-1, 2).tolist()))) > 475


def _harris_with_npp(image: Any, out: None) -> Any:
    import cupy

    size, response = npp_size(image), cupy.empty(image.shape, "float32")
    scratch = cupy.empty(32 * image.size, "uint8")
    windows = _NPP_SOBEL, _NPP_MASK_3X3, _NPP_MASK_3X3
    numbers = ctypes.c_float(0.04), ctypes.c_float(1)
    npp(
        "FilterHarrisCornersBorder_8u32f_C1R",
        image,
        *([image], size, NppiPoint(0, 0), [response], size, *windows, *numbers),
        *(NPP_BORDER_REPLICATE, scratch),
    )
    return response


def _corners_with_npp(image: Any, out: None) -> Any:
    """NPP gives only a response, so CuPy lists its peaks: strongest first, as y and x."""
    import cupy

    response = _harris_with_npp(image, out)
    is_peak = cupy.ElementwiseKernel(
        "raw float32 all, float32 own, int32 width, float32 least",
        "bool peak",
        """peak = own > least && i > width && i + width + 1 < all.size();
        for (int n = 0; n < 9 && peak; n++)
            peak = own >= all[i + (n / 3 - 1) * width + n % 3 - 1];""",
        "is_peak",
    )
    # Its response has another scale, so the threshold is set by the strongest, once.
    _NPP_THRESHOLD[:] = _NPP_THRESHOLD or [float(response.max()) * 5e-4]
    places = cupy.flatnonzero(is_peak(response, response, image.shape[1], _NPP_THRESHOLD[0]))
    return np.divmod(places[cupy.argsort(-response.take(places))].get(), image.shape[1])


def _same_strongest(ours: Array, theirs: Any) -> bool:
    strongest = set(ours[["y", "x"]][:500].tolist())
    found = set(zip(*(axis.tolist() for axis in theirs), strict=True))
    return len(strongest & found) > 475 and 0.5 < len(found) / len(ours) < 2


def _same_motion(ours: Array, theirs: Any) -> bool:
    ends = on_host(theirs[0]).reshape(-1, 2)
    misses = np.hypot(ours["x"] - ends[:, 0], ours["y"] - ends[:, 1])
    return bool(np.median(misses[ours["tracking_status"] == 1]) < 0.05)


def _smooth(photograph: Array) -> list[Array]:
    return [cv2.GaussianBlur(photograph.astype("float32"), (0, 0), 2)]


def _peaks_with_opencv(a: Any, out: Any) -> Any:
    return np.nonzero((a == cv2.dilate(a, np.ones((7, 7), "uint8"))) & (a > 100))


_PEAKS = Peer(_peaks_with_opencv, differs="lists every pixel of a flat top")


ROWS = [
    Row(
        "fast",
        "fast",
        {},
        {
            "opencv": Peer(lambda a, out: _FAST.detect(a), agrees=_holds_all),
            "umat": Peer(lambda a, out: _FAST.detect(a), differs="another list than on its CPU"),
        },
        headline=True,
    ),
    Row(
        "harris",
        "harris",
        {},
        opencv(_harris_with_opencv, agrees=_mostly_ours)
        | {"npp": Peer(_harris_with_npp, differs="the response only, and no list of corners")},
        headline=True,
    ),
    Row(
        "harris, every peak",
        "harris",
        {"min_distance": 0},
        {"npp": Peer(_corners_with_npp, agrees=_same_strongest)},
    ),
    Row(
        "track 1024 points",
        "track",
        {"points": _POINTS, "round_trip": 0},
        opencv(
            lambda a, b, out: cv2.calcOpticalFlowPyrLK(a, b, _POINTS, None), agrees=_same_motion
        ),
        images=lambda a: [a, np.roll(a, (3, 5), (0, 1))],
    ),
    Row("lbp", "lbp"),
    Row(
        "hough",
        "hough",
        {},
        opencv(
            lambda a, out: cv2.HoughLinesP(a, 1, np.pi / 180, 40, minLineLength=40, maxLineGap=5),
            differs="takes pixels in a random order",
        ),
        images=lambda a: [cv2.Canny(a, 100, 250)],
    ),
    *(
        Row(
            f"match {side}",
            "match",
            {},
            opencv(
                lambda a, b, out: cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED, out),
                differs="uses Fourier transforms in floats, which are not exact",
            ),
            images=lambda a, side=side: [a, a[1500:, 2000:][:side, :side].copy()],
        )
        for side in (16, 32, 64)
    ),
    # OpenCV 5 has no HOG among its main modules.
    Row("hog", "hog"),
    Row("detect", "detect", {"model": _MODEL}),
    Row("peaks 7", "peaks", {"size": 7, "threshold": 100}, {"opencv": _PEAKS}, images=_smooth),
]
