"""The command, in this process (quick) or as a process of its own."""

import csv
import io
import os
import shlex
import subprocess
import sys
import time
from typing import NamedTuple

import imagecodecs
import numpy as np
import tifffile

from tests.support.images import ROOT

COMMAND = [sys.executable, "-m", "clvision"]


class Ran(NamedTuple):
    status: int
    out: bytes
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out.decode())))


def words_of(line):
    return shlex.split(line) if isinstance(line, str) else [str(word) for word in line]


def environment(**changes):
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    merged = os.environ | {"PYTHONPATH": path, "CLVISION_GUARD": "0"} | changes
    return {name: str(value) for name, value in merged.items() if value is not None}


def process(line, stdin=b"", status=0, env=None, **options):
    ran = subprocess.run(
        [*COMMAND, *words_of(line)],
        input=stdin,
        capture_output=True,
        env=environment(**env or {}),
        timeout=120,
        **options,
    )
    return checked(Ran(ran.returncode, ran.stdout, ran.stderr.decode()), status)


def started(line, env=None, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [*COMMAND, *words_of(line)], env=environment(**env or {}), **pipes | options
    )


def checked(ran, status):
    assert ran.status == status, ran.err
    assert "Traceback" not in ran.err and "a fault in clvision" not in ran.err, ran.err
    return ran


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def save(path, pixels):
    """By other libraries than the writers under test."""
    path = os.fspath(path)
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    if path.endswith(".npy"):
        np.save(path, pixels)
    elif path.endswith(".tif"):
        colour = pixels.shape[-1] in (3, 4) and pixels.ndim > 2
        tifffile.imwrite(path, pixels, photometric="rgb" if colour else "minisblack")
    else:
        encode = (
            imagecodecs.jpeg8_encode if path.lower().endswith(".jpg") else imagecodecs.png_encode
        )
        with open(path, "wb") as file:
            file.write(encode(np.ascontiguousarray(pixels)))
    return pixels


def load(path):
    path = os.fspath(path)
    if path.endswith(".npy"):
        return np.load(path)
    if path.endswith(".tif"):
        return tifffile.imread(path)
    with open(path, "rb") as file:
        data = file.read()
    return (
        imagecodecs.jpeg8_decode(data) if data[:2] == b"\xff\xd8" else imagecodecs.png_decode(data)
    )


def files_under(folder):
    found = (os.path.join(place, name) for place, _, names in os.walk(folder) for name in names)
    return sorted(os.path.relpath(path, folder) for path in found if ".clvision/" not in path)
