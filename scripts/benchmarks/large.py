"""A 40,000×40,000 TIFF within a budget of 256 MB, and one with a tenth of the pixels."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator

import cv2
import numpy as np
import tifffile

from benchmarks.commands import CLVISION, PEERS, PYTHON, available, cost, photograph, scratch
from benchmarks.rows import Array
from benchmarks.timing import Record

STEPS = "gaussian --sigma 2 then dilate --radius 5 --max-memory 256M"
TILE = 512


def _write(path: str, grey: Array, side: int) -> None:
    def tiles() -> Iterator[Array]:
        for y in range(0, side, TILE):
            for x in range(0, side, TILE):
                yield grey[y % (4 * TILE) :, x % (8 * TILE) :][:TILE, :TILE]

    tifffile.imwrite(path, tiles(), shape=(side, side), dtype="uint8", tile=(TILE, TILE))


def run(arguments: Namespace) -> Iterator[Record]:
    grey = cv2.cvtColor(photograph(arguments), cv2.COLOR_BGR2GRAY)
    with scratch():
        _write("large.tif", grey, 40000)
        _write("tenth.tif", grey, 12649)
        cost(f"{CLVISION} {STEPS} tenth.tif tenth-out.tif && rm tenth-out.tif")
        commands = {
            "clvision": f"{CLVISION} {STEPS} large.tif clvision.tif",
            "pyvips": f"{PYTHON} {PEERS}/vips_large.py large.tif pyvips.tif",
        }
        costs = {name: cost(command) for name, command in available(commands, arguments).items()}
        if "pyvips" in costs:
            ours, theirs = (
                tifffile.memmap(f"{name}.tif", mode="r")[::997].astype("int16") for name in costs
            )
            # libvips rounds its weights, which puts its Gaussian up to 3.1 off SciPy's.
            if np.abs(ours - theirs).max() > 4:
                raise AssertionError("the results differ")
        costs["a tenth"] = cost(f"{CLVISION} {STEPS} tenth.tif tenth-out.tif")
    yield {"row": "40,000x40,000 TIFF", "s": {name: c.seconds for name, c in costs.items()}}
    yield {"row": "40,000x40,000 TIFF", "MB": {name: c.megabytes for name, c in costs.items()}}
