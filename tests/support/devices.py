"""What the device under test can do, and how much of the matrix to run on it."""

import itertools
import os

from clvision.device.choice import choose

EXHAUSTIVE = os.environ.get("CLVISION_TEST_ALL") == "1"


def schedules():
    return ("gpu",) if choose().info.type == "gpu" else ("cpu", "gpu")


def covering(*axes):
    """Rows in which every value of every axis appears; with CLVISION_TEST_ALL=1, the product.

    For what is compiled in, such as types and channel counts: each row costs a build.
    """
    axes = [list(axis) for axis in axes]
    if EXHAUSTIVE:
        return list(itertools.product(*axes))
    rows = range(max(map(len, axes)))
    return [tuple(axis[(row + n) % len(axis)] for n, axis in enumerate(axes)) for row in rows]
