"""One file, as a whole process: cold, and through the warm worker."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Iterator

import cv2

from benchmarks.commands import (
    CLVISION,
    PYTHON,
    USUAL_PNG,
    available,
    check_same,
    cost,
    photograph,
    race,
    scratch,
    wanted,
)
from benchmarks.timing import Record

OPENCV = "import cv2, sys; cv2.imwrite(sys.argv[2], cv2.dilate(cv2.imread(sys.argv[1], -1), None))"
BARE = (
    "import click, pyopencl as cl; "
    "cl.CommandQueue(cl.Context(cl.get_platforms()[{}].get_devices()[:1]))"
)


def dilations(name: str) -> dict[str, str]:
    return {
        "clvision": f"{CLVISION} dilate {name} clvision.png",
        "opencv": f"{PYTHON} -c '{OPENCV}' {name} opencv.png",
        "vips": f"vips rank {name} vips.png 3 3 8",
        "imagemagick": f"convert {name} -morphology Dilate Square:1 imagemagick.png",
    }


def _dilate(arguments: Namespace, row: str, name: str) -> Iterator[Record]:
    if wanted(arguments, row):
        commands = available(dilations(name), arguments)
        for peer, command in commands.items():
            cost(command)
            check_same("clvision.png", f"{peer}.png")
        sizes = ", ".join(f"{peer} {os.path.getsize(f'{peer}.png') / 1e6:.2f}" for peer in commands)
        times = race(commands, 20 if name == "large.png" else 4)
        yield {"row": row, "s": times, "notes": [f"output MB: {sizes}"]}


def run(arguments: Namespace) -> Iterator[Record]:
    from clvision.device import choice, discovery

    picture = photograph(arguments)
    platform = discovery.devices()[choice.choose().info.number].address[0]
    with scratch():
        cv2.imwrite("large.png", picture, USUAL_PNG)
        cv2.imwrite("small.png", cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), (512, 512)))
        cv2.imwrite("dot.png", picture[:1, :1])
        small = dilations("small.png")["clvision"]
        cost(small)
        if wanted(arguments, "--help"):
            commands = {
                "clvision": f"{CLVISION} --help",
                "import click": f"{PYTHON} -c 'import click'",
            }
            yield {"row": "--help", "s": race(commands)}
        if wanted(arguments, "cold start"):
            commands = {"clvision": small, "bare script": f"{PYTHON} -c '{BARE.format(platform)}'"}
            yield {"row": "cold start, 512x512", "s": race(commands, 5)}
        yield from _dilate(arguments, "dilate 13 MP PNG", "large.png")
        if wanted(arguments, "memory"):
            cost(dilations("dot.png")["clvision"])
            peaks = (
                cost(dilations(name)["clvision"]).megabytes for name in ("large.png", "dot.png")
            )
            yield {
                "row": "memory, 13 MP PNG",
                "MB": dict(zip(("clvision", "1x1"), peaks, strict=True)),
            }
        cost(f"{CLVISION} worker start")
        try:
            yield from _dilate(arguments, "worker: dilate 512x512 PNG", "small.png")
            yield from _dilate(arguments, "worker: dilate 13 MP PNG", "large.png")
        finally:
            cost(f"{CLVISION} worker stop")
