"""Pairs, a time-lapse and a grid of tiles, as whole processes, beside a script for OpenCV."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator

import cv2
import numpy as np
import tifffile

from benchmarks.commands import CLVISION, PEERS, PYTHON, available, cost, race, scratch, wanted
from benchmarks.rows import Array
from benchmarks.steps.alignment import look_alike, shifted, tilted
from benchmarks.timing import Record

FRAMES, FRAME_SIDE = 200, 1024
GRID, TILE_SIDE, OVERLAP = 10, 2048, 205
_OPENCV = f"{PYTHON} {PEERS}/opencv_align.py"


def _pair(photograph: Array, model: str) -> tuple[str, str]:
    images = shifted(photograph) if model == "translation" else tilted(photograph)
    for name, image in zip(("in.jpg", "reference.jpg"), images, strict=True):
        cv2.imwrite(name, image, [cv2.IMWRITE_JPEG_QUALITY, 90])
    return (
        f"align --model {model} --quality 90 in.jpg reference.jpg clvision.jpg",
        f"{model} in.jpg reference.jpg opencv.jpg",
    )


def _time_lapse(photograph: Array, count: int) -> tuple[str, str]:
    rng, scene = np.random.default_rng(0), photograph[..., 1].astype("uint16") * 16
    with tifffile.TiffWriter("in.tif") as file:
        for x, y in rng.normal(0, 1.5, (count, 2)).cumsum(axis=0):
            matrix = np.array([[1, 0, x - 1500], [0, 1, y - 1000]])
            frame = cv2.warpAffine(scene, matrix, (FRAME_SIDE, FRAME_SIDE))
            file.write(frame + rng.integers(0, 64, frame.shape, "uint16"), metadata=None)
    return "align --compression 0 in.tif clvision.tif", "time_lapse in.tif opencv.tif"


def _tiles(photograph: Array, grid: int) -> tuple[str, str]:
    rng = np.random.default_rng(0)
    # A photograph has bare sky, which a slide would not.
    grain = cv2.GaussianBlur(rng.integers(0, 128, photograph.shape[:2], "uint8"), (5, 5), 0)
    scene = np.tile(photograph[..., 1] // 2 + grain, (2, 2))
    os.mkdir("in")
    for number in range(grid * grid):
        place = np.array(divmod(number, grid)) * (TILE_SIDE - OVERLAP) + rng.integers(0, 16, 2)
        y, x = place % photograph.shape[:2]
        tifffile.imwrite(f"in/{number:04}.tif", scene[y : y + TILE_SIDE, x : x + TILE_SIDE])
    options = f"--grid {grid} --overlap {OVERLAP} --max-memory 200M --compression 0"
    return (
        f"stitch {options} --sequence in -o clvision.tif",
        f"stitch in {grid} {OVERLAP} opencv.tif",
    )


def run(arguments: Namespace) -> Iterator[Record]:
    photograph, frames = cv2.imread(str(arguments.photograph)), arguments.files or FRAMES
    grid = min(GRID, round(frames**0.5))
    jobs = {
        "align a pair, translation": (_pair, "translation"),
        "align a pair, homography": (_pair, "homography"),
        f"align {frames} frames of {FRAME_SIDE}² u16": (_time_lapse, frames),
        f"stitch {grid * grid} tiles of {TILE_SIDE}²": (_tiles, grid),
    }
    for name, (prepare, size) in jobs.items():
        if wanted(arguments, name):
            with scratch():
                ours, theirs = prepare(photograph, size)
                commands = {"clvision": f"{CLVISION} {ours}", "opencv": f"{_OPENCV} {theirs}"}
                cost(commands["clvision"])  # which compiles its kernels
                times = race(available(commands, arguments), 3)
                if "opencv" in times:
                    _check(ours.split()[-1], theirs.split()[-1])
            yield {"row": name, "s": times}


def _check(*paths: str) -> None:
    """Of a stack, the last frames."""
    images = (tifffile.imread(p, key=-1) if p.endswith(".tif") else cv2.imread(p) for p in paths)
    if not look_alike(*(image // 16 if image.itemsize > 1 else image for image in images)):
        raise AssertionError("the results disagree")
