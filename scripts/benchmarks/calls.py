"""What a call of the Python API costs, what fusion saves, and a colour conversion beside vips."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

import clvision
from benchmarks.commands import photograph
from benchmarks.rows import Array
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


# From arrays to an array or a table: the options, the number of images, and OpenCV's call.
WHOLE_CALLS: dict[str, tuple[dict[str, Any], int, Callable[..., Any]]] = {
    "threshold": ({"value": 100}, 1, lambda a, out: cv2.threshold(a, 100, 255, 0, out)[1]),
    "invert": ({}, 1, cv2.bitwise_not),
    "add": ({}, 2, cv2.add),
    "subtract": ({}, 2, cv2.subtract),
    "absdiff": ({}, 2, cv2.absdiff),
    "and_": ({}, 2, cv2.bitwise_and),
    "max": ({}, 2, cv2.max),
    "multiply": ({"scale": "1/255"}, 2, lambda a, b, out: cv2.multiply(a, b, out, 1 / 255)),
    "blend": ({"weight": 0.3}, 2, lambda a, b, out: cv2.addWeighted(a, 0.7, b, 0.3, 0, out)),
    "gray": ({}, 1, lambda a, out: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, out)),
    "stats": ({}, 1, lambda a, out: cv2.meanStdDev(a)),
    "minmax": ({}, 1, lambda a, out: cv2.minMaxLoc(a)),
}


def _whole_call(name: str, picture: Array) -> dict[str, float]:
    options, count, peer = WHOLE_CALLS[name]
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    images, out = (
        [picture] if name == "gray" else [grey, grey[::-1].copy()][:count],
        np.empty_like(grey),
    )
    is_table = name in ("stats", "minmax")
    ours = partial(getattr(clvision, name), *images, **options, **{} if is_table else {"out": out})
    theirs = partial(peer, *images, out)
    if is_table:
        column, expected = (
            ("stddev", theirs()[1][0]) if name == "stats" else ("value", theirs()[:2])
        )
        np.testing.assert_allclose(ours()[column], expected)
    else:
        # OpenCV's luma has the weights of BT.601.
        assert cv2.absdiff(ours().copy(), theirs()).mean() < (8 if name == "gray" else 0.1)
    return in_turns({"clvision": (ours, lambda: None), "opencv": (theirs, lambda: None)}, seconds=1)


def run(arguments: Namespace) -> Iterator[Record]:
    picture = photograph(arguments)
    for name in WHOLE_CALLS:
        if re.search(arguments.only, row := f"clvision.{name} on 13 MP arrays"):
            yield {"row": row, "ms": _whole_call(name, picture)}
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
