"""Four of the cookbook's jobs over a folder, as whole processes, beside OpenCV on every core."""

from __future__ import annotations

import csv
import os
import shutil
import statistics
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import draw_samples
import numpy as np

from benchmarks.commands import (
    CLVISION,
    PEERS,
    PYTHON,
    available,
    check_same,
    cost,
    crops,
    fill,
    photograph,
    race,
    scratch,
    wanted,
)
from benchmarks.rows import Array
from benchmarks.timing import Record

FILES = 50
SECONDS = 12
DISTINCT = 4  # files; the others are copies
PLATE_TILES = (4, 4)
UNCOMPRESSED = [cv2.IMWRITE_TIFF_COMPRESSION, 1]


def _scans(_: Namespace, count: int) -> None:
    """A4 at 300 dpi, each at its own angle."""
    rng = np.random.default_rng(1)
    half = cv2.resize(
        np.asarray(draw_samples.typeset()), (2480, 1754), interpolation=cv2.INTER_AREA
    )
    sheet = np.vstack([half, half])
    y, x = np.ogrid[:3508, :2480]
    light = 240 - 45 * np.exp(-((x / 1300) ** 2) - ((y - 2400) / 3000) ** 2)
    pages = []
    for angle in np.linspace(-3, 3, DISTINCT):
        turn = cv2.getRotationMatrix2D((1240, 1754), angle, 1)
        paper = cv2.warpAffine(sheet, turn, (2480, 3508), borderValue=(255,))
        paper[rng.integers(0, 3508, 900), rng.integers(0, 2480, 900)] = 0
        pages.append((light * (0.2 + 0.8 / 255 * paper)).astype("uint8"))
        pages[-1] += rng.integers(0, 4, paper.shape, "uint8")
    fill("in", pages, count, "png")


def _tiled(draw: Callable[[np.random.Generator], Array]) -> list[Array]:
    return [np.tile(draw(np.random.default_rng(seed)), PLATE_TILES) for seed in range(DISTINCT)]


def _plates(_: Namespace, count: int) -> None:
    fill("in", _tiled(draw_samples.cells), count, "png")


def _photos(arguments: Namespace, count: int) -> None:
    fill("in", crops(photograph(arguments), 2560, 1920, DISTINCT), count, "jpg")


def _frames(_: Namespace, count: int) -> None:
    """Uncompressed, as cameras write them."""
    frames = _tiled(draw_samples.frame16)
    os.mkdir("in")
    for number in range(count):
        cv2.imwrite(f"in/{number:05d}.tif", frames[number % DISTINCT], UNCOMPRESSED)
    cv2.imwrite("dark.tif", np.full_like(frames[0], draw_samples.DARK_LEVEL), UNCOMPRESSED)
    cv2.imwrite("flat.tif", np.tile(draw_samples.flat(), PLATE_TILES), UNCOMPRESSED)


def _results() -> list[tuple[str, str]]:
    names = sorted(os.listdir("opencv"))[:DISTINCT]
    return [(f"clvision/{name}", f"opencv/{name}") for name in names]


def _same_ink() -> None:
    """The two find angles a few hundredths of a degree apart, so ink may lie a pixel or two off."""
    for pair in _results():
        ours, theirs = (cv2.imread(path, cv2.IMREAD_GRAYSCALE) == 0 for path in pair)
        height, width = np.minimum(ours.shape, theirs.shape)
        near = cv2.dilate(theirs.view("uint8"), np.ones((5, 5), "uint8"))[:height, :width]
        if (
            np.abs(np.subtract(ours.shape, theirs.shape)).max() > 3
            or abs(ours.sum() / theirs.sum() - 1) > 0.01
            or near[ours[:height, :width]].mean() < 0.99
        ):
            raise AssertionError(f"{pair} differ")


def _same_cells() -> None:
    """As many in each file, and as large but for the lines that OpenCV leaves between them."""
    ours = list(csv.DictReader(Path("clvision.csv").read_text().splitlines()))
    theirs = list(csv.reader(Path("opencv.csv").read_text().splitlines()))
    ratio = sum(float(row[2]) for row in theirs) / sum(int(row["area"]) for row in ours)
    if [row["file"] for row in ours] != [row[0] for row in theirs] or abs(ratio - 1) > 0.02:
        raise AssertionError(f"{len(ours)} and {len(theirs)} cells, with areas as 1 to {ratio}")


def _same_pixels(tolerance: float, share: float) -> Callable[[], None]:
    def check() -> None:
        for pair in _results():
            check_same(*pair, tolerance, share)

    return check


class Job(NamedTuple):
    title: str
    steps: str
    make_inputs: Callable[[Namespace, int], None]
    check: Callable[[], None]


JOBS = {
    1: Job(
        "scans of 8.7 MP",
        "threshold --adaptive sauvola then despeckle --invert --min-area 12 then deskew "
        "then trim then pad --by 20 --border-value 255",
        _scans,
        _same_ink,
    ),
    3: Job(
        "plates of 4.9 MP",
        "gaussian --sigma 2 then threshold --otsu then fill-holes then watershed "
        "then measure --with input --draw",
        _plates,
        _same_cells,
    ),
    # The two round the halves of a mean or a quotient differently.
    6: Job(
        "photos of 4.9 MP",
        "resize --size 1024x768 then canny --low 100 --high 200",
        _photos,
        _same_pixels(0, 0.001),
    ),
    10: Job(
        "frames of 4.9 MP",
        "subtract --with dark.tif then divide --with flat.tif --scale 30000 "
        "then tophat --size 101 --compression 0",
        _frames,
        _same_pixels(1, 0),
    ),
}


def _timed(commands: dict[str, str]) -> dict[str, float]:
    """Medians of some rounds. Each writes new files: replacing old ones waits for the disk."""
    rounds: list[dict[str, float]] = []
    while sum(sum(times.values()) for times in rounds) < SECONDS:
        for name in commands:
            shutil.rmtree(name, ignore_errors=True)
        rounds.append(race(commands, 0))
    return {name: statistics.median(times[name] for times in rounds) for name in commands}


def run(arguments: Namespace) -> Iterator[Record]:
    count = arguments.files or FILES
    for number, job in JOBS.items():
        name = f"job {number}, {count} {job.title}"
        if not wanted(arguments, name):
            continue
        with scratch():
            job.make_inputs(arguments, count)
            first = " ".join(f"in/{file}" for file in sorted(os.listdir("in"))[:DISTINCT])
            cost(f"{CLVISION} {job.steps} {first} -o warm")
            commands = {
                "clvision": f"{CLVISION} {job.steps} in -o clvision > clvision.csv",
                "opencv": f"{PYTHON} {PEERS}/opencv_jobs.py {number} in opencv > opencv.csv",
            }
            times = _timed(available(commands, arguments))
            if "opencv" in times:
                job.check()
        yield {"row": name, "s": times}
