"""Folders of files, as whole processes, with every peer on every core."""

from __future__ import annotations

import os
import subprocess
from argparse import Namespace
from collections.abc import Iterator

import cv2

from benchmarks.commands import (
    CLVISION,
    CORES,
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
from benchmarks.timing import Record

STEPS = {
    "dilate": "dilate",
    "mask": "gray then dilate then threshold --value 100",
    "heavy": "gaussian --sigma 4 then median --size 15 then dilate --radius 15 --shape disk",
}
# Run once a file, with the file's name as $0 and the output's as $1.
VIPS = {
    "dilate": "vips rank in/$0 vips/$1[Q=95,subsample-mode=on] 3 3 8",
    "mask": "vips recomb in/$0 $0.a.v luma.mat && vips rank $0.a.v $0.b.v 3 3 8 && "
    "vips relational_const $0.b.v vips/$1 moreeq 100.5 && rm $0.a.v $0.b.v",
}
MOGRIFY = {
    "dilate": "-morphology Dilate Square:1 -quality 95 -sampling-factor 4:2:0",
    "mask": "-grayscale Rec709Luma -morphology Dilate Square:1 -threshold 25828 -format png",
}


def _commands(job: str, extension: str) -> dict[str, str]:
    commands = {
        "clvision": f"{CLVISION} {STEPS[job]} in -o clvision",
        "opencv": f"{PYTHON} {PEERS}/opencv_pool.py {job} in opencv",
    }
    if job in VIPS:
        out = "png" if job == "mask" else extension
        vips, mogrify = VIPS[job].replace("$1", f"${{0%.*}}.{out}"), MOGRIFY[job]
        if out == "png":
            vips, mogrify = (
                vips.replace("[Q=95,subsample-mode=on]", ""),
                mogrify.partition(" -quality")[0],
            )
        commands["vips"] = (
            f"mkdir -p vips; ls in | VIPS_CONCURRENCY=1 xargs -P {CORES} -n 1 sh -c '{vips}'"
        )
        commands["mogrify"] = (
            f"mkdir -p mogrify; ls in/* | MAGICK_THREAD_LIMIT=1 "
            f"xargs -P {CORES} -n 4 mogrify -path mogrify {mogrify}"
        )
    return commands


def _row(arguments: Namespace, job: str, extension: str, size: str, count: int) -> Iterator[Record]:
    count = arguments.files or count
    name = f"{job}, {count} {extension} of {size}"
    if not wanted(arguments, name):
        return
    picture = photograph(arguments)
    with scratch():
        fill("in", crops(picture, 1936, 1292) if size == "2.5 MP" else [picture], count, extension)
        with open("luma.mat", "w") as matrix:
            matrix.write("3 1\n0.2126 0.7152 0.0722\n")
        cost(f"{CLVISION} {STEPS[job]} in/000[0-3]* -o warm")
        times = race(available(_commands(job, extension), arguments), 0)
        first = max(os.listdir("clvision"))
        for peer in times:
            # Luma, Gaussian weights and JPEG coding are rounded a little differently by each.
            exact = (job, extension) == ("dilate", "png")
            check_same(f"clvision/{first}", f"{peer}/{first}", *(0, 0) if exact else (3, 0.01))
        yield {"row": name, "s": times}


def _scaling(arguments: Namespace) -> Iterator[Record]:
    small = [cv2.resize(crop, (64, 64)) for crop in crops(photograph(arguments), 512, 512)]
    with scratch():
        fill("few", small, 1000, "png")
        fill("many", small, 10000, "png")
        cost(f"{CLVISION} dilate few/00000.png warm.png")
        many, few = (cost(f"{CLVISION} dilate {name} -o {name}-out") for name in ("many", "few"))
    yield {"row": "10,000 small files", "s": {"clvision": many.seconds, "1,000 files": few.seconds}}
    yield {
        "row": "10,000 small files",
        "MB": {"clvision": many.megabytes, "1,000 files": few.megabytes},
    }


def _streams() -> Iterator[Record]:
    def peak(seconds: int) -> float:
        source = f"ffmpeg -v error -f lavfi -i testsrc=size=1280x720:duration={seconds}"
        source += " -f image2pipe -c:v ppm - > frames"
        sink = "ffmpeg -v error -f image2pipe -c:v ppm -i - -f null - < results"
        # Through named pipes, so that only clvision's memory is counted.
        with subprocess.Popen(f"{source} & {sink}", shell=True):
            return cost(f"{CLVISION} dilate --format ppm - - < frames > results").megabytes

    with scratch():
        os.mkfifo("frames")
        os.mkfifo("results")
        peak(1)
        yield {
            "row": "ffmpeg at both ends, 1000 frames",
            "MB": {"clvision": peak(40), "100 frames": peak(4)},
        }


def run(arguments: Namespace) -> Iterator[Record]:
    from clvision.device.choice import choose

    if choose().info.type == "gpu":
        yield from _row(arguments, "heavy", "png", "13 MP", 200)
        return
    for extension in ("png", "jpg"):
        for job in ("mask", "dilate"):
            yield from _row(arguments, job, extension, "2.5 MP", 200)
    if wanted(arguments, "small files"):
        yield from _scaling(arguments)
    if wanted(arguments, "ffmpeg"):
        yield from _streams()
