"""Formats read and write through locations: a path, bytes in memory, or a folder of either."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import clvision
from clvision import io
from clvision.core.frame import Frame
from clvision.core.samples import described
from clvision.io import formats
from clvision.io.formats.reader import Stored
from clvision.io.formats.writer import FormatWriter
from clvision.io.storage.location import InMemory
from tests.support.images import assert_same, noise


def write(location, *frames):
    with io.Output(location, io.WriteOptions()) as output:
        for pixels in frames:
            output.add(Frame.of(pixels, described(pixels)))


def read(location):
    with io.open_image(location) as file:
        return [frame.pixels() for frame in file.frames]


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "gif", "ppm", "npy", "bmp"])
def test_bytes_in_memory_are_those_of_the_file(here, rng, extension):
    pixels, objects, name = noise(rng, 9, 14, 3), {}, f"a.{extension}"
    write(InMemory(objects, name), pixels)
    write(name, pixels)
    assert objects == {name: Path(name).read_bytes()}
    assert_same(read(InMemory(objects, name))[0], read(name)[0])


def test_a_failed_write_leaves_nothing_and_a_missing_object_is_named(rng):
    objects = {}
    with pytest.raises(clvision.FileError, match="holds one frame"):
        write(InMemory(objects, "a.jpg"), *[noise(rng, 4, 4, 3)] * 2)
    assert not objects
    with pytest.raises(clvision.FileError, match=r"a\.jpg: cannot be read: no such object"):
        read(InMemory(objects, "a.jpg"))


@pytest.fixture
def planes(monkeypatch):
    """A format that is a folder: a PNG for each frame, and a file that counts them."""

    def read_planes(source, options):
        for number in range(json.loads(source.rest())):
            with io.open_image(source.location.child(f"{number}.png")) as file:
                yield Stored(next(file.frames).loaded())

    class Writer(FormatWriter):
        count = 0

        def add(self, frame):
            with io.Output(self.location.child(f"{self.count}.png"), io.WriteOptions()) as output:
                output.add(frame)
            self.count += 1

        def close(self):
            self.location.child("count.json").write(json.dumps(self.count).encode())

    module = SimpleNamespace(read=read_planes, Writer=Writer)
    monkeypatch.setitem(sys.modules, "clvision.io.formats.planes", module)
    format = formats.Format(
        "Planes", ("planes",), rb"(?!)", "planes", "planes", frames=True, markers=("count.json",)
    )
    monkeypatch.setitem(formats.BY_EXTENSION, "planes", format)


def test_a_format_may_claim_a_folder_in_any_store(planes, here, rng):
    frames = [noise(rng, 5, 7, 3) for _ in range(2)]
    write("a.planes", *frames)
    objects = {str(path): path.read_bytes() for path in Path().glob("*/*")}
    assert sorted(objects) == ["a.planes/0.png", "a.planes/1.png", "a.planes/count.json"]
    assert_same(np.stack(read(InMemory(objects, "a.planes"))), np.stack(frames))


def test_such_a_folder_is_one_image_to_the_command(planes, cli, rng):
    frames = np.stack([noise(rng, 5, 7, 3) for _ in range(2)])
    write("in/a.planes", *frames)
    cli("invert in/a.planes b.planes")
    cli("add --with b.planes in -o out")
    assert_same(np.stack(read("b.planes")), 255 - frames)
    assert_same(np.stack(read("out/a.planes")), np.full_like(frames, 255))
