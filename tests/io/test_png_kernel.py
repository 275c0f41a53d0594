"""The kernel that undoes PNG's filters, against libpng."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest

from clvision.device.choice import choose
from clvision.io import open_image
from clvision.io.formats import png_rows
from clvision.run.engine import Engine, engine_for
from clvision.run.observer import Observer
from tests.support.command import load
from tests.support.images import assert_same


@pytest.fixture
def engine(here, monkeypatch):
    if not choose().target.unfilters_png:
        pytest.skip("it is a kernel of the CPU schedule")
    monkeypatch.setattr(png_rows, "_MIN_BYTES", 0)
    monkeypatch.setattr(Engine, "least_coded_pixels", 0)
    return engine_for(choose(), Observer())


def written(rng, height, width, channels, filters):
    """Any bytes are sound filtered rows. Small ones make ties in Paeth's filter."""
    rows = rng.integers(0, rng.choice([3, 256]), (height, 1 + width * channels), "uint8")
    rows[:, 0] = rng.choice(filters, height)
    header = struct.pack(">IIBBBBB", width, height, 8, (0, 4, 2, 6)[channels - 1], 0, 0, 0)
    data = b"\x89PNG\r\n\x1a\n"
    for body in (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"):
        data += (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
    with open("in.png", "wb") as file:
        file.write(data)
    return data


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_filter_at_every_edge(engine, rng, channels):
    sizes = [(1, 1), (1, 40), (40, 1), (16, 11), (16, 12), (16, 13), (17, 8), (100, 300)]
    for height, width in sizes + rng.integers(1, 50, (20, 2)).tolist():
        for filters in (range(5), [4]):
            expected = imagecodecs.png_decode(written(rng, height, width, channels, filters))
            with open_image("in.png") as file:
                view = next(file.frames).decode_on(engine)
            assert_same(engine.read_image(view), np.atleast_3d(expected), (height, width))


def test_the_command_uses_it_and_leaves_damage_to_libpng(engine, cli, rng, monkeypatch):
    written(rng, 30, 30, 3, [4, 5])
    assert "in.png: cannot be read as PNG" in cli("invert in.png out.npy", 1).err
    expected = imagecodecs.png_decode(written(rng, 30, 30, 3, range(5)))
    monkeypatch.setattr(imagecodecs, "png_decode", None)
    cli("invert in.png out.npy")
    assert_same(load("out.npy"), 255 - expected)
