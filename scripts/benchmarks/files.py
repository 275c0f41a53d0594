"""Reading and writing the photograph, inside one process."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator

import cv2
import numpy as np
import pyvips

import clvision
from benchmarks.commands import photograph, scratch, wanted
from benchmarks.timing import Record, milliseconds

# Each peer's settings for the size and quality of clvision's defaults.
SETTINGS = {
    "png": ([], {"compression": 1, "filter": "sub"}),
    "jpg": ([cv2.IMWRITE_JPEG_QUALITY, 95], {"Q": 95, "subsample_mode": "on"}),
    "tif": ([cv2.IMWRITE_TIFF_COMPRESSION, 1], {}),
}


def _format(bgr: np.ndarray, extension: str) -> Iterator[Record]:
    for_opencv, for_vips = SETTINGS[extension]
    rgb = np.ascontiguousarray(bgr[..., ::-1])
    held = pyvips.Image.new_from_array(rgb, interpretation="srgb")
    writers = {
        "clvision": lambda: clvision.write(f"clvision.{extension}", rgb),
        "opencv": lambda: cv2.imwrite(f"opencv.{extension}", bgr, for_opencv),
        "vips": lambda: held.write_to_file(f"vips.{extension}", **for_vips),
    }
    times = {name: milliseconds(write, seconds=1.5) for name, write in writers.items()}
    sizes = ", ".join(
        f"{name} {os.path.getsize(f'{name}.{extension}') / 1e6:.2f}" for name in writers
    )
    yield {"row": f"write {extension}", "ms": times, "notes": [f"MB: {sizes}"]}

    path = f"opencv.{extension}"
    readers = {
        "clvision": lambda: np.asarray(clvision.read(path)),
        "opencv": lambda: cv2.imread(path)[..., ::-1],
        "vips": lambda: pyvips.Image.new_from_file(path, access="sequential").numpy(),
    }
    results = [read() for read in readers.values()]
    error = np.abs(cv2.imread(f"clvision.{extension}").astype("int16") - bgr).mean()
    if not all(np.array_equal(results[0], other) for other in results) or error > 2 * (
        extension == "jpg"
    ):
        raise AssertionError(f"the {extension} pixels differ")
    yield {
        "row": f"read {extension}",
        "ms": {n: milliseconds(r, seconds=1.5) for n, r in readers.items()},
    }


def run(arguments: Namespace) -> Iterator[Record]:
    pyvips.cache_set_max(0)
    bgr = photograph(arguments)
    with scratch():
        for extension in SETTINGS:
            if wanted(arguments, extension):
                yield from _format(bgr, extension)
