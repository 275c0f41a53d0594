"""What would take all the disk, memory or stack is refused at once."""

import io
import os
import struct

import numpy as np
import pytest
from PIL import Image

import clvision
from tests.support.command import load, process, save
from tests.support.images import assert_same


@pytest.fixture
def image(here):
    return save("in.npy", np.arange(48 * 64).reshape(48, 64).astype("uint8"))


@pytest.mark.parametrize(
    "line",
    [
        "resize --scale 100000 in.npy out.tif",
        "pad --by 100000000 in.npy out.tif",
        "pad --by 100000 then stats in.npy",
        "affine --matrix 1,0,0/0,1,0 --size 90000 in.npy out.tif",
        "resize --scale 2 --max-pixels 5000 in.npy out.tif",
    ],
)
def test_a_result_has_the_limit_of_an_input(cli, image, line):
    assert "raise --max-pixels" in cli(line, 1).err and not os.path.exists("out.tif")


def test_so_has_one_in_python(image):
    with pytest.raises(clvision.ImageError, match="over the limit"):
        clvision.resize(image, scale=100000)


@pytest.mark.parametrize(("format", "claim"), [("gif", "screen"), ("gif", "picture"), ("webp", "")])
def test_a_tiny_animation_that_claims_a_huge_canvas(cli, here, format, claim):
    file = io.BytesIO()
    Image.new("P", (2, 2)).save(
        file, format, save_all=True, append_images=[Image.new("RGB", (2, 2), "red")]
    )
    data = bytearray(file.getvalue())
    if format == "webp":
        data[24:30] = (15999).to_bytes(3, "little") * 2
    else:
        struct.pack_into(
            "<HH", data, 6 if claim == "screen" else data.index(b",\0\0\0\0") + 5, 40000, 40000
        )
    (here / "tiny").write_bytes(data)
    said = cli("copy tiny out.tif", 1).err
    assert "too little data" in said if claim == "picture" else "it claims to be" in said


def test_long_recipes(cli, here, image):
    (here / "names.txt").write_text("".join(f"as n{n}\ninvert\n" for n in range(3000)))
    cli("--recipe names.txt in.npy out.npy")
    assert_same(load("out.npy"), image)
    (here / "folds.txt").write_text("project --method max\n" * 150)
    process("--recipe folds.txt in.npy folded.npy")
    assert_same(load("folded.npy"), image)
    (here / "folds.txt").write_text("project --method max\n" * 151)
    assert "at most 150" in cli("--recipe folds.txt in.npy out.npy", 2).err


def test_a_files_content_is_not_taken_for_its_name(here, image):
    assert_same(clvision.read(b"in.npy"), image)
    with pytest.raises(clvision.UsageError, match=r"^these 3200 bytes are no file's name"):
        clvision.read((here / "in.npy").read_bytes())
