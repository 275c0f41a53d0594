"""decode, encode and info."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import clvision
from tests.support.command import files_under
from tests.support.images import SAMPLES, assert_same, noise


@pytest.mark.parametrize("format", ["png", ".TIF", "webp", "bmp", "ppm"])
def test_pillow_reads_what_is_encoded_and_no_file_is_made(here, rng, format):
    pixels = noise(rng, 9, 14, 3)
    data = clvision.encode(pixels, format)
    assert type(data) is bytes and files_under(here) == []
    assert_same(Image.open(io.BytesIO(data)), pixels)
    for buffer in (data, bytearray(data), memoryview(data), np.frombuffer(data, "uint8")):
        assert_same(clvision.decode(buffer), pixels)


def test_the_options_are_those_of_read_and_write(here, rng):
    pixels, file, exif = noise(rng, 9, 14, 3), io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.fromarray(pixels).save(file, "PNG", exif=exif)
    assert_same(clvision.decode(file.getvalue()), np.rot90(pixels, -1))
    image = clvision.decode(file.getvalue(), orient=False)
    assert_same(image, pixels)
    clvision.write("a.jpg", image, quality=40, dpi=200)
    assert clvision.encode(image, "jpg", quality=40, dpi=200) == Path("a.jpg").read_bytes()
    with pytest.raises(clvision.FileError, match="over the limit"):
        clvision.decode(file.getvalue(), max_pixels=9)


def test_errors():
    with pytest.raises(clvision.UsageError, match="`read` takes a path"):
        clvision.decode("a.png")
    for data, cause in ((b"", "empty"), (b"some words", "not an image")):
        with pytest.raises(clvision.FileError, match=cause):
            clvision.decode(data)
    for format in ("doc", None):
        with pytest.raises(clvision.UsageError, match="format"):
            clvision.encode(np.zeros((2, 2), "uint8"), format)
    with pytest.raises(clvision.FileError, match=r"none\.png"):
        clvision.info("none.png")


def test_info_is_the_commands_record(cli):
    record = clvision.info(SAMPLES / "pan.gif")
    assert record == json.loads(cli(["info", "--json", SAMPLES / "pan.gif"]).out)
    with Image.open(SAMPLES / "pan.gif") as gif:
        assert (record["width"], record["height"], record["frames"]) == (*gif.size, gif.n_frames)
