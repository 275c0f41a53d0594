"""Steps on a u16 volume of nuclei, beside SciPy on a CPU, and CuPy and pyclesperanto on a GPU.

Every rival has its volume on its device already, and leaves its result there. Then, from file to
file and within one budget, a volume beside one that is ten times as deep.
"""

from __future__ import annotations

import multiprocessing
import statistics
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import tifffile
from scipy import ndimage

import clvision
from benchmarks.commands import CLVISION, race, scratch, wanted
from benchmarks.kernels import backend_of, register_drivers
from benchmarks.rows import Array, clesperanto, cupy_ndimage
from benchmarks.timing import Record, milliseconds
from clvision.device.choice import choose

CPU_SHAPE, GPU_SHAPE = (64, 512, 512), (256, 1024, 1024)
CUBE = np.ones((3, 3, 3), bool)
BALL = ((np.indices((15, 15, 15)) - 7) ** 2).sum(0) <= 7 * 8
BUDGET = "--max-memory 256M"


@cache
def volumes(shape: tuple[int, ...]) -> dict[str, Array]:
    """Noisy blobs that fill a tenth of it, their mask, and its labels."""
    rng = np.random.default_rng(1)
    smooth = ndimage.gaussian_filter(rng.random(CPU_SHAPE, "float32"), 4, mode="wrap")
    inside = np.tile(smooth > np.quantile(smooth, 0.9), np.floor_divide(shape, CPU_SHAPE))
    stain = rng.integers(0, 2000, shape, "uint16") + inside * np.uint16(3000)
    labels = np.asarray(clvision.label(inside, volume=True)).astype("int32")
    return {"stain": stain, "mask": inside.astype("uint16"), "labels": labels}


class Row(NamedTuple):
    words: str
    takes: str
    with_ndimage: Callable[[Any, Any], Any]
    """Of SciPy's or CuPy's `ndimage`, and the volume."""
    with_clesperanto: Callable[[Any, Any], Any] | None = None
    tolerance: float = 0


def _measured(module: Any, labels: Any) -> Any:
    if module is ndimage:
        from skimage.measure import regionprops_table

        return regionprops_table(labels, properties=("area", "centroid", "bbox"))["area"]
    import cupy

    # Volumes and the sums for centroids. CuPy's `ndimage` is far slower at those.
    places = cupy.flatnonzero(labels)
    own = labels.ravel()[places]
    for along in cupy.unravel_index(places, labels.shape):
        cupy.bincount(own, weights=along)
    return cupy.bincount(own)[1:]


ROWS = {
    "gaussian σ 2": Row(
        "gaussian --sigma 2",
        "stain",
        lambda n, v: n.gaussian_filter(v, 2, mode="nearest", truncate=3),
        lambda cle, v: cle.gaussian_blur(v, None, 2, 2, 2),
        # ndimage cuts the fraction off after each axis.
        tolerance=4,
    ),
    "dilate 3x3x3": Row(
        "dilate",
        "stain",
        lambda n, v: n.maximum_filter(v, 3),
        lambda cle, v: cle.maximum_filter(v, None, 1, 1, 1, connectivity="box"),
    ),
    "dilate, ball of radius 7": Row(
        "dilate --radius 7 --shape disk",
        "stain",
        lambda n, v: n.maximum_filter(v, footprint=_like(v, BALL), mode="nearest"),
        lambda cle, v: cle.maximum_filter(v, None, 7, 7, 7, connectivity="sphere"),
    ),
    "median 3x3x3": Row(
        "median",
        "stain",
        lambda n, v: n.median_filter(v, 3, mode="nearest"),
        lambda cle, v: cle.median(v, None, 1, 1, 1, connectivity="box"),
    ),
    "label": Row(
        "label",
        "mask",
        lambda n, v: n.label(v, CUBE)[0],
        lambda cle, v: cle.connected_component_labeling(v),
    ),
    "distance": Row("distance", "mask", lambda n, v: n.distance_transform_edt(v), tolerance=1e-5),
    "measure": Row(
        "measure --objects labels",
        "labels",
        _measured,
        lambda cle, v: cle.statistics_of_labelled_pixels(None, v),
    ),
}


def _like(volume: Any, array: Array) -> Any:
    return array if isinstance(volume, np.ndarray) else backend_of("cupy").upload(array)


def _time_ndimage(peer: str, row: Row, volume: Array, ours: Array) -> float:
    backend = backend_of(peer)
    call = partial(row.with_ndimage, ndimage if peer == "scipy" else cupy_ndimage())
    held = backend.upload(volume)
    started = time.perf_counter()
    theirs = backend.download(call(held))
    first = time.perf_counter() - started
    if row.words == "label":  # CuPy numbers the objects in another order
        ours, theirs = (np.sort(np.bincount(each.ravel())) for each in (ours, theirs))
    if ours.shape != theirs.shape or abs(ours.astype("float32") - theirs).max() > row.tolerance:
        raise AssertionError(f"{row.words}: the results of clvision and {peer} differ")
    is_slow = peer == "scipy" and first > 5
    return 1000 * first if is_slow else milliseconds(lambda: call(held), backend.wait)


def _time_clesperanto(name: str, volume: Array) -> float:
    """Its windows and borders differ a little, so it is only timed."""
    held, call = backend_of("clesperanto").upload(volume), ROWS[name].with_clesperanto
    assert call
    return milliseconds(lambda: call(clesperanto(), held))


def _on_device(arguments: Namespace) -> Iterator[Record]:
    on_gpu, ratios = choose().info.type == "gpu", []
    shape = GPU_SHAPE if on_gpu else CPU_SHAPE
    with tempfile.TemporaryDirectory() as vendors:
        settings = 1, multiprocessing.get_context("spawn"), register_drivers, (vendors,)
        for name, row in ROWS.items():
            if not wanted(arguments, name):
                continue
            volume = volumes(shape)[row.takes]
            image = clvision.Image(volume, axes="zyx")
            call = partial(clvision.Pipeline.parse(row.words), image, volume=True)
            result = call()
            times, notes = {"clvision": milliseconds(call)}, []
            if not arguments.alone:
                ours = result["volume"] if name == "measure" else np.asarray(result)
                peer = "cupy" if on_gpu else "scipy"
                times[peer] = _time_ndimage(peer, row, volume, ours)
            if on_gpu and row.with_clesperanto and not arguments.alone:
                with ProcessPoolExecutor(*settings) as apart:
                    try:
                        times["clesperanto"] = apart.submit(
                            _time_clesperanto, name, volume
                        ).result()
                    except Exception as error:  # one peer's failure must not cost the other rows
                        notes.append(f"clesperanto FAILED: {' '.join(str(error).split())[:90]}")
            if len(times) > 1:
                ratios.append(min(list(times.values())[1:]) / times["clvision"])
            if len(ratios) == len(ROWS):
                notes.append(f"geometric mean of all rows {statistics.geometric_mean(ratios):.1f}×")
            yield {"row": f"{name}, {'x'.join(map(str, shape))}", "ms": times, "notes": notes}


def _ten_times_deeper(arguments: Namespace) -> Iterator[Record]:
    for name, row in ROWS.items():
        if not wanted(arguments, title := f"ten times as deep: {name}"):
            continue
        with scratch():
            volume, out = volumes(CPU_SHAPE)[row.takes], "" if name == "measure" else "out.tif"
            tifffile.imwrite("one.tif", volume)
            tifffile.imwrite("ten.tif", np.tile(volume, (10, 1, 1)))
            line = f"{CLVISION} {row.words} --3d {BUDGET}"
            commands = {"64 slices": f"{line} one.tif {out}", "640": f"{line} ten.tif {out}"}
            race(commands, seconds=0)
            yield {"row": title, "s": race(commands)}


def run(arguments: Namespace) -> Iterator[Record]:
    yield from _on_device(arguments)
    yield from _ten_times_deeper(arguments)
