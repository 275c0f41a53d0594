"""What a call of the Python API costs, and what fusion saves."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import clvision
from benchmarks.commands import photograph
from benchmarks.timing import Record, milliseconds

FIVE = (
    "add --value 9 then multiply --value 2 then invert then xor --value 5 then threshold --value 99"
)
SMALL_CALLS: dict[str, dict[str, float]] = {
    "dilate": {},
    "threshold": {"value": 100},
    "gaussian": {"sigma": 4},
    "histogram": {},
    "canny": {},
}


def run(arguments: Namespace) -> Iterator[Record]:
    grey = cv2.cvtColor(photograph(arguments), cv2.COLOR_BGR2GRAY)
    small = grey[:64, :64].copy()
    for name, options in SMALL_CALLS.items():
        call = partial(getattr(clvision, name), small, **options)
        yield {
            "row": f"clvision.{name} on a 64x64 array",
            "ms": {"clvision": milliseconds(call, seconds=1)},
        }

    image, steps = clvision.Image(grey), FIVE.split(" then ")
    fused, singles = clvision.Pipeline.parse(FIVE), list(map(clvision.Pipeline.parse, steps))
    apart = image
    for single in singles:
        apart = single(apart)
    if not np.array_equal(fused(image), apart):
        raise AssertionError("the fused result differs")
    each = [milliseconds(lambda step=single: step(image)) for single in singles]
    times = {
        "clvision": milliseconds(lambda: fused(image)),
        "the cheapest alone": min(each),
        "all apart": sum(each),
    }
    yield {"row": "five per-pixel steps, fused", "ms": times}
