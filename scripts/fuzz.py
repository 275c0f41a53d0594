#!/usr/bin/env python3
"""Fuzz clvision's own parsers with atheris (`pip install atheris`).

    scripts/fuzz.py TARGET [libFuzzer options, such as -max_total_time=60]

Anything but a clvision error is a finding: keep it as a test. TARGET is one of:

    an image extension          png, jpg, tif, gif, webp, bmp, pgm, pam, pfm, npy, avif, jxl, jp2,
                                tga, ico, hdr, exr, pdf, mkv
    exif, icc, xmp, iptc        a block of metadata, through the writers
    ome, imagej, geotiff, zarr  a file's description of its axes
    line, recipe, options       a command's words; a recipe; a value for every kind of option
    formula                     that of `expr`, and the condition of `keep --where`
    numbers, table, cube, code  the text files that steps read; code is a kernel's
    names, journal              the list of --files-from; the state of --resume
    jpeg-kernels                the GPU's codec, which must give the host's pixels and bytes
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
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import atheris
import click
import numpy as np
import simplejpeg
import tifffile
from PIL import Image

with atheris.instrument_imports(include=["clvision"]):
    import clvision
    from clvision import ops
    from clvision.cli import line, main, translation
    from clvision.core import colour_spaces
    from clvision.core.description import Tags
    from clvision.core.errors import UsageError
    from clvision.core.metadata import Metadata
    from clvision.device.choice import choose
    from clvision.io import ReadOptions, formats, open_image
    from clvision.io.formats import png_chunks
    from clvision.io.formats.jpeg_gpu.encode import encode
    from clvision.io.metadata import exif, photoshop
    from clvision.run import name_list, state
    from clvision.run.engine import engine_for
    from clvision.run.observer import Observer
    from clvision.run.table_files import TableFile
    from clvision.syntax import grammar, recipe, run_options
    from clvision.syntax.options import make_op

    for known in formats.FORMATS:
        known.module(known.reader)
        known.module(known.writer or known.reader)
    ops.everything()

Check = Callable[[bytes], object]
Target = tuple[Check, list[bytes]]
"""What to call, and the first inputs. Its files are in the working folder."""

PIXELS = np.arange(90, dtype="uint8").reshape(5, 6, 3)
STACK = np.arange(180, dtype="uint8").reshape(2, 3, 5, 6)
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:tiff="http://ns.adobe.com/tiff/1.0/" xmlns:g="http://ns.adobe.com/hdr-gain-map/1.0/" '
    'tiff:Orientation="6" tiff:ImageWidth="9" g:Version="1"><dc:rights>Me</dc:rights>'
    "</rdf:Description></rdf:RDF></x:xmpmeta>"
)
IPTC = b"\x1c\x01\x5a\0\3\x1b%G\x1c\x02\x74\0\2Me\x1c\x02\x05\x80\2\0\1T"


def text_of(data: bytes) -> str:
    return data.decode(errors="replace")


def some_exif() -> bytes:
    tags = Image.Exif()
    tags.update({274: 6, 282: 72.0, 283: 72.0, 271: "maker"})
    tags.get_ifd(34665)[40962] = 9
    return tags.tobytes().removeprefix(exif.PREFIX)


def tolerating(function: Callable[..., object], *arguments: Any, **options: Any) -> None:
    """For one of several calls, which a refusal of the others should not prevent."""
    with contextlib.suppress(clvision.Error):
        function(*arguments, **options)


def convert(path: str, *outputs: str) -> None:
    image = clvision.read(path, max_pixels=10**6)
    clvision.info(path)
    for output in outputs:
        tolerating(clvision.write, output, image)


class AnyChecksum(int):
    """Equal to every number, so that the fuzzer gets past PNG's checksums."""

    def __ne__(self, other: object) -> bool:
        return False


def image_file(extension: str) -> Target:
    path, seeds = Path(f"in.{extension}"), []
    pixels = PIXELS.astype("float32" if extension == "pfm" else "uint8")
    pixels = pixels[..., :1] if extension == "pgm" else pixels
    metadata = Metadata(exif=some_exif(), xmp=XMP.encode(), iptc=IPTC, dpi=(9, 9), comments=(b"c",))
    for frames, tags in ((pixels, metadata), (np.stack([pixels, pixels[::-1]]), Metadata())):
        with contextlib.suppress(clvision.Error):  # not every format holds two frames
            clvision.write(path, clvision.Image(frames, metadata=tags))
            seeds.append(path.read_bytes())
    true_checksum = png_chunks.checksum
    png_chunks.checksum = lambda kind, *data: AnyChecksum(true_checksum(kind, *data))

    def check(data: bytes) -> None:
        path.write_bytes(data)
        convert(str(path), "out.tif")

    return check, seeds


def through_writers(metadata: Metadata) -> None:
    image = clvision.Image(PIXELS, metadata=metadata)
    for extension in ("jpg", "tif", "png", "bmp", "exr"):
        tolerating(clvision.encode, image, extension)
    tolerating(clvision.encode, image, "webp", strip=True, keep="copyright,date,orientation")


def exif_block() -> Target:
    def check(data: bytes) -> None:
        through_writers(Metadata(exif=exif.upright(Tags(exif=data)).exif, dpi=exif.dpi(data)))

    return check, [some_exif()]


def icc_block() -> Target:
    def check(data: bytes) -> None:
        through_writers(Metadata(icc=data))
        clvision.write("grey.png", clvision.Image(PIXELS[..., 0], metadata=Metadata(icc=data)))
        clvision.info("grey.png")

    return check, [colour_spaces.adobe_rgb(), colour_spaces.profile(None, is_grey=True)]


def xmp_block() -> Target:
    def check(data: bytes) -> None:
        through_writers(Metadata(xmp=data))
        through_writers(Metadata(xmp=XMP.encode(), extended_xmp=data))

    return check, [XMP.encode()]


def iptc_block() -> Target:
    def check(data: bytes) -> None:
        through_writers(Metadata(iptc=photoshop.iptc(data), left_out=photoshop.left_out(data)))

    return check, [IPTC, photoshop.wrapped(IPTC)]


def is_xml(data: bytes) -> bool:
    try:
        ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError):
        return False
    return True


def tiff_description(**style: bool) -> Target:
    fields = {
        "axes": "ZCYX",
        "PhysicalSizeX": 0.5,
        "PhysicalSizeZ": 2,
        "Channel": {"Color": [1, 2]},
    }
    if "imagej" in style:
        fields = {"axes": "ZCYX", "unit": "um", "spacing": 2, "cf": 0, "c0": -9, "c1": 2, "min": 0}
    pixels = STACK[:1, :2]
    tifffile.imwrite("in.tif", pixels, metadata=fields, **style)
    seed = str(tifffile.tiffcomment("in.tif")).encode()

    def check(data: bytes) -> None:
        # Most changes spoil XML, and the time would go to plain pages.
        if "imagej" in style or is_xml(data):
            tifffile.imwrite("in.tif", pixels, metadata=None, description=data)
            convert("in.tif", "out.ome.tif" if len(data) % 2 else "out.tif")

    return check, [seed]


def geotiff() -> Target:
    keys = 1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 2, 3072, 0, 1, 32633
    names = '<GDALMetadata><Item sample="0" role="description">red</Item></GDALMetadata>'
    tags = [
        (33550, "d", 3, (30, 30, 0)),
        (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)),
        (34735, "H", len(keys), keys),
        (34736, "d", 2, (1, 2)),
        (34737, "s", 0, "WGS 84|"),
        (42112, "s", 0, names),
        (42113, "s", 0, "255"),
    ]
    tifffile.imwrite("map.tif", PIXELS[..., 0], metadata=None, extratags=tags)
    return image_file("tif")[0], [Path("map.tif").read_bytes()]


def zarr_attributes() -> Target:
    image = clvision.Image(STACK, axes="zcyx", spacing=(2, 1, 1), channel_names=[*"abc"])
    clvision.write("in.zarr", image)
    path = Path("in.zarr/zarr.json")

    def check(data: bytes) -> None:
        path.write_bytes(data)
        convert("in.zarr", "out.tif", "out.ome.tif")

    return check, ["".join(path.read_text().split()).encode()]


def command_line() -> Target:
    clvision.write("a.png", PIXELS)

    def check(data: bytes) -> None:
        words = text_of(data).split()
        # A line is checked and never run, but an input such as / would still be listed.
        if any(word.startswith("/") or ".." in word or "=/" in word for word in words):
            return
        try:
            splitter = grammar.Splitter.of(words)
            if words and not splitter.wants_help and b"\0" not in data:
                splitter.imply_copy_of_list()
                splitter.check_complete()
                line.understand(splitter, line.run_options(splitter))
        except UsageError as refusal:
            translation.answer(words, refusal)

    return check, [
        b"gaussian --sigma 2 then as b then from input then add --with b --roi 1,1,2,2 a.png o.png",
        b"resize --fit 9x a.png -o out --name {stem}-{width:03}.{ext} --format jpg,png --strip",
        b"threshold --otsu then measure --units a.png --table t.csv --shard 0/2",
        b"convert a.png -resize 50% -gravity center -extent 9x9+1+1 -blur 0x2 -quality 80 o.jpg",
        b"resize --width 10 --height 5 a.png o.png",
    ]


def recipe_text() -> Target:
    seed = b"as a\ndilate --size 3x4 then convolve --matrix '1,2/3,4' # b\nresize --scale 50%\n"
    return lambda data: recipe.links_of_text(text_of(data)), [seed]


def option_values() -> Target:
    kinds = {
        type(param): (step, name)
        for step in ops.everything()
        for name, param in step.params.items()
        if not param.names_file("a")
    }

    def check(data: bytes) -> None:
        for step, name in kinds.values():
            tolerating(make_op, step, {name: text_of(data)})
        for option in run_options.RUN.params:
            with contextlib.suppress(click.BadParameter):
                option.type.convert(text_of(data), option, None)

    seeds = (
        "3x4 50% 0.5um 20x10mm 1,2,3 #f80c red 16:9 60K jpg=80 8x8:nv12:full {stem}{frame:03}.png"
    )
    return check, seeds.encode().split()


def formula() -> Target:
    def check(data: bytes) -> None:
        tolerating(clvision.Pipeline().expr, text_of(data))
        clvision.Pipeline().keep(where=text_of(data))

    return check, [b"v > 3 ? clamp(v * 2 + x, 0, 255) : -1e3", b"area > 50 and not on_border"]


def text_file(check: Callable[[str], object], *seeds: str) -> Target:
    def written_first(data: bytes) -> None:
        Path("in.txt").write_bytes(data)
        check("in.txt")

    return written_first, [seed.encode() for seed in seeds]


def as_each_file_of_numbers(path: str) -> None:
    options = {"convolve": "matrix", "track": "points", "lut": "entries", "detect": "model"}
    for step, option in options.items():
        tolerating(getattr(clvision.Pipeline(), step), **{option: path})


def as_table(path: str) -> None:
    TableFile(path, ("x", "y", "radius")).rows_for(["a.png"], True, lambda text: None)


def journal() -> Target:
    clvision.write("a.png", PIXELS)
    words = ["copy", "then", "stats", "then", "copy", "a.png", "-o", "out", "--resume"]
    assert main.Invocation([*words, "--table", "t.csv"]).run() == 0
    [path] = Path("out", state.FOLDER).glob("*.jsonl")
    splitter = grammar.Splitter.of([*words, "--table", "t.csv"])
    job, tasks, *_ = line.understand(splitter, line.run_options(splitter))

    def check(data: bytes) -> None:
        path.write_bytes(data)
        for task in state.with_history(tasks, job):
            if task.previous and state.is_up_to_date(task, job, task.inputs):
                state.findings(state.recalled(task, task.previous, job))

    return check, [path.read_bytes()]


def jpeg_seeds() -> list[bytes]:
    """Of many kinds, since coverage does not see into kernels."""
    rng, seeds = np.random.default_rng(0), []
    pixels = np.cumsum(rng.integers(0, 9, (67, 75, 3)), 1).astype("uint8")
    for mode, subsampling, restart in itertools.product(("RGB", "L"), range(3), (0, 3)):
        file, options = io.BytesIO(), {"restart_marker_blocks": restart, "optimize": not restart}
        Image.fromarray(pixels).convert(mode).save(file, "JPEG", subsampling=subsampling, **options)
        seeds.append(file.getvalue())
    return seeds + [simplejpeg.encode_jpeg(pixels, 90, "RGB", each) for each in ("440", "411")]


def jpeg_kernels() -> Target:
    os.environ["CLVISION_SCHEDULE"] = "gpu"
    engine, path = engine_for(choose(), Observer()), Path("in.jpg")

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
    return compare, jpeg_seeds()


TARGETS: dict[str, Callable[[], Target]] = {
    "exif": exif_block,
    "icc": icc_block,
    "xmp": xmp_block,
    "iptc": iptc_block,
    "ome": partial(tiff_description, ome=True),
    "imagej": partial(tiff_description, imagej=True),
    "geotiff": geotiff,
    "zarr": zarr_attributes,
    "line": command_line,
    "recipe": recipe_text,
    "options": option_values,
    "formula": formula,
    "numbers": partial(text_file, as_each_file_of_numbers, "x,y\n1, 2.5e3\n# a comment\n-4;0\n"),
    "table": partial(
        text_file,
        as_table,
        'file,frame,x,y\n"a.png",0,1,2.5\n',
        '{"file": "a.png", "x": 1, "y": 2}',
    ),
    "cube": partial(
        text_file,
        lambda path: clvision.Pipeline().lut(cube=path),
        'TITLE "a"\nDOMAIN_MAX 1 1 2\nLUT_3D_SIZE 2\n' + "0 0.5 1\n" * 8,
        "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\n0 0 0\n1 1 1\n",
    ),
    "code": partial(
        text_file,
        lambda path: clvision.Pipeline().kernel(path),
        '#include "in.txt"\n#define BORDER_SIZE 1, 2\nfloat sample(Here here) { return 0; } // c\n',
    ),
    "names": partial(text_file, name_list.listed, 'a.png\r\n"b c.png"\n', "a.png\0b/../c.jpg\0"),
    "journal": journal,
    "jpeg-kernels": jpeg_kernels,
}


def fuzz(name: str, libfuzzer_options: list[str]) -> None:
    warnings.simplefilter("ignore")
    # As if that extra were not installed, so that no URL that the fuzzer makes up is asked for.
    sys.modules["obstore"] = None  # type: ignore[assignment]
    folder = Path(tempfile.mkdtemp(prefix="clvision-fuzz-"))
    for inner in ("corpus", "work"):
        (folder / inner).mkdir()
    os.chdir(folder / "work")
    check, seeds = TARGETS[name]() if name in TARGETS else image_file(name)
    for number, seed in enumerate(seeds):
        (folder / f"corpus/seed-{number}").write_bytes(seed)
    options = ["-timeout=10", f"-artifact_prefix={folder}/", *libfuzzer_options]
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options], lambda d: tolerating(check, d))
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    fuzz(sys.argv[1], sys.argv[2:])
