"""Whole processes: their wall time and peak memory, and the files that they work on."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.rows import Array

_SCRIPT = Path(sys.executable).with_name("clvision")
CLVISION = str(_SCRIPT) if _SCRIPT.exists() else f"{sys.executable} -m clvision"
PYTHON = sys.executable
PEERS = Path(__file__).with_name("peers")
CORES = len(os.sched_getaffinity(0))
# As most programs write PNG. OpenCV's own default is much quicker to decode.
USUAL_PNG = [cv2.IMWRITE_PNG_COMPRESSION, 6]

# A small process of its own starts the command, since a child inherits its parent's peak memory.
_MEASURER = """import os, sys, time
started = time.perf_counter()
child = os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ)
_, status, usage = os.wait4(child, 0)
print("\\n", time.perf_counter() - started, usage.ru_maxrss / 1024, status)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: str) -> Cost:
    output = subprocess.run(
        [PYTHON, "-S", "-c", _MEASURER, command], capture_output=True, text=True
    )
    seconds, megabytes, status = output.stdout.split()[-3:]
    if int(status):
        raise RuntimeError(f"{command} failed: {output.stderr[-500:]}")
    return Cost(float(seconds), float(megabytes))


def available(commands: Mapping[str, str], arguments: Namespace) -> dict[str, str]:
    """clvision's, and those of the peers that are installed."""
    programs = {"vips": "vips", "pyvips": "vips", "imagemagick": "convert", "mogrify": "mogrify"}
    return {
        name: command
        for name, command in commands.items()
        if name == "clvision" or (not arguments.alone and shutil.which(programs.get(name, "sh")))
    }


def race(commands: Mapping[str, str], seconds: float = 3) -> dict[str, float]:
    """Median times. The commands take turns, so that a slow spell falls on all."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    started = time.perf_counter()
    while not times[next(iter(times))] or time.perf_counter() - started < seconds:
        for name, command in commands.items():
            times[name].append(cost(command).seconds)
    return {name: statistics.median(values) for name, values in times.items()}


def wanted(arguments: Namespace, name: str) -> bool:
    return bool(re.search(arguments.only, name))


@contextlib.contextmanager
def scratch() -> Iterator[None]:
    """Work in a temporary folder, with no worker unless one is started there."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["XDG_RUNTIME_DIR"] = folder
        yield


def photograph(arguments: Namespace) -> Array:
    """In OpenCV's order of channels."""
    return cv2.imread(os.path.abspath(arguments.photograph))


def fill(folder: str, pictures: list[Array], count: int, extension: str) -> None:
    """`count` files, of which the first few are encoded and the rest are copies of those."""
    os.makedirs(folder)
    for number in range(count):
        path = f"{folder}/{number:05d}.{extension}"
        if number < len(pictures):
            cv2.imwrite(path, pictures[number], USUAL_PNG if extension == "png" else [])
        else:
            shutil.copy(f"{folder}/{number % len(pictures):05d}.{extension}", path)


def crops(picture: Array, width: int, height: int, count: int = 8) -> list[Array]:
    places = np.linspace(
        (0, 0), (picture.shape[0] - height, picture.shape[1] - width), count, dtype=int
    )
    return [picture[y : y + height, x : x + width] for y, x in places]


def check_same(one: str, other: str, tolerance: float = 0, share: float = 0) -> None:
    """At most `share` of the samples may differ by more than `tolerance`."""
    first, second = (
        cv2.imread(path, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH).astype("float32")
        for path in (one, other)
    )
    if first.shape != second.shape or (np.abs(first - second) > tolerance).mean() > share:
        raise AssertionError(f"{one} and {other} differ")
