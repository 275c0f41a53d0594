"""How the results of one line differ. Files are read by other libraries than clvision."""

import json
import re

import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageSequence

# Where the data lies in the file, which means nothing to a reader.
_LAYOUT_TAGS = {"StripOffsets", "StripByteCounts", "RowsPerStrip", "ImageDescription"}


def _tiff(path):
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        facts = {"axes": series.axes, "shape": series.shape, "ImageJ": file.imagej_metadata}
        if file.is_ome:
            pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
            facts["OME"] = {k: v for k, v in pixels.items() if not isinstance(v, dict | list)}
        for number, page in enumerate(file.pages):
            tags = (tag for tag in page.aspage().tags if tag.name not in _LAYOUT_TAGS)
            facts |= {f"{tag.name} of page {number}": str(tag.value) for tag in tags}
        return [page.asarray() for page in file.pages], facts


def _by_pillow(path):
    frames, facts = [], {}
    with Image.open(path) as image:
        for number, frame in enumerate(ImageSequence.Iterator(image)):
            frames.append(np.array(frame.convert("RGBA")))
            facts |= {f"{name} of frame {number}": value for name, value in frame.info.items()}
    if path.suffix == ".png":  # Pillow drops the low bytes of colour
        frames.append(imagecodecs.png_decode(path.read_bytes()))
    return frames, facts


def _content(path):
    """A file's arrays, and its other facts by name."""
    if path.suffix == ".tif":
        return _tiff(path)
    if path.suffix in (".png", ".jpg", ".webp", ".gif"):
        return _by_pillow(path)
    if path.suffix == ".npy":
        return [np.load(path)], {}
    if path.suffix == ".jsonl":
        records = map(json.loads, path.read_text().splitlines())
        return [], {record["input"]: (record["output"], record["status"]) for record in records}
    return [np.frombuffer(path.read_bytes(), "uint8")], {}


def _file_differences(old, new):
    (old_arrays, old_facts), (new_arrays, new_facts) = _content(old), _content(new)
    old_forms, new_forms = ([(a.shape, a.dtype.name) for a in f] for f in (old_arrays, new_arrays))
    if old_forms != new_forms:
        yield f"frames {old_forms} became {new_forms}"
    elif not all(
        np.array_equal(a, b, equal_nan=True) for a, b in zip(old_arrays, new_arrays, strict=True)
    ):
        yield "pixels differ"
    for name in sorted(old_facts.keys() | new_facts.keys()):
        if old_facts.get(name) != new_facts.get(name):
            yield f"{name}: {old_facts.get(name)!r:.150} became {new_facts.get(name)!r:.150}"


def _files(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if ".clvision" not in path.parts}


def differences(old, new, with_messages):
    """`old` and `new` are folders that runner.py left."""
    statuses = [(folder / "status").read_text() for folder in (old, new)]
    said = [re.sub(r"in [\d.]+ s", "", (folder / "stderr").read_text()) for folder in (old, new)]
    if statuses[0] != statuses[1]:
        yield f"status {statuses[0]} became {statuses[1]}: {said[0]!r} and {said[1]!r}"
        return
    if with_messages and said[0] != said[1]:
        yield f"message {said[0]!r} became {said[1]!r}"
    if (old / "stdout").read_bytes() != (new / "stdout").read_bytes():
        yield "standard output differs"
    old_files, new_files = _files(old / "files"), _files(new / "files")
    yield from (f"{name} is on one side only" for name in sorted(old_files ^ new_files))
    for name in sorted(old_files & new_files):
        for text in _file_differences(old / "files" / name, new / "files" / name):
            yield f"{name}: {text}"
