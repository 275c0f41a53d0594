"""Large folders of JPEGs, as whole processes, beside OpenCV in a forked process a core."""

from __future__ import annotations

import csv
import itertools
import os
import shutil
import statistics
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from benchmarks.commands import (
    CLVISION,
    PEERS,
    PYTHON,
    check_same,
    cost,
    photograph,
    race,
    scratch,
    wanted,
)
from benchmarks.rows import Array
from benchmarks.timing import Record
from clvision.device.choice import choose

STEPS = {
    "resize": "resize --size 256x256",
    "draft": "resize --size 256x256 --draft",
    "table": "gray then laplacian then stats",
    "dilate": "dilate",
}
QUALITY = [cv2.IMWRITE_JPEG_QUALITY, 90]
_RUNS, _SECONDS_A_ROW = 3, 4


def small_picture(picture: Array, number: int) -> Array:
    """Another part of the photograph each time, in one of 90,000 sizes around 500x375."""
    rng = np.random.default_rng(number)
    width, height = int(rng.integers(400, 600)), int(rng.integers(300, 450))
    zoom = int(rng.integers(1, 5))
    top, left = (
        rng.integers(n - m * zoom) for n, m in zip(picture.shape, (height, width), strict=False)
    )
    part = picture[top : top + height * zoom, left : left + width * zoom]
    part = cv2.resize(part, (width, height), interpolation=cv2.INTER_AREA)
    return cv2.transpose(part) if number % 3 == 0 else part


def large_picture(picture: Array, number: int) -> Array:
    return np.roll(cv2.flip(picture, number % 3 - 1), (211 * number, 7 * number, number), (0, 1, 2))


def _fill(folder: str, make: Callable[[int], Array], different: int, count: int) -> None:
    """The files after the first `different` are links to those."""
    os.makedirs(folder)
    names = [f"{folder}/{number:05d}.jpg" for number in range(count)]
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda n: cv2.imwrite(names[n], make(n), QUALITY), range(min(different, count))
            )
        )
    for name, original in zip(names[different:], itertools.cycle(names[:different]), strict=False):
        os.link(original, name)


def _check(job: str, name: str, folder: str) -> None:
    if job == "table":
        with open(f"{name}.csv") as ours, open("opencv.csv") as theirs:
            spreads = [float(row["stddev"]) for row in csv.DictReader(ours)]
            expected = [float(row[2]) for row in csv.reader(theirs)]
        np.testing.assert_allclose(spreads, expected, rtol=0.02, atol=0.02)
        return
    names = sorted(os.listdir(folder))
    assert set(names) <= set(os.listdir(name)), f"{name} left files out"
    for file in names[:: len(names) // 3 + 1]:
        # Each rounds its transform, and under --draft its last rows, a little differently.
        check_same(f"{name}/{file}", f"opencv/{file}", 12 if job == "draft" else 6, 0.01)


def _row(
    arguments: Namespace, row: str, folder: str, peer: str, lines: dict[str, str]
) -> Iterator[Record]:
    """`lines` are clvision's, by name. Each run writes into an empty folder."""
    if not wanted(arguments, row):
        return
    ending = "> {0}.csv" if peer == "table" else "-o {0}"
    commands = {
        name: f"{CLVISION} {line} {folder} {ending.format(name)}" for name, line in lines.items()
    }
    # For so few files `auto` might take the CPU, and leave the GPU's programs to be compiled.
    device = os.environ.get("CLVISION_DEVICE") or choose().info.number
    for line in lines.values():
        few = f"{folder}/00[0-2]* {ending.format('warm')}"
        cost(f"CLVISION_DEVICE={device} {CLVISION} {line} {few}")
    if not arguments.alone:
        commands["opencv"] = f"{PYTHON} {PEERS}/opencv_pool.py {peer} {folder} opencv > opencv.csv"
    times: dict[str, list[float]] = {name: [] for name in commands}
    for turn in range(_RUNS):
        for name, command in commands.items():
            if sum(times[name]) < _SECONDS_A_ROW:
                shutil.rmtree(name, ignore_errors=True)
                times[name].append(cost(command).seconds)
        for name in lines if turn == 0 and not arguments.alone else ():
            _check(peer, name, folder)
    yield {"row": row, "s": {name: statistics.median(each) for name, each in times.items()}}


def _one_file(arguments: Namespace, path: str, row: str) -> Iterator[Record]:
    if wanted(arguments, row):
        devices = {"clvision": "auto", "--device cpu": "cpu", "--device gpu": "gpu"}
        commands = {n: f"{CLVISION} dilate {path} one.jpg --device {d}" for n, d in devices.items()}
        race(commands, 0)
        yield {"row": row, "s": race(commands, 5)}


def run(arguments: Namespace) -> Iterator[Record]:
    on_gpu, picture = choose().info.type == "gpu", photograph(arguments)
    small, large = (
        arguments.files or count for count in ((50_000, 2000) if on_gpu else (6000, 100))
    )
    with scratch():
        _fill("small", lambda number: small_picture(picture, number), 3000, small)
        _fill("large", lambda number: large_picture(picture, number), 16, large)
        for job in ("resize", "table"):
            lines = {"clvision": STEPS[job]}
            if on_gpu and job == "resize":
                lines["on-cpu"] = f"{STEPS[job]} --device cpu"
            yield from _row(arguments, f"{job}, {small} small JPEGs", "small", job, lines)
        for job in STEPS:
            lines = {"clvision": STEPS[job]} | (
                {"no-draft": STEPS["resize"]} if job == "draft" else {}
            )
            yield from _row(arguments, f"{job}, {large} JPEGs of 13 MP", "large", job, lines)
        if on_gpu:
            yield from _one_file(arguments, "small/00001.jpg", "dilate, one small JPEG")
            yield from _one_file(arguments, "large/00001.jpg", "dilate, one JPEG of 13 MP")
