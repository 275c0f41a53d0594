"""What a call of the Python API costs, what fusion saves, and a colour conversion beside vips."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import clvision
from benchmarks.commands import photograph
from benchmarks.timing import Record, in_turns, milliseconds
from clvision.core import colour_spaces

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
    yield from (record for record in _calls(arguments) if re.search(arguments.only, record["row"]))
    for dtype in ("uint8", "uint16"):
        if re.search(arguments.only, row := f"color --to srgb from Adobe RGB, {dtype}"):
            yield {"row": row, "ms": _conversions(arguments, dtype)}


def _conversions(arguments: Namespace, dtype: str) -> dict[str, float]:
    """From pixels in memory to pixels in memory."""
    scale, profile = np.iinfo(dtype).max // 255, colour_spaces.adobe_rgb()
    pixels = np.ascontiguousarray(photograph(arguments)[..., ::-1], dtype) * scale
    image = clvision.Image(pixels, metadata=clvision.Metadata(icc=profile))
    calls = {"clvision": lambda: np.asarray(clvision.color(image, to="srgb"))}
    if not arguments.alone:
        import pyvips

        pyvips.cache_set_max(0)
        held = pyvips.Image.new_from_array(pixels, interpretation="rgb16" if scale > 1 else "srgb")
        held = held.copy()
        held.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
        convert = partial(held.icc_transform, "srgb", embedded=True, depth=8 * pixels.itemsize)
        calls["vips"] = lambda: convert().write_to_memory()
        if np.abs(convert().numpy().astype(int) - calls["clvision"]()).mean() > scale / 2:
            raise AssertionError("the conversion differs from vips's")
    return in_turns({name: (call, lambda: None) for name, call in calls.items()}, seconds=2)


def _calls(arguments: Namespace) -> Iterator[Record]:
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
