"""Thumbnails, letterboxes, watermarks and three widths of a folder, beside vips and ImageMagick.

All resample by Lanczos, may decode a JPEG at a reduced size, and drop metadata. JPEG is baseline
4:2:0 at quality 85 with the standard Huffman codes, WebP has quality 80 and method 4, and AVIF is
4:2:0 at quality 60 and speed 6. Each program brings its own builds of the codecs.
"""

from __future__ import annotations

import os
import shutil
from argparse import Namespace
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from benchmarks.commands import (
    CLVISION,
    CORES,
    PEERS,
    PYTHON,
    available,
    cost,
    crops,
    fill,
    photograph,
    race,
    scratch,
    wanted,
)
from benchmarks.timing import Record

WIDTH, HEIGHT = 3000, 2000
QUALITIES = {"jpg": 85, "webp": 80, "avif": 60}
ROWS = {
    "thumbnail": ("thumbnail", ["jpg"]),
    "letterbox": ("letterbox", ["jpg"]),
    "watermark": ("watermark", ["jpg"]),
    "three widths in JPEG": ("widths", ["jpg"]),
    "three widths in three formats": ("widths", ["jpg", "webp", "avif"]),
}
_RESIZE = "resize --interpolation lanczos"
STEPS = {
    "thumbnail": f"{_RESIZE} --draft --fill 256",
    "letterbox": f"{_RESIZE} --draft --fit 640 --enlarge then pad --size 640 --border-value 114",
    "watermark": "overlay --with logo.png --scale 20% --opacity 0.5 "
    "--gravity southeast --offset 20",
    "widths": f"{_RESIZE} --draft --fit 1600x then save clvision then {_RESIZE} --fit 800x "
    f"then save clvision then {_RESIZE} --fit 400x --name '{{stem}}-{{width}}.{{ext}}'",
}
MAGICK = {
    "thumbnail": "-define jpeg:size=256x256 -resize 256x256^ -gravity center -extent 256x256",
    "letterbox": "-define jpeg:size=640x426 -resize 640x640 -background '#727272' -gravity center "
    "-extent 640x640",
    # mogrify cannot scale to each photograph, so it gets a logo that is scaled already.
    "watermark": "-gravity southeast -draw 'image over 20,20 0,0 ready.png'",
}
_MAGICK_SETTINGS = (
    "-filter Lanczos -strip -sampling-factor 4:2:0 -define jpeg:optimize-coding=false "
    "-define webp:method=4 -define heic:speed=6"
)


def _magick(job: str, formats: Sequence[str]) -> str:
    each = f"mkdir -p mogrify; ls in | MAGICK_THREAD_LIMIT=1 xargs -P {CORES}"
    if job in MAGICK:
        options = f"{_MAGICK_SETTINGS} -quality {QUALITIES['jpg']} {MAGICK[job]}"
        return f"{each.replace('ls in', 'ls in/*')} -n 4 mogrify -path mogrify {options}"
    # mogrify writes one file for each that it reads, and convert can write several.
    writes = " ".join(
        f"-resize {width}x "
        + " ".join(f"-quality {QUALITIES[f]} -write mogrify/${{0%.*}}-{width}.{f}" for f in formats)
        for width in (1600, 800, 400)
    )
    return f"{each} -n 1 sh -c 'convert in/$0 {_MAGICK_SETTINGS} {writes} null:'"


def _commands(job: str, formats: Sequence[str]) -> dict[str, str]:
    qualities = ",".join(f"{format}={QUALITIES[format]}" for format in formats)
    coding = f"--strip --format {','.join(formats)} --quality {qualities}"
    return {
        "clvision": f"{CLVISION} {STEPS[job]} in -o clvision {coding}",
        "pyvips": f"{PYTHON} {PEERS}/vips_everyday.py {job} in pyvips {' '.join(formats)}",
        "mogrify": _magick(job, formats),
    }


def _draw_logo() -> None:
    logo = np.zeros((300, 900, 4), "uint8")
    logo[..., :3] = 40, 220, 255
    alpha = np.zeros(logo.shape[:2], "uint8")
    logo[..., 3] = cv2.putText(alpha, "LOGO", (20, 260), cv2.FONT_HERSHEY_DUPLEX, 10, 255, 40)
    cv2.imwrite("logo.png", logo)
    ready = cv2.resize(logo, (WIDTH // 5, WIDTH // 15), interpolation=cv2.INTER_AREA)
    ready[..., 3] //= 2
    cv2.imwrite("ready.png", ready)


def _check_alike(peer: str) -> None:
    """The same files, of one size, and alike in every part, so that a missing logo would show."""
    names = sorted(os.listdir(peer))
    if names != sorted(name for name in os.listdir("clvision") if not name.startswith(".")):
        raise AssertionError(f"clvision and {peer} wrote different files")
    for name in names:
        ours, theirs = (
            Image.open(f"{folder}/{name}").convert("RGB") for folder in ("clvision", peer)
        )
        # Sides are rounded, and pixels placed, a little differently by each.
        if max(abs(a - b) for a, b in zip(ours.size, theirs.size, strict=True)) > 1:
            raise AssertionError(f"{name} is {ours.size}, and {peer}'s is {theirs.size}")
        first, second = (np.asarray(each.resize(ours.size), "float32") for each in (ours, theirs))
        parts = cv2.resize(first - second, (24, 24), interpolation=cv2.INTER_AREA)
        if np.abs(first - second).mean() > 5 or np.abs(parts).max() > 12:
            raise AssertionError(f"{name} differs from {peer}'s")


def _megabytes(folder: str) -> float:
    return sum(entry.stat().st_size for entry in os.scandir(folder) if entry.is_file()) / 1e6


def run(arguments: Namespace) -> Iterator[Record]:
    count = arguments.files or 200
    pictures = crops(photograph(arguments), WIDTH, HEIGHT)
    for row, (job, formats) in ROWS.items():
        name = f"{row}, {count} jpg of 6 MP"
        if not wanted(arguments, name):
            continue
        with scratch():
            _draw_logo()
            commands = available(_commands(job, formats), arguments)
            fill("in", pictures, min(count, 2), "jpg")
            for program, command in commands.items():
                cost(command)
                if program != "clvision":
                    _check_alike(program)
            for folder in ("in", *commands):
                shutil.rmtree(folder)
            fill("in", pictures, count, "jpg")
            times = race(commands, 0 if len(formats) > 1 else 10)
            sizes = ", ".join(f"{program} {_megabytes(program):.2f}" for program in commands)
            yield {"row": name, "s": times, "notes": [f"output MB: {sizes}"]}
