import importlib
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from benchmarks.rows import Array, Peer, Row, clesperanto, cupy_ndimage

ndimage = importlib.import_module("scipy.ndimage")
EIGHT = np.ones((3, 3), bool)


def _otsu(photograph: Array) -> Array:
    return cv2.threshold(photograph, 0, 255, cv2.THRESH_OTSU)[1]


def _spiral(photograph: Array) -> Array:
    height, width = photograph.shape
    y, x = np.ogrid[:height, :width]
    ring = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
    return np.asarray((ring % 2 == 0) ^ ((y == x + 1) & (x == ring)), "uint8")


def _checkerboard(photograph: Array) -> Array:
    y, x = np.ogrid[: photograph.shape[0], : photograph.shape[1]]
    return np.asarray((x ^ y) & 1, "uint8")


def _noise(photograph: Array) -> Array:
    return np.asarray(np.random.default_rng(0).integers(0, 2, photograph.shape, "uint8"))


def _disk(photograph: Array) -> Array:
    """Its middle is nearly as far from every point of the rim."""
    height, width = photograph.shape
    mask = np.zeros_like(photograph)
    return cv2.circle(mask, (width // 2, height // 2), min(height, width) // 2 - 2, (255,), -1)


def _cells(photograph: Array) -> Array:
    """Disks over a quarter of the image, many of them touching."""
    mask, rng = np.zeros_like(photograph), np.random.default_rng(0)
    high = *photograph.shape, 28
    for y, x, radius in rng.integers((0, 0, 12), high, (photograph.size // 4500, 3)).tolist():
        cv2.circle(mask, (x, y), radius, (255,), -1)
    return mask


def _cell_labels(photograph: Array) -> Array:
    return cv2.connectedComponents(_cells(photograph))[1]


def _one(make: Callable[[Array], Array]) -> Callable[[Array], Sequence[Array]]:
    return lambda photograph: [make(photograph)]


def _same_objects(ours: Array, theirs: Any) -> bool:
    """Whether two labellings differ in their numbers alone."""
    theirs = np.asarray(theirs.get() if hasattr(theirs, "get") else theirs)
    renamed = np.zeros(int(ours.max()) + 1, theirs.dtype)
    renamed[ours] = theirs
    return np.array_equal(renamed[ours], theirs) and len(np.unique(renamed)) == len(renamed)


def _label_with(module: Callable[[], Any]) -> Callable[[Any, Any], None]:
    def label(a: Any, out: Any) -> None:
        module().label(a, EIGHT, out)

    return label


def _label(name: str, make: Callable[[Array], Array]) -> Row:
    peers = {
        "opencv": Peer(lambda a, out: cv2.connectedComponents(a, out)[1], agrees=_same_objects),
        "scipy": Peer(_label_with(lambda: ndimage)),
        "cupy": Peer(_label_with(cupy_ndimage), agrees=_same_objects),
    }
    if make is _otsu:
        peers["clesperanto"] = Peer(
            lambda a, out: clesperanto().connected_component_labeling(a), agrees=_same_objects
        )
    return Row(name, "label", {}, peers, images=_one(make), headline=make is _otsu)


def _distance(name: str, make: Callable[[Array], Array]) -> Row:
    def with_opencv(a: Any, out: Any) -> Any:
        return cv2.distanceTransform(a, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, out)

    def with_cupy(a: Any, out: Any) -> Any:
        return cupy_ndimage().distance_transform_edt(a, float64_distances=False)

    peers = {"opencv": Peer(with_opencv, 0.01), "cupy": Peer(with_cupy, 0.01)}
    if make is _otsu:
        peers["scipy"] = Peer(lambda a, out: ndimage.distance_transform_edt(a), 0.01)
    return Row(name, "distance", {}, peers, images=_one(make), headline=make is _otsu)


def _fill_with_opencv(a: Any, out: Any) -> Any:
    outside = cv2.copyMakeBorder(a, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    cv2.floodFill(outside, None, (0, 0), (1,))
    return cv2.compare(outside[1:-1, 1:-1], np.ones(1), cv2.CMP_NE, out)


def _despeckle_with_opencv(a: Any, out: Any) -> Any:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(a)
    kept = (stats[:, cv2.CC_STAT_AREA] >= 8).astype("uint8") * 255
    kept[0] = 0
    return kept.take(labels, out=out)


def _same_areas(ours: Array, theirs: Any) -> bool:
    return np.array_equal(np.sort(ours["area"]), np.sort(theirs[2][1:, cv2.CC_STAT_AREA]))


def _split_with_opencv(a: Any, out: Any) -> Any:
    heights = cv2.distanceTransform(a, cv2.DIST_L2, 5)
    markers = cv2.connectedComponents(cv2.compare(heights, np.full(1, 11.0), cv2.CMP_GT), out)[1]
    markers += 1
    markers[(markers == 1) & (a > 0)] = 0
    return cv2.watershed(cv2.cvtColor(a, cv2.COLOR_GRAY2BGR), markers)


def _expand_with(module: Callable[[], Any]) -> Callable[[Any, Any], Any]:
    def expand(a: Any, out: Any) -> Any:
        distances, nearest = module().distance_transform_edt(a == 0, return_indices=True)
        return a[tuple(nearest)] * (distances <= 10)

    return expand


_HARD = {"spiral": _spiral, "checkerboard": _checkerboard, "noise": _noise}
_FILL = {
    "opencv": Peer(_fill_with_opencv),
    "cupy": Peer(lambda a, out: cupy_ndimage().binary_fill_holes(a).view("uint8") * 255),
}
_MEASURE = Peer(lambda a, out: cv2.connectedComponentsWithStats(a), agrees=_same_areas)
_SPLIT = Peer(_split_with_opencv, differs="floods from the cores of a thresholded distance")
_EXPAND = {
    "scipy": Peer(_expand_with(lambda: ndimage)),
    "cupy": Peer(_expand_with(cupy_ndimage), differs="breaks ties another way"),
}


def _shapes_with_skimage(a: Any, out: Any) -> Any:
    return importlib.import_module("skimage.measure").regionprops_table(a, properties=_SHAPES)


def _same_shapes(ours: Array, theirs: Any) -> bool:
    return all(np.allclose(ours[name], theirs[name], atol=1e-6) for name in _SHAPES)


def _keep_with_numpy(a: Any, out: Any) -> Any:
    kept = np.bincount(a.ravel()) > 1000
    kept[np.concatenate([a[0], a[-1], a[:, 0], a[:, -1]])] = False
    return a * kept[a]


def _slopes_and_markers(photograph: Array) -> Sequence[Array]:
    slopes = ndimage.gaussian_gradient_magnitude(photograph, 2, output="float32")
    markers = np.zeros(photograph.shape, "int32")
    grid = markers[32::64, 32::64]
    grid[:] = np.arange(1, grid.size + 1).reshape(grid.shape)
    return slopes, markers


def _flood_with_skimage(a: Any, markers: Any, out: Any) -> Any:
    return importlib.import_module("skimage.segmentation").watershed(a, markers)


_SHAPES = ("perimeter", "eccentricity", "solidity", "feret_diameter_max")
_FLOOD = Peer(
    _flood_with_skimage, agrees=lambda ours, theirs: (ours.squeeze() == theirs).mean() > 0.99
)


ROWS = [
    _label("label", _otsu),
    *(_label(f"label {name}", make) for name, make in _HARD.items()),
    _distance("distance", _otsu),
    *(_distance(f"distance {name}", make) for name, make in (_HARD | {"disk": _disk}).items()),
    Row("fill-holes", "fill-holes", {}, _FILL, images=_one(_otsu)),
    Row("despeckle", "despeckle", {}, {"opencv": Peer(_despeckle_with_opencv)}, images=_one(_otsu)),
    Row("measure cells", "measure", {}, {"opencv": _MEASURE}, images=_one(_cells)),
    Row("measure noise", "measure", {}, {"opencv": _MEASURE}, images=_one(_noise)),
    Row("measure intensities", "measure", images=lambda photo: [_cell_labels(photo), photo]),
    Row("watershed cells", "watershed", {}, {"opencv": _SPLIT}, images=_one(_cells)),
    Row("watershed", "watershed", images=_one(_otsu)),
    Row("watershed noise", "watershed", images=_one(_noise)),
    Row("expand-labels 10", "expand-labels", {"distance": 10}, _EXPAND, images=_one(_cell_labels)),
    Row("skeletonize cells", "skeletonize", images=_one(_cells)),
    Row(
        "measure shapes",
        "measure",
        {"columns": _SHAPES},
        {"scipy": Peer(_shapes_with_skimage, agrees=_same_shapes)},
        images=_one(_cell_labels),
    ),
    Row(
        "keep",
        "keep",
        {"where": "area > 1000 and not on_border"},
        {"scipy": Peer(_keep_with_numpy)},
        images=_one(_cell_labels),
    ),
    Row(
        "watershed markers",
        "watershed",
        {"markers": True},
        {"scipy": _FLOOD},
        images=_slopes_and_markers,
    ),
]
