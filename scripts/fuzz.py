#!/usr/bin/env python3
"""Fuzz clvision's own parsers with atheris (`pip install atheris`).

    scripts/fuzz.py TARGET [libFuzzer options, such as -max_total_time=60]

TARGET is an image extension (png, jpg, tif, gif, webp, bmp, pgm, pam, pfm, npy, jxl, jp2, tga, ico,
hdr, exr, pdf, mkv), or exif, numbers, recipe or formula. Anything but a clvision error is a
finding: keep it as a test.

TARGET may also be jpeg-kernels. What the GPU's decoder gives must then be the host's pixels, and
those must encode to the host's bytes. Coverage does not see into kernels, so the fuzzer starts from
files of many kinds.
"""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import atheris
import numpy as np
import simplejpeg
from PIL import Image

with atheris.instrument_imports(include=["clvision"]):
    import clvision
    from clvision import ops
    from clvision.core.description import Tags
    from clvision.core.metadata import Metadata
    from clvision.device.choice import choose
    from clvision.io import ReadOptions, formats, open_image
    from clvision.io.formats import png_read
    from clvision.io.formats.jpeg_gpu.encode import encode
    from clvision.io.metadata import exif
    from clvision.run.engine import engine_for
    from clvision.run.observer import Observer
    from clvision.syntax import recipe

    for known in formats.FORMATS:
        known.module(known.reader)
    ops.everything()

NUMBER_FILES = {"convolve": "matrix", "track": "points", "lut": "entries", "detect": "model"}
TEXT_SEEDS = {
    "numbers": "x,y\n1, 2.5e3\n# a comment\n-4;0\n",
    "recipe": "as a\ndilate --size 3x4 then convolve --matrix '1,2/3,4' # b\nresize --scale 50%\n",
    "formula": "v > 3 ? clamp(v * 2 + x, 0, 255) : -1e3",
}


def some_exif() -> bytes:
    tags = Image.Exif()
    tags.update({274: 6, 282: 72.0, 283: 72.0, 271: "maker"})
    tags.get_ifd(34665)[40962] = 9
    return tags.tobytes().removeprefix(exif.PREFIX)


class AnyChecksum(int):
    """Equal to every number, so that the fuzzer gets past PNG's checksums."""

    def __ne__(self, other: object) -> bool:
        return False


def jpeg_seeds() -> list[bytes]:
    rng, seeds = np.random.default_rng(0), []
    pixels = np.cumsum(rng.integers(0, 9, (67, 75, 3)), 1).astype("uint8")
    for mode, subsampling, restart in itertools.product(("RGB", "L"), range(3), (0, 3)):
        file, options = io.BytesIO(), {"restart_marker_blocks": restart, "optimize": not restart}
        Image.fromarray(pixels).convert(mode).save(file, "JPEG", subsampling=subsampling, **options)
        seeds.append(file.getvalue())
    return seeds + [simplejpeg.encode_jpeg(pixels, 90, "RGB", each) for each in ("440", "411")]


def jpeg_kernels(path: Path) -> Callable[[bytes], object]:
    os.environ["CLVISION_SCHEDULE"] = "gpu"
    engine = engine_for(choose(), Observer())

    def compare(data: bytes) -> None:
        path.write_bytes(data)
        notices: list[str] = []
        options = ReadOptions(max_pixels=10**5, notice=notices.append)
        # Its length chooses among the sizes of --draft, and among the qualities.
        shrink, quality = 1 << len(data) % 4, 1 + len(data) % 100
        options = options._replace(least_size=lambda s: (s.width // shrink, s.height // shrink))
        with open_image(str(path), options) as file:
            frame = next(file.frames)
            notices.clear()
            if not (view := frame.decode_on and frame.decode_on(engine)):
                return
            try:
                pixels = np.ascontiguousarray(frame.pixels())
            except clvision.Error as error:
                raise AssertionError("the kernels decode what the host refuses") from error
        assert not notices, f"only the host says that {notices[0]}"
        assert np.array_equal(engine.read_image(view), pixels), "the pixels differ"
        space, sampling = ("GRAY", "Gray") if view.channels == 1 else ("RGB", "420")
        expected = simplejpeg.encode_jpeg(pixels, quality, space, sampling)
        assert encode(engine, view, quality, sampling) in (None, expected), "the files differ"

    compare(jpeg_seeds()[0])  # which compiles the kernels before the clock starts
    return compare


def target_for(name: str, folder: Path) -> tuple[Callable[[bytes], object], bytes]:
    """What to call, and a first input."""
    pixels = np.arange(90, dtype="float32" if name == "pfm" else "uint8").reshape(5, 6, 3)
    path = folder / f"in.{name}"

    def as_each_file_of_numbers(data: bytes) -> None:
        path.write_bytes(data)
        for step, option in NUMBER_FILES.items():
            with contextlib.suppress(clvision.Error):
                getattr(clvision.Pipeline(), step)(**{option: str(path)})

    text_targets = {
        "numbers": as_each_file_of_numbers,
        "recipe": lambda data: recipe.links_of_text(data.decode(errors="replace")),
        "formula": lambda data: clvision.Pipeline().expr(data.decode(errors="replace")),
    }
    if name in text_targets:
        return text_targets[name], TEXT_SEEDS[name].encode()
    if name == "exif":

        def through_writers(data: bytes) -> None:
            metadata = Metadata(exif=exif.upright(Tags(exif=data)).exif, dpi=exif.dpi(data))
            for extension in ("jpg", "tif"):
                clvision.write(
                    folder / f"out.{extension}", clvision.Image(pixels, metadata=metadata)
                )

        return through_writers, some_exif()

    image = clvision.Image(
        pixels[..., 0] if name == "pgm" else pixels, metadata=Metadata(exif=some_exif(), dpi=(9, 9))
    )
    clvision.write(path, image)
    png_read.checksum = lambda kind, data: AnyChecksum()

    def read_and_write(data: bytes) -> None:
        path.write_bytes(data)
        clvision.write(folder / "out.tif", clvision.read(path, max_pixels=10**6))

    return read_and_write, path.read_bytes()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    name, folder = sys.argv[1], Path(tempfile.mkdtemp(prefix="clvision-fuzz-"))
    if name == "jpeg-kernels":
        target, seeds = jpeg_kernels(folder / "in.jpg"), jpeg_seeds()
    else:
        target, *seeds = target_for(name, folder)
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (folder / f"corpus/seed-{number}").write_bytes(seed)

    def one(data: bytes) -> None:
        with contextlib.suppress(clvision.Error):
            target(data)

    options = ["-timeout=10", f"-artifact_prefix={folder}/", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
