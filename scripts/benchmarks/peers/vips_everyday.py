"""What a pyvips user would write: `vips_everyday.py JOB FOLDER OUT FORMAT...`, a thread a core."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

os.environ["VIPS_CONCURRENCY"] = "1"

import pyvips

SETTINGS = {
    "jpg": {"Q": 85, "subsample_mode": "on"},
    "webp": {"Q": 80, "effort": 4},
    "avif": {"Q": 60, "effort": 3, "subsample_mode": "on", "bitdepth": 8},
}


def thumbnail(path):
    yield "", pyvips.Image.thumbnail(path, 256, height=256, crop="centre")


def letterbox(path):
    fitted = pyvips.Image.thumbnail(path, 640, height=640)
    yield "", fitted.gravity("centre", 640, 640, background=[114])


@cache
def logo(width):
    scaled = pyvips.Image.thumbnail("logo.png", width, height=100_000)
    return (scaled * [1, 1, 1, 0.5]).cast("uchar").copy_memory()


def watermark(path):
    photo = pyvips.Image.new_from_file(path, access="sequential")
    mark = logo(round(photo.width / 5))
    x, y = photo.width - mark.width - 20, photo.height - mark.height - 20
    yield "", photo.composite2(mark, "over", x=x, y=y)[:3]


def widths(path):
    image = pyvips.Image.thumbnail(path, 1600, height=100_000, size="down").copy_memory()
    yield f"-{image.width}", image
    for width in (800, 400):
        image = image.resize(width / image.width).copy_memory()
        yield f"-{image.width}", image


JOBS = {job.__name__: job for job in (thumbnail, letterbox, watermark, widths)}


def main(job, folder, out, *formats):
    def one(name):
        for suffix, image in JOBS[job](f"{folder}/{name}"):
            for format in formats:
                path = f"{out}/{os.path.splitext(name)[0]}{suffix}.{format}"
                image.write_to_file(path, strip=True, **SETTINGS[format])

    os.makedirs(out, exist_ok=True)
    pyvips.cache_set_max(0)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(one, sorted(os.listdir(folder))))


if __name__ == "__main__":
    main(*sys.argv[1:])
